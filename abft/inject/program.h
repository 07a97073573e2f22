// Runs the program once, out of sight and with a time limit, and answers what it asks of the unit.
#ifndef ABFT_INJECT_PROGRAM_H
#define ABFT_INJECT_PROGRAM_H

#include "abft/launch/launch.h"

// One thread's means of running it.
typedef struct {
    const char *const *command;
    lf_preload preload;
    char *folder, *output, *log; // the last run's standard output and error
} lf_program;

// Close it after a failure too.
bool lf_program_open(lf_program *program, const char *const *command, const char *profile,
                     lf_error *err);
void lf_program_close(lf_program *program);

// An empty plan for the next run, or NULL. It stays readable until the next call.
abft_fault_plan *lf_program_plan(lf_program *program, abft_fault_mode mode, lf_error *err);

typedef struct {
    double seconds;        // 0 for no limit; the simulation's time is added
    uint64_t output_bytes; // more than this counts as running forever; 0 for no limit
    // Sets the operations' results. NULL if the plan asks nothing.
    bool (*answer)(void *context, abft_operation *operations, size_t count, lf_error *err);
    bool (*goes_on)(void *context); // false interrupts the run; may be NULL
    void *context;
} lf_supervision;

typedef struct {
    int status;
    bool hung;
    double seconds;
    uint64_t output_bytes;
} lf_exit;

// Runs the program under its plan. Being interrupted is a failure.
bool lf_program_run(lf_program *program, const lf_supervision *supervision, lf_exit *ended,
                    lf_error *err);

// The end of the last run's output as a string, with '?' for each byte that is not printable ASCII.
bool lf_program_last_output(const lf_program *program, char *text, size_t size, lf_error *err);

// Runs a shell command on the last run's output.
bool lf_program_check(lf_program *program, const char *check, const lf_supervision *supervision,
                      lf_exit *ended, lf_error *err);

#endif
