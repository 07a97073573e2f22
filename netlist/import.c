#include "base/text.h"
#include "netlist/sources.h"

#include <string.h>

void lf_imported_free(lf_imported *imported) {
    lf_netlist_free(&imported->netlist);
    free(imported->top);
    free(imported->synthesizer);
    free(imported->warnings);
    *imported = (lf_imported){0};
}

// NULL on failure. Later messages name this file.
static char *open_source(lf_circuit *circuit, const lf_sources *sources, const char *name) {
    size_t size = 0;
    char *path = circuit->failed ? NULL : lf_source_path(sources, name, circuit->err);
    char *text = path ? lf_read_text(path, LF_MAX_NETLIST_BYTES, &size, circuit->err) : NULL;
    circuit->failed = !text;
    if (text)
        circuit->open.file = lf_circuit_name(circuit, path);
    free(path);
    return text;
}

static void read_bench(lf_circuit *circuit, const lf_sources *sources, const char *text) {
    const char *name = basename(sources->files.items[0]);
    char *stem = lf_sprintf(circuit->err, "%.*s", (int)(strrchr(name, '.') - name), name);
    circuit->failed |= !stem;
    if (stem)
        lf_read_bench(circuit, text, sources->top ? sources->top : stem, sources->cut_flip_flops);
    free(stem);
}

static void read_netlist(lf_circuit *circuit, const lf_sources *sources) {
    lf_language language = lf_language_of(sources->files.items[0]);
    char *text = open_source(circuit, sources, sources->files.items[0]);
    if (text && language == LF_BENCH)
        read_bench(circuit, sources, text);
    else if (text)
        lf_read_yosys_json(circuit, text);
    free(text);
}

static void send_warnings(const char *warnings, lf_notify notify) {
    for (const char *end; (end = strchr(warnings, '\n')) != NULL; warnings = end + 1)
        lf_notifyf(notify, "%.*s", (int)(end - warnings), warnings);
}

bool lf_import(const lf_sources *sources, lf_notify notify, lf_imported *imported, lf_error *err) {
    lf_circuit circuit = {.err = err};
    read_netlist(&circuit, sources);
    bool ok = lf_circuit_build(&circuit, sources, false, imported);
    lf_circuit_free(&circuit);
    if (ok)
        send_warnings(imported->warnings, notify);
    return ok;
}
