// The rounding model behind the thresholds, shared by the exact checks and by the vector and CUDA
// screens. docs/abft.md derives it.
#ifndef ABFT_LIB_CORE_MODEL_H
#define ABFT_LIB_CORE_MODEL_H

#include "abft/lib/core/profile.h"

// A rounding of x errs by about 0.425 u |x|, so this is some ten standard deviations.
#define ABFT_ADAPTIVE_WIDTH 4.3

// Roundings that a term meets besides the additions of its dot product: its multiplication, alpha,
// the addends, and one to cover the checksums' own error.
#define ABFT_EXTRA_ROUNDINGS 4.0

// The squares of all values that the back end rounds along a line add up to about
//   result * sum c^2  +  terms * sum (alpha a b)^2  +  addends * sum (beta c0)^2.
typedef struct {
    double result, terms, addends;
} abft_weights;

// A partial sum is taken as a random walk tied to its known end. `count` products are nonzero.
ABFT_INLINE abft_weights abft_rounding_weights(double count, size_t summation, bool has_addends) {
    double run = count, runs = 1, tied = count;
    if (summation && (double)summation < count) {
        run = (double)summation;
        runs = count / run;
        tied = run / runs; // a run's own end is known only in part
    }
    double ends = (tied + runs - 1) * (1.0 / 3) + 1;
    abft_weights weights = {ends, (run - tied) * (1.0 / 3) + (run + runs - 1) * (1.0 / 6) + 1, 0};
    if (has_addends) {
        // The walk may start at the addend: (x^2 + xy + y^2) / 3 <= (x^2 + y^2) / 2.
        weights.result = weights.addends = 1.5 * ends;
    }
    return weights;
}

ABFT_INLINE double abft_unit_roundoff(abft_format format) {
    return format == ABFT_BINARY64 ? 0x1p-53 : 0x1p-24;
}

#endif
