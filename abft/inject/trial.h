// One fault in one run of the program, without and with protection.
#ifndef ABFT_INJECT_TRIAL_H
#define ABFT_INJECT_TRIAL_H

#include "abft/inject/subject.h"

// A trial's is the first that fits.
typedef enum {
    LF_FATE_MASKED,
    LF_FATE_HANG,
    LF_FATE_STOPPED,
    LF_FATE_CRASH,
    LF_FATE_BENIGN,
    LF_FATE_SILENT,
    LF_FATE_COUNT
} lf_fate;

extern const char *const lf_fate_names[LF_FATE_COUNT];

enum { LF_KEPT_OUTPUT_SIZE = 256 };

// Holds no pointer, so it can go from rank to rank.
typedef struct {
    uint64_t number;                      // from 1
    unsigned kind;                        // of unit
    uint64_t index;                       // of the multiply-add, or of the unit that is stuck
    bool simulated;                       // `step` has its fault and result
    bool rounded_away;                    // that result is wrong, but the product is not
    lf_struck_step step;                  // of a stuck-at, the first that is wrong
    char routine[ABFT_ROUTINE_NAME_SIZE]; // empty for a stuck-at
    uint64_t wrong_steps;                 // in the last run
    lf_fate fates[LF_SHIELD_COUNT];
    // Of a run that ended well with another output than the fault-free one, the end of that output.
    bool changed[LF_SHIELD_COUNT];
    char outputs[LF_SHIELD_COUNT][LF_KEPT_OUTPUT_SIZE];
} lf_program_trial;

// One thread's means of running trials. Start from {0} and lf_program_open.
typedef struct {
    lf_program program;
    lf_fpu fpus[ABFT_UNIT_KINDS];
    bool (*goes_on)(void *context); // as in lf_supervision
    void *context;
} lf_trial_runner;

// Draws up to ABFT_MOST_AIMS trials from number `first` on. Where the program repeats itself, one
// run gives all their operands, and they are simulated together.
bool lf_draw_trials(lf_subject *subject, lf_trial_runner *runner, uint64_t first,
                    lf_program_trial *trials, size_t count, lf_error *err);

// Finds, in one run for all, those of the drawn trials whose error a GPU's product rounds away.
bool lf_rehearse_trials(const lf_subject *subject, lf_trial_runner *runner,
                        lf_program_trial *trials, size_t count, lf_error *err);

// Whether its fate under a shield takes a run of the program.
bool lf_trial_must_run(const lf_subject *subject, const lf_program_trial *trial, lf_shield shield);

// Finds that fate; shields are taken in order. The runner's program keeps the output.
bool lf_run_trial(const lf_subject *subject, lf_trial_runner *runner, lf_program_trial *trial,
                  lf_shield shield, lf_error *err);

// Finds its fates under all the shields that are asked for, in as few runs as it can.
bool lf_settle_trial(const lf_subject *subject, lf_trial_runner *runner, lf_program_trial *trial,
                     lf_error *err);

// The names of its site.
lf_site_label lf_trial_site(const lf_subject *subject, const lf_program_trial *trial);

// Releases the runner and its program.
void lf_trial_runner_close(lf_trial_runner *runner);

#endif
