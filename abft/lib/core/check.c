#include "abft/lib/core/check.h"

#include "abft/lib/core/model.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MAX_EXP >= 8 * DBL_MAX_EXP && LDBL_MANT_DIG >= 64,
               "long double must hold the square of a product of three doubles");

static inline void add_exactly(long double *high, long double *low, long double value) {
    long double total = *high + value, taken = total - *high;
    *low += (*high - (total - taken)) + (value - taken);
    *high = total;
}

// Inf and NaN stay out of the sums also because x87 arithmetic on them is very slow.
static inline void add_value(abft_sum *sum, double value) {
    if (!isfinite(value)) {
        sum->nonfinite++;
    } else if (value != 0) {
        add_exactly(&sum->high, &sum->low, value);
        sum->squares += (long double)value * value;
        sum->magnitude += fabs(value);
    }
}

void abft_sum_replace(abft_sum *sum, double old_value, double new_value) {
    if (isfinite(old_value)) {
        add_exactly(&sum->high, &sum->low, -old_value);
        long double squares = sum->squares - (long double)old_value * old_value;
        sum->squares = squares > 0 ? squares : 0;
        sum->magnitude -= fabs(old_value);
    } else {
        sum->nonfinite--;
    }
    add_value(sum, new_value);
}

static abft_sum add_row(abft_sum sum, const abft_view *view, size_t row, size_t first, size_t end) {
    for (size_t column = first; column < end; column++) {
        add_value(&sum, abft_get(view, row, column));
    }
    return sum;
}

// A few columns at a time where rows are strided, so that each cache line is fetched once.
static void sum_rows(const abft_view *view, abft_sum *sums) {
    size_t step = view->column_step == 1 ? view->columns : 16;
    memset(sums, 0, view->rows * sizeof *sums);
    for (size_t first = 0; first < view->columns; first += step) {
        for (size_t row = 0; row < view->rows; row++) {
            sums[row] = add_row(sums[row], view, row, first, abft_min(first + step, view->columns));
        }
    }
}

// The two tests of this thread's mode compute, since a program may have set it for the vector unit
// alone, where fegetround does not look.
static bool flushes_subnormals(void) {
    volatile double smallest = DBL_MIN;
    volatile double half = smallest / 2;
    return half * 2 != DBL_MIN;
}

static bool rounds_to_nearest(void) {
    volatile double tiny = 0x1p-60;
    return 1 + tiny == 1 - tiny;
}

// The most that one operation loses to underflow.
static long double underflow_step(abft_format format, bool flushed) {
    if (format == ABFT_BINARY64) {
        return flushed ? DBL_MIN : 0x1p-1074L;
    }
    return flushed ? FLT_MIN : 0x1p-149L;
}

// (1 + u)^roundings - 1, from above.
static double growth(double roundings, abft_format format, bool nearest) {
    double first = roundings * abft_unit_roundoff(format) * (nearest ? 1 : 2);
    return first < 1 ? first * (1 + first) : expm1(first);
}

// Sums of absolute values: of the scaled terms, and of the operands that enter them.
typedef struct {
    long double terms, operands;
} magnitudes;

static magnitudes expect_factors(const abft_product *line, const abft_sum *encoded,
                                 abft_expectation *expectation) {
    long double high = 0, low = 0, squares = 0, alpha = line->alpha;
    magnitudes sizes = {0};
    for (size_t l = 0; l < line->a.columns; l++) {
        double factor = abft_get(&line->a, 0, l);
        if (!isfinite(factor) || encoded[l].nonfinite) {
            expectation->nonfinite = true;
            return sizes;
        }
        sizes.operands += fabsl(factor) * (long double)line->c.columns + encoded[l].magnitude;
        if (factor != 0 && alpha != 0) {
            add_exactly(&high, &low, factor * encoded[l].high);
            low += factor * encoded[l].low;
            squares += (long double)factor * factor * encoded[l].squares;
            sizes.terms += fabs(factor) * encoded[l].magnitude;
            expectation->terms++;
        }
    }
    expectation->high = alpha * high;
    expectation->low = alpha * low;
    expectation->term_squares = alpha * alpha * squares;
    // A BLAS may apply alpha to the finished sum or to either factor.
    expectation->peak = fmaxl(1, fabsl(alpha)) * (sizes.terms + sizes.operands);
    sizes.terms *= fabsl(alpha);
    return sizes;
}

// `line` is a product with one row.
static abft_expectation expect_line(const abft_product *line, const abft_sum *encoded) {
    abft_expectation result = {.format = line->c.format,
                               .has_addends = line->addend_count > 0,
                               .nonfinite = !isfinite(line->alpha)};
    magnitudes sizes = expect_factors(line, encoded, &result);
    long double largest_scale = fmax(1, fabs(line->alpha));
    for (unsigned i = 0; i < line->addend_count; i++) {
        abft_sum sum = add_row((abft_sum){0}, &line->addends[i], 0, 0, line->c.columns);
        long double scale = line->scales[i];
        result.nonfinite |= sum.nonfinite || !isfinite(line->scales[i]);
        add_exactly(&result.high, &result.low, scale * sum.high);
        result.low += scale * sum.low;
        result.addend_squares += scale * scale * sum.squares;
        result.peak += fmaxl(1, fabsl(scale)) * sum.magnitude;
        sizes.terms += fabsl(scale) * sum.magnitude;
        largest_scale = fmaxl(largest_scale, fabsl(scale));
    }
    double roundings = (double)result.terms + ABFT_EXTRA_ROUNDINGS;
    long double underflows =
        largest_scale * (2 * roundings * (double)line->c.columns + sizes.operands);
    result.underflow = underflow_step(result.format, flushes_subnormals()) * underflows;
    result.bound =
        growth(roundings, result.format, rounds_to_nearest()) * sizes.terms + result.underflow;
    // The BLAS's threads keep the mode that they were started in, which nobody can ask them for.
    result.widest_bound = growth(roundings, result.format, false) * sizes.terms +
                          underflow_step(result.format, true) * underflows;
    return result;
}

