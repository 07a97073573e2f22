// `lineflip compare` from its options to its result.
#ifndef ABFT_TUNE_CAMPAIGN_COMPARE_CAMPAIGN_H
#define ABFT_TUNE_CAMPAIGN_COMPARE_CAMPAIGN_H

#include "abft/tune/compare/compare.h"

// Start from {.options = ...}, with no format and no FPU in them.
typedef struct {
    lf_compare_options options;
    lf_format result_format; // of a dot unit's C; no bits for its accumulator's
    lf_design design;
    lf_fpu fpu;
    lf_comparison comparison;
} lf_compare_campaign;

// Loads the design, and gives a workload without a shape the one that suits it.
bool lf_compare_campaign_open(lf_compare_campaign *campaign, const lf_design_choice *design,
                              lf_notify notify, lf_error *err);

// Then runs or resumes the comparison. `command` is stored, to repeat it.
bool lf_compare_campaign_run(lf_compare_campaign *campaign, const lf_work_options *where,
                             const char *command, lf_error *err);

// Releases the campaign, whether or not it ran.
void lf_compare_campaign_free(lf_compare_campaign *campaign);

#endif
