// A first design file, guessed from the names and widths of a netlist's ports.
#include "netlist/design/draft_roles.h"
#include "netlist/design/file_list.h"
#include "netlist/import.h"

#include <jansson.h>
#include <string.h>

typedef struct {
    const lf_netlist *netlist;
    const lf_role *roles;
    bool *is_used; // for each port
    FILE *stream;
} writer;

// The next port of that role after `after`, or the first for NULL.
static const lf_port *next_port(const writer *w, lf_role role, const lf_port *after) {
    for (size_t i = after ? (size_t)(after - w->netlist->ports) + 1 : 0; i < w->netlist->port_count;
         i++)
        if (w->roles[i] == role)
            return &w->netlist->ports[i];
    return NULL;
}

static const lf_port *port_for(const writer *w, lf_role role) {
    return next_port(w, role, NULL);
}

// Asking for it counts as using the port.
static const char *name_of(const writer *w, const lf_port *port) {
    w->is_used[port - w->netlist->ports] = true;
    return lf_netlist_text(w->netlist, port->name);
}

// Plain words stay bare; YAML reads a JSON string as the same text.
static void write_text(const writer *w, const char *before, const char *text, const char *after) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./";
    fputs(before, w->stream);
    json_t *quoted = *text && !text[strspn(text, plain)] ? NULL : json_string(text);
    if (!quoted || json_dumpf(quoted, w->stream, JSON_ENCODE_ANY) != 0)
        fputs(text, w->stream);
    json_decref(quoted);
    fputs(after, w->stream);
}

static void write_list(const writer *w, const char *key, lf_texts list) {
    if (list.count == 0)
        return;
    fprintf(w->stream, "%s:\n", key);
    for (size_t i = 0; i < list.count; i++)
        write_text(w, "  - ", list.items[i], "\n");
}

// Adds "port: value" to a flow mapping for each port of the role.
static void write_settings(const writer *w, lf_role role, const char *value,
                           const char **separator) {
    for (const lf_port *port = port_for(w, role); port; port = next_port(w, role, port)) {
        write_text(w, *separator, name_of(w, port), ": ");
        fputs(value, w->stream);
        *separator = ", ";
    }
}

static void write_reset(const writer *w) {
    if (!port_for(w, LF_ROLE_RESET) || !port_for(w, LF_ROLE_CLOCK))
        return;
    fputs("# The phases run in order before cycle 0. The polarity is a guess from the name.\n"
          "reset:\n",
          w->stream);
    for (int active = 1; active >= 0; active--) {
        fprintf(w->stream, "  - {cycles: %d, set: {", 1 + active);
        const char *separator = "";
        for (const lf_port *port = port_for(w, LF_ROLE_RESET); port;
             port = next_port(w, LF_ROLE_RESET, port)) {
            bool low = lf_name_has(name_of(w, port), "n ni b l *rst[nb] *reset[nb] nrst nreset");
            write_text(w, separator, name_of(w, port), active != low ? ": 1" : ": 0");
            separator = ", ";
        }
        fputs("}}\n", w->stream);
    }
}

static bool write_format(const writer *w) {
    const lf_port *operand = port_for(w, LF_ROLE_A), *result = port_for(w, LF_ROLE_RESULT);
    uint32_t width = operand->width;
    bool is_float = width == result->width && (width == 16 || width == 32 || width == 64);
    if (lf_dot_operand_width(w->netlist))
        fprintf(w->stream,
                "# Of a dot unit's elements. If it is wrong, check looks for the right one.\n"
                "format: %s\n",
                width % 16 ? "e4m3" : "bfloat16");
    else if (!is_float)
        fprintf(w->stream,
                "# Not the width of an IEEE format, so these are raw words.\nformat: bits%u\n",
                width);
    else
        fprintf(w->stream, "format: binary%u%s\n", width, width == 16 ? "  # or bfloat16" : "");
    const lf_port *rounding = port_for(w, LF_ROLE_ROUNDING);
    if (rounding)
        fprintf(w->stream,
                "# The codes are a guess; check says how each one really rounds.\nrounding: {%s}\n",
                rounding->width == 2 ? "rne: 0, rtz: 1, rup: 2, rdn: 3"
                                     : "rne: 0, rtz: 1, rdn: 2, rup: 3, rmm: 4");
    return is_float;
}

