// What the commands share: their table entry, argument parsing, messages and JSON output.
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/base.h"

#include <argp.h>
#include <jansson.h>
#include <stdint.h>

enum { CLI_DONE = 0, CLI_FAILED = 1, CLI_USAGE = 2 };

// cmd_NAME.c defines `cli_command_NAME`.
typedef struct {
    const char *name;
    const char *summary;
    const struct argp *argp;           // its `doc` ends with "\vExample:\n  lineflip ..."
    int (*run)(int argc, char **argv); // argv[0] is "lineflip NAME"; returns the exit status
} cli_command;

extern const cli_command *const cli_commands[];
extern const size_t cli_command_count;

// Exits on --help and on wrong usage.
void cli_parse(const struct argp *argp, int argc, char **argv, void *options);

// Strict readers of an option's value, for argp parsers; a bad value exits with CLI_USAGE.
uint64_t cli_count(struct argp_state *state, const char *option, const char *text, uint64_t least,
                   uint64_t most);
double cli_real(struct argp_state *state, const char *option, const char *text, double least,
                double most);
// A share written as 0.001 or as 0.1%.
double cli_share(struct argp_state *state, const char *option, const char *text);
unsigned cli_choice(struct argp_state *state, const char *option, const char *text,
                    const char *const *names, unsigned count);

// Prints the error; returns the exit status that goes with it.
int cli_fail(const lf_error *err);

// An lf_notify that writes to standard error.
void cli_notify(const char *message);

// Prints and releases the object; NULL counts as out of memory. Returns the exit status.
int cli_print_json(json_t *object);

// The same as a step that can fail.
bool cli_print_result(json_t *object, lf_error *err);

#endif
