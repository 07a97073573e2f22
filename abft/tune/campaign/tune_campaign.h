// `lineflip tune` from its options to its results: a tuning for each size or recorded product.
#ifndef ABFT_TUNE_CAMPAIGN_TUNE_CAMPAIGN_H
#define ABFT_TUNE_CAMPAIGN_TUNE_CAMPAIGN_H

#include "abft/tune/profile/tried_profile.h"
#include "abft/tune/thresholds/tuning.h"

enum { LF_MAX_SIZES = 64 };

typedef struct {
    // The matrices: sizes to draw, two files, or a recording.
    size_t sizes[LF_MAX_SIZES], size_count;
    lf_distribution distribution;
    const char *matrix_a, *matrix_b, *recording;
    lf_format format;
    bool format_given;
    lf_format result_format; // of a dot unit's C; no bits for its accumulator's
    uint64_t seed;

    // The errors. Without the netlist, a design that is given picks the format and the stored runs.
    lf_origin origin;
    lf_design_choice design;
    lf_fault_model fault_model;
    const char *errors; // the database, for LF_FROM_DATABASE
    int64_t study;      // in it; 0 for the one that fits

    lf_tune_options tune; // but for its injector and threads
    const char *profile;  // the file to write, or NULL
} lf_tune_request;

// Start from {.request = ...}.
typedef struct {
    lf_tune_request request;
    lf_design design;
    lf_fpu fpu;
    lf_stored_errors stored;
    lf_injector injector;
    lf_tuning *tunings;
    size_t count;
    lf_tried_profile *profile; // once it is written
} lf_tune_campaign;

// Reads the inputs, and gives a request without matrices the sizes that suit its design.
bool lf_tune_campaign_open(lf_tune_campaign *campaign, lf_notify notify, lf_error *err);

// Then runs or resumes every tuning. `command` is stored, to repeat them.
bool lf_tune_campaign_run(lf_tune_campaign *campaign, const lf_work_options *where,
                          const char *command, lf_error *err);

// If a profile is requested, tries the recommendation and writes the outcome.
bool lf_tune_campaign_write_profile(lf_tune_campaign *campaign, lf_error *err);

// Releases the campaign, whether or not it ran.
void lf_tune_campaign_free(lf_tune_campaign *campaign);

#endif