static void write_drive(const writer *w) {
    static const struct {
        lf_role role;
        const char *value;
    } settings[] = {{LF_ROLE_A, "a"},         {LF_ROLE_B, "b"},     {LF_ROLE_C, "c"},
                    {LF_ROLE_ROUNDING, "rm"}, {LF_ROLE_START, "1"}, {LF_ROLE_ACCEPT, "1"}};
    const char *separator = "";
    fputs("# An input keeps its value until it is set again.\ndrive:\n  - {cycle: 0, set: {",
          w->stream);
    for (size_t i = 0; i < LF_COUNT_OF(settings); i++)
        write_settings(w, settings[i].role, settings[i].value, &separator);
    fputs("}}\n", w->stream);
    const lf_port *start = port_for(w, LF_ROLE_START);
    if (!start || !port_for(w, LF_ROLE_CLOCK))
        return;
    // Enables and strobes often have to stay up until the unit has answered.
    bool pulse = lf_name_has(name_of(w, start), "start go valid vld load");
    fputs(pulse ? "  # Remove this line if the unit needs the signal held:\n  - {cycle: 1, set: {"
                : "  # Add this line if the unit needs a pulse:\n  # - {cycle: 1, set: {",
          w->stream);
    separator = "";
    write_settings(w, LF_ROLE_START, "0", &separator);
    fputs("}}\n", w->stream);
}

static void write_timing(const writer *w) {
    const lf_port *done = port_for(w, LF_ROLE_DONE);
    if (!port_for(w, LF_ROLE_CLOCK))
        fputs("latency: 0\n", w->stream);
    else if (!done)
        fputs("# The cycle in which the result is read. If it is wrong, check looks for the right "
              "one.\n"
              "latency: 1\n",
              w->stream);
    else
        write_text(w,
                   "# Bring the timeout down to a little above the latency that check reports.\n"
                   "done: {signal: ",
                   name_of(w, done), ", from: 1, timeout: 1000}\n");
}

static bool write_flags(const writer *w, lf_error *err) {
    const lf_port *packed = port_for(w, LF_ROLE_FLAGS);
    const char *heading =
        packed ? "# The order of the bits is a guess; check says which flag each one is.\nflags:\n"
               : "flags:\n";
    for (unsigned flag = LF_FLAG_COUNT; flag-- > 0;) {
        const lf_port *port = port_for(w, (lf_role)(LF_ROLE_FIRST_FLAG + flag));
        if (!port && !packed)
            continue;
        char *signal = port ? lf_strdup(name_of(w, port), err)
                            : lf_sprintf(err, "%s[%lld]", name_of(w, packed),
                                         (long long)packed->lowest_index + flag);
        if (!signal)
            return false;
        fprintf(w->stream, "%s  %s: ", heading, lf_flag_names[flag]);
        write_text(w, "", signal, "\n");
        free(signal);
        heading = "";
    }
    return true;
}

static const char *only_operation(const writer *w, const char *top) {
    if (port_for(w, LF_ROLE_C))
        return "fma";
    if (!port_for(w, LF_ROLE_B))
        return "sqrt";
    return lf_name_has(top, "*div*") ? "div" : lf_name_has(top, "*mul*") ? "mul" : "add";
}

