// What decides whether a row or column check fires. Sums are pairs of long doubles, so no square
// or checksum of finite data overflows or underflows, and the residual is the back end's error
// alone. The vector and CUDA code only screens out the checks that pass here.
#ifndef ABFT_LIB_CORE_CHECK_H
#define ABFT_LIB_CORE_CHECK_H

#include "abft/lib/core/profile.h"

// Over the finite values of a line; the others are only counted.
typedef struct {
    long double high, low, squares, magnitude;
    size_t nonfinite;
} abft_sum;

// What the inputs say about one line of one partition of the result.
typedef struct {
    long double high, low;                    // its exact sum
    long double term_squares, addend_squares; // see abft_weights
    long double bound;                        // the most that rounding can move its sum
    long double widest_bound; // the same under any rounding mode, with subnormals flushed
    long double underflow;    // the share of `bound` that is due to underflow
    long double peak;         // no value on the way to it is larger
    abft_format format;
    size_t terms; // nonzero factors
    bool has_addends, nonfinite;
} abft_expectation;

typedef enum {
    ABFT_PASS,
    ABFT_SUSPECT,  // above the threshold, but rounding could have done it
    ABFT_VIOLATED, // above the threshold and the widest bound
    ABFT_UNKNOWN   // Inf or NaN in the inputs, or an overflow that they explain
} abft_finding;

typedef struct {
    abft_finding finding;
    long double residual;  // not negative; infinite if the line holds Inf or NaN
    long double threshold; // tolerance included
} abft_verdict;

static inline bool abft_fires(abft_verdict verdict) {
    return verdict.finding == ABFT_SUSPECT || verdict.finding == ABFT_VIOLATED;
}

// Whether the first is further above its threshold.
static inline bool abft_is_louder(abft_verdict one, abft_verdict other) {
    long double left = one.residual * other.threshold, right = other.residual * one.threshold;
    return left != right ? left > right : one.residual > other.residual;
}

// The checks of one product. Row i has a check for each `part` of `partition` columns, and the
// other way round. Not for several threads at once; the expectations that it gives are.
typedef struct {
    abft_product sides[ABFT_SIDES];
    size_t partition; // never 0
    size_t parts[ABFT_SIDES];
    abft_sum **encoded[ABFT_SIDES]; // by part, the row sums of that strip of b, once needed
    abft_sum *column;               // the same for a single column
} abft_checker;

// Each of these three is false if memory is short. Opening keeps the views, not the data.
bool abft_checker_open(abft_checker *checker, const abft_product *product, size_t partition);
// Takes O(k), after O(k * partition) for the first line of a part. The result is not read.
bool abft_expect(abft_checker *checker, abft_side side, size_t line, size_t part,
                 abft_expectation *expectation);
bool abft_expect_element(abft_checker *checker, size_t row, size_t column,
                         abft_expectation *expectation);
void abft_checker_close(abft_checker *checker);

// The product, of one row, that a check covers.
abft_product abft_checked_line(const abft_checker *checker, abft_side side, size_t line,
                               size_t part);

// Sums that line of the result as it is now, in O(partition).
abft_sum abft_observe(const abft_checker *checker, abft_side side, size_t line, size_t part);

// Puts another value in place of one, in O(1).
void abft_sum_replace(abft_sum *sum, double old_value, double new_value);

// Takes O(1). The profile's format and partition play no part here.
abft_verdict abft_judge(const abft_profile *profile, const abft_expectation *expectation,
                        const abft_sum *observed);

// For a check that passes: whether the residual that a screen found shows its sums to be wrong.
bool abft_screen_erred(const abft_expectation *expectation, abft_verdict verdict, double screened);

// Whether rounding alone can give `value` for an element.
bool abft_is_plausible(const abft_expectation *element, double value);

#endif
