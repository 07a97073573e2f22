#include "cli/cli.h"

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
    lf_error err;
    uint64_t value = 0;
    if (!lf_parse_count(option, text, least, most, &value, &err))
        argp_error(state, "%s", err.message);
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
    lf_error err;
    double share = 0;
    if (!lf_parse_share(option, text, &share, &err))
        argp_error(state, "%s", err.message);
    return share;
}

unsigned cli_choice(struct argp_state *state, const char *option, const char *text,
                    const char *const *names, unsigned count) {
    lf_error err;
    unsigned choice = 0;
    if (!lf_parse_choice(option, text, names, count, &choice, &err))
        argp_error(state, "%s", err.message);
    return choice;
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

bool cli_print_result(json_t *object, lf_error *err) {
    return cli_print_json(object) == CLI_DONE || LF_FAIL(err, "the result was not printed");
}
