// Each scheme is judged at a grid of thresholds at once. A check's level is the number of
// thresholds, from the lowest, at which it fires.
#ifndef ABFT_TUNE_THRESHOLDS_GRID_H
#define ABFT_TUNE_THRESHOLDS_GRID_H

#include "abft/lib/lib.h"

#include <float.h>

// The paper's plain checksums, then libabft with each of its kinds of threshold.
typedef enum { LF_PAPER, LF_CONSTANT, LF_RIGOROUS, LF_ADAPTIVE, LF_SCHEME_COUNT } lf_scheme;

extern const char *const lf_scheme_names[LF_SCHEME_COUNT];

// The schemes that a tuning has, as bits. libabft guards a tensor core with an adaptive threshold
// alone.
typedef enum {
    LF_PAPER_ALONE = 1 << LF_PAPER,
    LF_PAPER_AND_GUARD = 1 << LF_PAPER | 1 << LF_ADAPTIVE,
    LF_ALL_SCHEMES = (1 << LF_SCHEME_COUNT) - 1
} lf_schemes;

// The next one in the set, or LF_SCHEME_COUNT.
static inline lf_scheme lf_next_scheme(lf_schemes schemes, lf_scheme scheme) {
    do
        scheme++;
    while (scheme < LF_SCHEME_COUNT && !(schemes >> scheme & 1));
    return scheme;
}

enum { LF_GRID_SIZE = 42, LF_GRID_UNIT = 12 };

// Ascending, from 1/8 to 2^40; 1 at LF_GRID_UNIT.
extern const double lf_grid_scales[LF_GRID_SIZE];

// Never infinite, so that an infinite residual fires at every threshold.
static inline double lf_scaled(double unit, unsigned grid_index) {
    double value = unit * lf_grid_scales[grid_index];
    return value < DBL_MAX ? value : DBL_MAX;
}

typedef struct {
    double units[LF_SCHEME_COUNT]; // the constant at scale 1; 1 where the library derives it
    abft_format format;
    size_t partition;
    abft_cuda_format guarded_input, guarded_result; // of a dot unit that the library guards
} lf_threshold_grid;

// The constant of a threshold, or its factor on the rigorous or adaptive threshold.
static inline double lf_grid_value(const lf_threshold_grid *grid, lf_scheme scheme,
                                   unsigned grid_index) {
    return lf_scaled(grid->units[scheme], grid_index);
}

// For a scheme of the library. The summation is left for the library to find, and counts as
// sequential, like the model's, until it does.
abft_profile lf_grid_profile(const lf_threshold_grid *grid, lf_scheme scheme, unsigned grid_index);

// The lowest threshold that is `value` or more; the highest if there is none.
unsigned lf_grid_index_of(const lf_threshold_grid *grid, lf_scheme scheme, double value);

// `residual` is a magnitude.
unsigned lf_grid_paper_level(const lf_threshold_grid *grid, double residual);

// The level of a residual that is `share` times its threshold at scale 1.
unsigned lf_grid_share_level(double share);

// The greater of `level` and the level of one check, as the library itself decides.
unsigned lf_grid_raise(const lf_threshold_grid *grid, lf_scheme scheme, unsigned level,
                       const abft_expectation *expected, const abft_sum *observed);

#endif
