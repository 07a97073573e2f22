// Finds the command and runs it.
#include "base/memory.h"
#include "cli/cli.h"

#include <errno.h>
#include <string.h>

#define COMMAND(name) extern const cli_command cli_command_##name;
#include "commands.inc"
#undef COMMAND

#define COMMAND(name) &cli_command_##name,
const cli_command *const cli_commands[] = {
#include "commands.inc"
    NULL};
const size_t cli_command_count = LF_COUNT_OF(cli_commands) - 1;

static void print_commands(FILE *stream) {
    fputs("Usage: lineflip COMMAND [OPTION...]\n\nCommands:\n", stream);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(stream, "  %-14s%s\n", (*command)->name, (*command)->summary);
}

static int dispatch(int argc, char **argv) {
    for (const cli_command *const *command = cli_commands; argc > 1 && *command; command++) {
        if (strcmp(argv[1], (*command)->name) == 0) {
            static char title[64];
            snprintf(title, sizeof title, "lineflip %s", (*command)->name);
            argv[1] = title;
            return (*command)->run(argc - 1, argv + 1);
        }
    }
    print_commands(stderr);
    return CLI_USAGE;
}

int main(int argc, char **argv) {
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "lineflip: cannot write to standard output: %s\n", strerror(errno));
        return CLI_FAILED;
    }
    return status;
}
