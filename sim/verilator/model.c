#include "sim/verilator/model.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "sim/verilator/verilog.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

extern const char lf_verilator_harness[];

// The tools run inside the build folder and are given no path of the user's.
static const char *const verilate[] = {
    "verilator", "--cc", "model.v", "--Mdir", ".", "-Wno-fatal", "-Wno-lint", "-Wno-style",
    // Latches make loops that never conduct all the way round, and bits store at several events.
    "-Wno-UNOPTFLAT", "-Wno-MULTIDRIVEN", "--converge-limit", "1000000", "--x-initial", "0",
    "--x-assign", "0",
    // A sample of injections takes less time than the build, so these shorten the build.
    "-fno-dfg", "--unroll-count", "1", "--output-split", "0", "--output-split-cfuncs", "2000",
    NULL};

static const char *const ask_root[] = {"verilator", "--getenv", "VERILATOR_ROOT", NULL};

typedef struct {
    char *directory;
    char path[PATH_MAX];
} workshop;

// Valid until the next call. A path that is too long is left empty, and so fails where it is used.
static const char *path_of(workshop *shop, const char *name) {
    if (snprintf(shop->path, sizeof shop->path, "%s/%s", shop->directory, name) >= PATH_MAX)
        shop->path[0] = '\0';
    return shop->path;
}

static bool run_tool(workshop *shop, const char *const *argv, lf_error *err) {
    lf_process process = {argv, shop->directory, path_of(shop, "log")};
    return lf_process_check(&process, err);
}

static bool write_verilog(workshop *shop, const lf_design *design, lf_error *err) {
    lf_output output;
    if (!lf_output_open(&output, path_of(shop, "model.v"), err))
        return false;
    if (lf_verilog_write(design, output.stream, err))
        return lf_output_commit(&output, err);
    lf_output_discard(&output);
    return false;
}

// One translation unit, because Verilator's headers take longer to compile than a small design.
static bool write_source(workshop *shop, lf_error *err) {
    DIR *folder = opendir(shop->directory);
    if (!folder)
        return LF_FAIL(err, "cannot list %s: %s", shop->directory, strerror(errno));
    lf_output output;
    bool ok = lf_output_open(&output, path_of(shop, "all.cc"), err);
    if (ok) {
        for (const struct dirent *entry; (entry = readdir(folder));) {
            const char *suffix = strrchr(entry->d_name, '.');
            if (suffix && strcmp(suffix, ".cpp") == 0)
                fprintf(output.stream, "#include \"%s\"\n", entry->d_name);
        }
        fputs("#include \"verilated.cpp\"\n#include \"verilated_threads.cpp\"\n", output.stream);
        fputs(lf_verilator_harness, output.stream);
        ok = lf_output_commit(&output, err);
    }
    closedir(folder);
    return ok;
}

static bool compile(workshop *shop, lf_error *err) {
    size_t size = 0;
    char *root = run_tool(shop, ask_root, err)
                     ? lf_read_file(path_of(shop, "log"), PATH_MAX, &size, err)
                     : NULL;
    if (!root)
        return false;
    // Perl may have put warnings about the locale before it.
    while (size > 0 && root[size - 1] == '\n')
        root[--size] = '\0';
    const char *line = strrchr(root, '\n');
    line = line ? line + 1 : root;
    char *include = lf_sprintf(err, "-I%s/include", line);
    char *standard = lf_sprintf(err, "-I%s/include/vltstd", line);
    const char *argv[] = {"c++",
                          "-O0",
                          "-w",
                          "-fvisibility=hidden",
                          "-fPIC",
                          "-pipe",
                          "-shared",
                          "-pthread",
                          "-DVL_TIME_CONTEXT",
                          include,
                          standard,
                          "all.cc",
                          "-o",
                          "model.so",
                          NULL};
    bool ok = include && standard && run_tool(shop, argv, err);
    free(standard);
    free(include);
    free(root);
    return ok;
}

static bool load(lf_model *model, const char *path, lf_error *err) {
    model->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    model->functions = model->library ? dlsym(model->library, "lineflip_model") : NULL;
    if (model->functions)
        return true;
    lf_error_set(err, LF_ERROR_FAILED, "cannot load the Verilator model: %s", dlerror());
    lf_model_close(model);
    return false;
}

static bool build(workshop *shop, lf_model *model, lf_notify notify, lf_error *err) {
    lf_notifyf(notify, "building %s with Verilator", model->design->name);
    return write_verilog(shop, model->design, err) && run_tool(shop, verilate, err) &&
           write_source(shop, err) && compile(shop, err) &&
           load(model, path_of(shop, "model.so"), err);
}

bool lf_model_open(lf_model *model, const lf_design *design, lf_notify notify, lf_error *err) {
    *model = (lf_model){.design = design};
    workshop shop = {.directory = lf_make_temporary_directory(err)};
    if (!shop.directory)
        return false;
    bool ok = build(&shop, model, notify, err);
    lf_error failure;
    if (!lf_remove_tree(shop.directory, &failure))
        lf_notifyf(notify, "%s", failure.message);
    free(shop.directory);
    return ok;
}

void lf_model_close(lf_model *model) {
    if (model->library)
        dlclose(model->library);
    model->library = NULL;
    model->functions = NULL;
}
