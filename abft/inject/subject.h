// The program under test, as its fault-free runs show it, and the units that compute for it.
#ifndef ABFT_INJECT_SUBJECT_H
#define ABFT_INJECT_SUBJECT_H

#include "abft/inject/faulty_unit.h"
#include "abft/inject/program.h"

typedef enum { LF_WITHOUT_ABFT, LF_WITH_ABFT, LF_SHIELD_COUNT } lf_shield;

// "none" and "abft".
extern const char *const lf_shield_names[LF_SHIELD_COUNT];

typedef struct {
    const char *const *command;
    const char *check;   // a shell command that judges the output, or NULL
    const char *profile; // NULL: that of ABFT_PROFILE, if any
    lf_design_choice design;
    lf_fault_model fault_model;
    bool bit_flips; // in place of that model, one bit of the result is flipped
    uint64_t units; // of which one is faulty for good; 0 for a transient fault
    bool shields[LF_SHIELD_COUNT];
    uint64_t trials, seed;
    double timeout; // 0: from the fault-free runs
} lf_inject_options;

typedef struct {
    uint64_t operations; // 0 if none of this kind can be struck; the rest is then unset
    lf_design design;
    lf_fpu fpu;
    lf_injector injector;
} lf_subject_unit;

// Stays where it is opened.
typedef struct {
    const lf_inject_options *options;
    lf_subject_unit units[ABFT_UNIT_KINDS];
    uint64_t operations;
    double reach;    // the share of its BLAS flops that those stand for
    bool repeatable; // it computes the same in every run
    char output_hash[LF_HASH_TEXT_SIZE];
    char bit_names[64][16]; // the sites of bit flips
    lf_supervision limits;
    lf_hash hash; // of all that decides the trials' outcomes
} lf_subject;

// Runs the program without faults, and loads the designs. Fails if the trials could not be judged.
// Close it after a failure too.
bool lf_subject_open(lf_subject *subject, const lf_inject_options *options, lf_program *program,
                     lf_notify notify, lf_error *err);
void lf_subject_close(lf_subject *subject);

// As lf_program_plan, with what the subject's units need.
abft_fault_plan *lf_subject_plan(const lf_subject *subject, lf_program *program,
                                 abft_fault_mode mode, lf_shield shield, lf_error *err);

// Runs the program under a plan without faults; any status but 0 fails.
bool lf_run_faultless(lf_program *program, const lf_supervision *supervision, lf_exit *ended,
                      lf_error *err);

// Whether the last run's output is the fault-free one, or passes the check.
bool lf_output_is_benign(const lf_subject *subject, lf_program *program,
                         const lf_supervision *supervision, bool *changed, bool *benign,
                         lf_error *err);

#endif
