#include "cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void cli_parse(const struct argp *argp, int argc, char **argv, void *options) {
    argp_err_exit_status = CLI_USAGE;
    error_t code = argp_parse(argp, argc, argv, ARGP_IN_ORDER, NULL, options);
    if (code != 0) {
        cli_notify(strerror(code));
        exit(CLI_FAILED);
    }
}

uint64_t cli_count(struct argp_state *state, const char *option, const char *text, uint64_t least,
                   uint64_t most) {
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
        argp_error(state, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                   option, least, most, text);
    return value;
}

double cli_real(struct argp_state *state, const char *option, const char *text, double least,
                double most) {
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        argp_error(state, "%s takes a number from %g to %g, not '%s'", option, least, most, text);
    return value;
}

double cli_share(struct argp_state *state, const char *option, const char *text) {
    char *end = NULL;
    double value = strtod(text, &end);
    bool percent = strcmp(end, "%") == 0;
    value /= percent ? 100 : 1;
    if (end == text || (*end && !percent) || !(value > 0 && value <= 1))
        argp_error(state, "%s takes a share above 0 and up to 1, such as 0.05 or 5%%, not '%s'",
                   option, text);
    return value;
}

unsigned cli_choice(struct argp_state *state, const char *option, const char *text,
                    const char *const *names, unsigned count) {
    char choices[512] = "";
    for (unsigned i = 0; i < count; i++) {
        if (strcmp(text, names[i]) == 0)
            return i;
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", i ? ", " : "", names[i]);
    }
    argp_error(state, "%s takes one of %s, not '%s'", option, choices, text);
    return 0;
}

int cli_fail(const lf_error *err) {
    cli_notify(err->message);
    return err->kind == LF_ERROR_USAGE ? CLI_USAGE : CLI_FAILED;
}

void cli_notify(const char *message) {
    fprintf(stderr, "lineflip: %s\n", message);
}

int cli_print_json(json_t *object) {
    bool ok = object && json_dumpf(object, stdout, JSON_INDENT(2)) == 0 && putchar('\n') != EOF;
    json_decref(object);
    if (!ok)
        cli_notify("cannot write the JSON result");
    return ok ? CLI_DONE : CLI_FAILED;
}
