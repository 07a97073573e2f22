// Each scheme is judged at a ladder of thresholds at once. A check's level is the number of rungs,
// from the lowest, at which it fires.
#ifndef ABFT_TUNE_LADDER_H
#define ABFT_TUNE_LADDER_H

#include "abft/lib/core/check.h"

#include <float.h>

// The paper's plain checksums, then libabft with each of its kinds of threshold.
typedef enum { LF_PAPER, LF_CONSTANT, LF_RIGOROUS, LF_ADAPTIVE, LF_SCHEME_COUNT } lf_scheme;

extern const char *const lf_scheme_names[LF_SCHEME_COUNT];

enum { LF_RUNG_COUNT = 42, LF_UNIT_RUNG = 12 };

// Ascending, from 1/8 to 2^40; 1 at LF_UNIT_RUNG.
extern const double lf_rung_scales[LF_RUNG_COUNT];

// Never infinite, so that an infinite residual fires at every rung.
static inline double lf_scaled(double unit, unsigned rung) {
    double value = unit * lf_rung_scales[rung];
    return value < DBL_MAX ? value : DBL_MAX;
}

typedef struct {
    double units[LF_SCHEME_COUNT]; // the constant at scale 1; 1 where the library derives it
    abft_format format;
    size_t partition;
} lf_ladder;

// The constant of a rung, or its factor on the rigorous or adaptive threshold.
static inline double lf_ladder_value(const lf_ladder *ladder, lf_scheme scheme, unsigned rung) {
    return lf_scaled(ladder->units[scheme], rung);
}

// For a scheme of the library.
abft_profile lf_ladder_profile(const lf_ladder *ladder, lf_scheme scheme, unsigned rung);

// `residual` is a magnitude.
unsigned lf_ladder_paper_level(const lf_ladder *ladder, double residual);

// The greater of `level` and the level of one check, as the library itself decides.
unsigned lf_ladder_raise(const lf_ladder *ladder, lf_scheme scheme, unsigned level,
                         const abft_expectation *expected, const abft_sum *observed);

#endif