bool abft_checker_open(abft_checker *checker, const abft_product *product, size_t partition) {
    *checker = (abft_checker){.partition = partition ? partition : SIZE_MAX};
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        checker->sides[side] = abft_facing(product, side);
        checker->parts[side] = abft_parts(checker->sides[side].c.columns, checker->partition);
        checker->encoded[side] = calloc(checker->parts[side] + 1, sizeof(abft_sum *));
        if (!checker->encoded[side]) {
            abft_checker_close(checker);
            return false;
        }
    }
    return true;
}

void abft_checker_close(abft_checker *checker) {
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        for (size_t part = 0; checker->encoded[side] && part < checker->parts[side]; part++) {
            free(checker->encoded[side][part]);
        }
        free(checker->encoded[side]);
    }
    free(checker->column);
    *checker = (abft_checker){0};
}

abft_product abft_checked_line(const abft_checker *checker, abft_side side, size_t line,
                               size_t part) {
    const abft_product *product = &checker->sides[side];
    size_t first = part * checker->partition;
    return abft_piece(product, line, first, 1,
                      abft_min(checker->partition, product->c.columns - first));
}

static bool encode(const abft_product *line, abft_sum **encoded) {
    if (!*encoded) {
        *encoded = calloc(line->b.rows + 1, sizeof **encoded);
    }
    if (*encoded) {
        sum_rows(&line->b, *encoded);
    }
    return *encoded != NULL;
}

bool abft_expect(abft_checker *checker, abft_side side, size_t line, size_t part,
                 abft_expectation *expectation) {
    abft_product piece = abft_checked_line(checker, side, line, part);
    abft_sum **encoded = &checker->encoded[side][part];
    if (!*encoded && !encode(&piece, encoded)) {
        return false;
    }
    *expectation = expect_line(&piece, *encoded);
    return true;
}

bool abft_expect_element(abft_checker *checker, size_t row, size_t column,
                         abft_expectation *expectation) {
    abft_product piece = abft_piece(&checker->sides[ABFT_ROWS], row, column, 1, 1);
    if (!encode(&piece, &checker->column)) {
        return false;
    }
    *expectation = expect_line(&piece, checker->column);
    return true;
}

abft_sum abft_observe(const abft_checker *checker, abft_side side, size_t line, size_t part) {
    abft_view row = abft_checked_line(checker, side, line, part).c;
    return add_row((abft_sum){0}, &row, 0, 0, row.columns);
}

static long double threshold_of(const abft_profile *profile, const abft_expectation *expected,
                                long double squares) {
    if (profile->threshold == ABFT_THRESHOLD_CONSTANT) {
        return profile->value;
    }
    if (profile->threshold == ABFT_THRESHOLD_RIGOROUS) {
        return profile->value * expected->bound;
    }
    abft_weights weights =
        abft_rounding_weights((double)expected->terms, profile->summation, expected->has_addends);
    long double rounded = weights.result * squares + weights.terms * expected->term_squares +
                          weights.addends * expected->addend_squares;
    double width = profile->value * ABFT_ADAPTIVE_WIDTH * abft_unit_roundoff(expected->format);
    return width * sqrtl(rounded) + expected->underflow;
}

static bool may_overflow(const abft_expectation *expected) {
    return expected->peak + expected->bound >=
           (expected->format == ABFT_BINARY64 ? DBL_MAX : FLT_MAX);
}

abft_verdict abft_judge(const abft_profile *profile, const abft_expectation *expectation,
                        const abft_sum *observed) {
    if (expectation->nonfinite || (observed->nonfinite && may_overflow(expectation))) {
        return (abft_verdict){ABFT_UNKNOWN, INFINITY, INFINITY};
    }
    abft_verdict verdict = {ABFT_VIOLATED, INFINITY,
                            threshold_of(profile, expectation, observed->squares) +
                                profile->tolerance};
    if (!observed->nonfinite) {
        verdict.residual =
            fabsl((observed->high - expectation->high) + (observed->low - expectation->low));
        verdict.finding = verdict.residual <= verdict.threshold           ? ABFT_PASS
                          : verdict.residual <= expectation->widest_bound ? ABFT_SUSPECT
                                                                          : ABFT_VIOLATED;
    }
    // Directed rounding can end an overflow at the largest finite number.
    if (verdict.finding == ABFT_VIOLATED && may_overflow(expectation)) {
        return (abft_verdict){ABFT_UNKNOWN, INFINITY, INFINITY};
    }
    return verdict;
}

bool abft_screen_erred(const abft_expectation *expectation, abft_verdict verdict, double screened) {
    // Near the top of the range, a screen's sums overflow in good faith.
    return expectation->peak < DBL_MAX / 16 &&
           !(screened <= 4 * (verdict.residual + expectation->bound));
}

bool abft_is_plausible(const abft_expectation *element, double value) {
    static const abft_profile rigorous = {.threshold = ABFT_THRESHOLD_RIGOROUS, .value = 1};
    abft_sum sum = {0};
    add_value(&sum, value);
    return abft_judge(&rigorous, element, &sum).finding != ABFT_VIOLATED;
}