static void write_operations(const writer *w, const char *top, bool is_float) {
    static const char *const names[] = {"add", "sub", "mul", "div"};
    const lf_port *opcode = port_for(w, LF_ROLE_OPCODE);
    uint32_t vector = lf_dot_operand_width(w->netlist);
    if (vector) {
        fprintf(w->stream,
                "# Add `arithmetic: h100` if the unit gives an H100's very bits.\n"
                "operations:\n  dot: {terms: %u, accumulator: %s}\n",
                vector / (vector % 16 ? 8 : 16),
                port_for(w, LF_ROLE_RESULT)->width == 32 ? "binary32" : "binary16");
        return;
    }
    if (!is_float) {
        fputs("operations:\n  eval: {}\n", w->stream);
        return;
    }
    fputs("# Guesses; check says what the unit really computes. The names are add, sub, mul, div,\n"
          "# sqrt and fma, and each may have its own drive, result, flags, and done or latency.\n"
          "operations:\n",
          w->stream);
    if (!opcode || !port_for(w, LF_ROLE_B)) {
        fprintf(w->stream, "  %s: {}\n", only_operation(w, top));
        return;
    }
    for (size_t code = 0; code < LF_COUNT_OF(names); code++) {
        fprintf(w->stream, "  %s: {drive: [{cycle: 0, set: {", names[code]);
        write_text(w, "", name_of(w, opcode), ": ");
        fprintf(w->stream, "%zu}}]}\n", code);
    }
}

static void write_leftovers(const writer *w) {
    const char *heading = "# Ports not used above; such an input stays 0:\n";
    for (uint32_t p = 0; p < w->netlist->port_count; p++) {
        const lf_port *port = &w->netlist->ports[p];
        if (w->is_used[p])
            continue;
        fprintf(w->stream, "%s#   %s ", heading, port->is_output ? "output" : "input");
        write_text(w, "", name_of(w, port), "");
        fprintf(w->stream, ", %u bit%s\n", port->width, port->width == 1 ? "" : "s");
        heading = "";
    }
}

static bool write_file(const writer *w, const lf_sources *sources, const char *top, lf_error *err) {
    if (!port_for(w, LF_ROLE_A) || !port_for(w, LF_ROLE_RESULT))
        return LF_FAIL(err, "%s has no ports that could be an operand and a result", top);
    write_text(w,
               "# A draft, guessed from the ports. Try it with: lineflip check --design THIS_FILE\n"
               "top: ",
               top, "\n# Paths are relative to this file.\n");
    write_list(w, "sources", sources->files);
    write_list(w, "liberty", sources->liberty);
    write_list(w, "include_dirs", sources->include_dirs);
    write_list(w, "defines", sources->defines);
    write_list(w, "parameters", sources->parameters);
    const lf_port *clock = port_for(w, LF_ROLE_CLOCK);
    if (clock)
        write_text(w, "clock: ", name_of(w, clock), "\n");
    write_reset(w);
    bool is_float = write_format(w);
    write_drive(w);
    write_timing(w);
    write_text(w, "result: ", name_of(w, port_for(w, LF_ROLE_RESULT)), "\n");
    if (!write_flags(w, err))
        return false;
    write_operations(w, top, is_float);
    write_leftovers(w);
    return true;
}

static bool draft_imported(const lf_sources *sources, const lf_imported *imported, FILE *stream,
                           lf_error *err) {
    lf_netlist view;
    bool *is_used = NULL;
    lf_role *roles =
        lf_draft_signals(&imported->netlist, &view, err) ? lf_guess_roles(&view, err) : NULL;
    bool ok = roles && LF_NEW(is_used, view.port_count, err) &&
              write_file(&(writer){&view, roles, is_used, stream}, sources, imported->top, err);
    free(roles);
    free(is_used);
    free(view.ports);
    free(view.strings);
    return ok;
}

bool lf_design_draft(const lf_sources *given, lf_texts file_lists, lf_notify notify, FILE *stream,
                     lf_error *err) {
    lf_file_list all;
    lf_imported imported = {0}, plain = {0};
    bool ok = lf_file_list_read(&all, given, file_lists, err);
    lf_sources sources = all.sources;
    // Parameters need a top, which only an import finds.
    if (ok && sources.parameters.count && !sources.top) {
        lf_sources without = sources;
        without.parameters.count = 0;
        ok = lf_import(&without, NULL, &plain, err);
        sources.top = plain.top;
    }
    ok = ok && lf_import(&sources, notify, &imported, err) &&
         draft_imported(&sources, &imported, stream, err);
    lf_imported_free(&imported);
    lf_imported_free(&plain);
    lf_file_list_free(&all);
    return ok;
}
