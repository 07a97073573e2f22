// The quick test of a check, in pairs of doubles, for the vector and CUDA code. It never passes a
// check that would fire; what it marks, overflowed squares for one, goes on to check.h.
#ifndef ABFT_LIB_CORE_SCREEN_H
#define ABFT_LIB_CORE_SCREEN_H

#include "abft/lib/core/model.h"

#include <math.h>

// A sum as high + low, the sum of its terms' squares, and how many terms are nonzero.
typedef struct {
    double high, low, squares, terms;
} abft_moments;

// The sums along one line of one partition.
typedef struct {
    abft_moments factors, addends[2], result;
} abft_line_sums;

typedef struct {
    double residual;
    double threshold; // no higher than the exact one
    double bound;     // no higher than the rigorous bound
} abft_screening;

ABFT_INLINE void abft_accumulate(abft_moments *sum, double high, double low) {
    double total = sum->high + high, taken = total - sum->high;
    sum->low += ((sum->high - (total - taken)) + (high - taken)) + low;
    sum->high = total;
}

ABFT_INLINE void abft_merge(abft_moments *sum, abft_moments other) {
    abft_accumulate(sum, other.high, other.low);
    sum->squares += other.squares;
    sum->terms += other.terms;
}

ABFT_INLINE void abft_subtract_scaled(abft_moments *sum, double scale, abft_moments other) {
    double high = scale * other.high;
    abft_accumulate(sum, -high, -(fma(scale, other.high, -high) + scale * other.low));
}

ABFT_INLINE abft_screening abft_screen_line(const abft_profile *profile,
                                            const abft_product *product,
                                            const abft_line_sums *sums) {
    double alpha = product->alpha, unit = abft_unit_roundoff(product->c.format);
    double term_squares = alpha * alpha * sums->factors.squares, addend_squares = 0;
    abft_moments difference = sums->result;
    abft_subtract_scaled(&difference, alpha, sums->factors);
    for (unsigned i = 0; i < 2; i++) {
        if (i < product->addend_count) {
            abft_subtract_scaled(&difference, product->scales[i], sums->addends[i]);
            addend_squares += product->scales[i] * product->scales[i] * sums->addends[i].squares;
        }
    }
    // Neither the sum nor the root of the squares exceeds the sum of absolute values.
    double sum = fabs(alpha * sums->factors.high), root = sqrt(term_squares + addend_squares);
    double bound = (sums->factors.terms + ABFT_EXTRA_ROUNDINGS) * unit * (sum > root ? sum : root);
    double scale = profile->threshold == ABFT_THRESHOLD_RIGOROUS ? bound : 1;
    if (profile->threshold == ABFT_THRESHOLD_ADAPTIVE) {
        abft_weights weights = abft_rounding_weights(sums->factors.terms, profile->summation,
                                                     product->addend_count > 0);
        scale = ABFT_ADAPTIVE_WIDTH * unit *
                sqrt(weights.result * sums->result.squares + weights.terms * term_squares +
                     weights.addends * addend_squares);
    }
    abft_screening screening = {fabs(difference.high + difference.low),
                                profile->value * scale + profile->tolerance, bound};
    return screening;
}

// False for NaN, and for a limit that has overflowed.
ABFT_INLINE bool abft_is_within(double residual, double limit) {
    return residual <= limit && limit < HUGE_VAL;
}

// Whether an adaptive check fires and is within the rigorous bound. Near underflow the exact
// threshold has a term that this one lacks.
ABFT_INLINE bool abft_is_suspect(const abft_profile *profile, abft_format format,
                                 const abft_line_sums *sums, abft_screening found) {
    double least = format == ABFT_BINARY64 ? 1e-200 : 1e-30;
    return profile->threshold == ABFT_THRESHOLD_ADAPTIVE && sums->result.squares > least &&
           sums->factors.squares > least && found.residual > found.threshold &&
           abft_is_within(found.residual, found.bound);
}

#endif
