#include "netlist/sources.h"

#include <string.h>
#include <strings.h>

bool lf_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

lf_language lf_language_of(const char *path) {
    if (lf_has_extension(path, "blif") || lf_has_extension(path, "eblif"))
        return LF_BLIF;
    return lf_has_extension(path, "json")    ? LF_JSON
           : lf_has_extension(path, "bench") ? LF_BENCH
                                             : LF_VERILOG;
}

char *lf_source_path(const lf_sources *sources, const char *path, lf_error *err) {
    if (path[0] == '/' || !sources->directory || strcmp(sources->directory, ".") == 0)
        return lf_strdup(path, err);
    return lf_sprintf(err, "%s/%s", sources->directory, path);
}

char *lf_directory_of(const char *path, lf_error *err) {
    const char *slash = strrchr(path, '/');
    return slash ? lf_sprintf(err, "%.*s", (int)(slash - path) + (slash == path), path)
                 : lf_strdup(".", err);
}
