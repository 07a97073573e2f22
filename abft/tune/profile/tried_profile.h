// A tuning's model is small and sums in order; a program's products are large and its BLAS sums in
// blocks. So a recommendation is tried on the real BLAS, beside no profile, before it is written.
// A dot unit's is tried on its own model, in other shapes.
#ifndef ABFT_TUNE_PROFILE_TRIED_PROFILE_H
#define ABFT_TUNE_PROFILE_TRIED_PROFILE_H

#include "abft/tune/thresholds/tuning.h"

typedef enum { LF_WITHOUT_PROFILE, LF_WITH_PROFILE, LF_PROFILE_SIDES } lf_profile_side;

// What products of one shape gave.
typedef struct {
    lf_shape shape;
    const char *inputs; // a distribution, "files" or "recorded"
    bool update;        // C - A B
    uint64_t products;
    uint64_t false_alarms[LF_PROFILE_SIDES]; // products in which a check fired
    double smallest_error[LF_PROFILE_SIDES]; // that is repaired; may be infinite
} lf_profile_trial;

typedef struct {
    const lf_tuning *tuning; // whose recommendation was tried
    unsigned grid_index;     // of its recommended scheme, as the BLAS left it
    size_t trial_count;
    lf_profile_trial trials[]; // the most work first
} lf_tried_profile;

// Tries the loosest recommendation, and moves its threshold to where it is no worse than no
// profile. Fails if no such threshold exists. `recording` is the tunings' folder or NULL. Release
// with free().
lf_tried_profile *lf_try_profile(const lf_tuning *tunings, size_t count, const char *recording,
                                 lf_error *err);

// What the tuning's recommendation is tried on.
static inline const char *lf_tried_on(const lf_tuning *tuning) {
    return lf_is_blocked(&tuning->workload.blocking) ? "the unit's model" : "the real BLAS";
}

// The constant, or the factor, of the profile.
static inline double lf_tried_value(const lf_tried_profile *tried) {
    return lf_grid_value(&tried->tuning->grid, tried->tuning->recommended, tried->grid_index);
}

// Writes the file that libabft loads, with comments on where it comes from.
bool lf_write_profile(const char *path, const lf_tried_profile *tried, lf_error *err);

#endif
