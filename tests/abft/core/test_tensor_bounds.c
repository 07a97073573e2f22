// The guard's bounds, against the model that gives an H100's very bits.
#include "abft/lib/cuda/guard/bounds.h"
#include "base/base.h"
#include "tests/support/unit.h"

enum { MOST_ROWS = 24, MOST_K = 512, COLUMNS = 64 };
// Up to USUAL_KINDS, thresholds must be quiet and near. The others need only keep their elements.
typedef enum {
    NORMAL,
    POSITIVE,
    WIDE,
    SPARSE,
    AVERAGE,
    USUAL_KINDS,
    CANCELLING = USUAL_KINDS,
    SUBNORMAL,
    KINDS
} data_kind;

static lf_format stored(abft_cuda_format format) {
    return format == ABFT_CUDA_BFLOAT16   ? LF_BFLOAT16
           : format == ABFT_CUDA_BINARY16 ? LF_BINARY16
           : format == ABFT_CUDA_E4M3     ? LF_E4M3
           : format == ABFT_CUDA_E5M2     ? LF_E5M2
                                          : LF_BINARY32;
}

static double rounded(abft_cuda_format format, double value) {
    return lf_float_value(stored(format), lf_float_bits(stored(format), value));
}

// A row of A or a column of B, as values and as the operands of a tensor core.
typedef struct {
    double values[MOST_K];
    uint64_t words[MOST_K / 4];
} line;

static void draw(const abft_cuda_product *product, data_kind kind, bool is_a, lf_random *random,
                 line *drawn) {
    const lf_format format = stored(product->a.format);
    const double own = lf_random_unit(random);
    *drawn = (line){0};
    for (int64_t i = 0; i < product->k; i++) {
        double x = kind == AVERAGE && !is_a ? own + 0.1 : lf_random_normal(random);
        x = kind == POSITIVE || kind == AVERAGE || kind == CANCELLING ? fabs(x) : x;
        x *= kind == WIDE ? ldexp(1, (int)lf_random_below(random, 10) - 7) : 1;
        x *= kind == SPARSE && !is_a ? lf_random_unit(random) < 2 * own - 0.5 : 1;
        x *= kind == CANCELLING && is_a && 2 * i >= product->k ? -1 : 1;
        x *= kind == SUBNORMAL && is_a ? abft_least_normal(product->a.format) / 8 : 1;
        drawn->values[i] = rounded(product->a.format, x);
        if (format.bits < 32) {
            lf_put_element(format, drawn->words, (size_t)i, lf_float_bits(format, x));
        }
    }
}

static float to_tf32(double value) {
    return (float)lf_float_value(LF_BINARY32,
                                 (lf_float_bits(LF_BINARY32, value) + 0x1000) & ~0x1fffu);
}

// Terms `first` to `end`. TF32 is modelled by its factors alone, whose rounding outweighs the rest.
static double chain(abft_cuda_format input, const line *a, const line *b, int64_t first,
                    int64_t end) {
    const lf_format format = stored(input);
    if (format.bits == 32) {
        float sum = 0;
        for (int64_t i = first; i < end; i++) {
            sum = input == ABFT_CUDA_TF32 ? fmaf(to_tf32(a->values[i]), to_tf32(b->values[i]), sum)
                                          : fmaf((float)a->values[i], (float)b->values[i], sum);
        }
        return sum;
    }
    const lf_dot dot = {LF_H100_OPERAND_BITS / format.bits, format, LF_BINARY32};
    uint32_t sum = 0;
    for (int64_t i = first; i < end; i += dot.terms) {
        sum =
            lf_h100_dot(dot, &a->words[i * format.bits / 64], &b->words[i * format.bits / 64], sum);
    }
    return lf_float_value(LF_BINARY32, sum);
}

// With k in `splits` parts, whose running sum is kept in D's format.
static double on_h100(const abft_cuda_product *product, const line *a, const line *b, int splits) {
    double total = 0;
    for (int64_t part = product->k / splits, first = 0; first < product->k; first += part) {
        total =
            rounded(product->d.format, total + chain(product->a.format, a, b, first, first + part));
    }
    return total;
}

// Holds each element against its worst case on the way.
static abft_column try_column(const abft_cuda_product *product, data_kind kind, int splits,
                              const line *a, const line *b) {
    const abft_tensor_model model = abft_tensor_model_of(product);
    abft_column_sums column = {0};
    for (uint32_t row = 0; row < product->m; row++) {
        double weight = abft_row_weight(row);
        abft_element_sums sums = {0};
        for (int64_t i = 0; i < product->k; i++) {
            double term = weight * a[row].values[i] * b->values[i];
            abft_add_term(&model, &sums, a[row].values[i], b->values[i]);
            column.terms += term * term;
        }
        double found = on_h100(product, &a[row], b, splits);
        abft_element element = abft_element_of(&model, &sums, 1, 0, 0);
        assert_int_equal(abft_judge_element(element, found), ABFT_ELEMENT_PLAUSIBLE);
        if (kind != SUBNORMAL) {
            assert_int_equal(abft_judge_element(element, found + sums.magnitudes + 1),
                             ABFT_ELEMENT_WRONG);
            assert_int_equal(abft_judge_element(element, NAN), ABFT_ELEMENT_WRONG);
        }
        column.residual += weight * (found - sums.sum);
        column.products += weight * sums.sum;
        column.results += pow(weight * found, 2);
    }
    return abft_column_of(&model, column);
}

// Returns the worst residual over its threshold.
static double try_product(const abft_cuda_product *product, data_kind kind, int splits,
                          lf_random *random) {
    static line a[MOST_ROWS], b;
    const abft_tensor_model model = abft_tensor_model_of(product);
    abft_column columns[COLUMNS];
    abft_column_group group = {0};
    for (int64_t row = 0; row < product->m; row++) {
        draw(product, kind, true, random, &a[row]);
    }
    for (int64_t j = 0; j < product->n; j++) {
        draw(product, kind, false, random, &b);
        columns[j] = try_column(product, kind, splits, a, &b);
        abft_group_add(&group, columns[j], 1);
    }
    double closest = 0;
    for (int64_t j = 0; j < product->n; j++) {
        closest = fmax(closest, abft_column_share(&model, columns[j], &group));
    }
    return closest;
}

static void try_formats(abft_cuda_format input, abft_cuda_format output) {
    lf_random random = lf_random_stream(1, input, output);
    abft_cuda_product product = {
        .batch = 1, .a.format = input, .b.format = input, .d.format = output};
    for (data_kind kind = 0; kind < KINDS; kind++) {
        product.m = 8, product.n = 2, product.k = MOST_K;
        try_product(&product, kind, 16, &random);
        product.n = kind < USUAL_KINDS ? COLUMNS : 4;
        for (product.k = 128; product.k <= MOST_K; product.k *= 4) {
            product.m = product.k == MOST_K ? 8 : MOST_ROWS;
            double closest = try_product(&product, kind, 1, &random);
            // A tenth in a large product, whose worst column lies half as far again. Many of
            // e5m2's sums are exact.
            double least = input == ABFT_CUDA_E5M2 ? 0.02 : 0.1 / 1.5;
            if (kind < USUAL_KINDS && !(closest >= least && closest < 1)) {
                fail_msg("formats %d into %d, data %d, k = %d: a residual is %g thresholds", input,
                         output, kind, (int)product.k, closest);
            }
        }
    }
}

static void rounding_stays_within_both_bounds_and_near_the_threshold(void **state) {
    (void)state;
    for (abft_cuda_format input = ABFT_CUDA_BFLOAT16; input < ABFT_CUDA_FORMATS; input++) {
        bool wide = abft_cuda_format_size(input) == 4;
        for (abft_cuda_format output = wide ? ABFT_CUDA_BINARY32 : ABFT_CUDA_BFLOAT16;
             output <= ABFT_CUDA_BINARY32; output++) {
            try_formats(input, output);
        }
    }
}

// The threshold of the first of `count` columns, of which `loud` have a residual of 10 and the
// others `rest`.
static double threshold_among(int count, int loud, double rest) {
    const abft_column quiet = {rest, 1, 100, 0}, large = {10, 1, 100, 6};
    abft_column_group group = {0};
    abft_group_add(&group, large, loud);
    abft_group_add(&group, quiet, count - loud);
    return abft_column_threshold(large, &group);
}

static void a_few_errors_do_not_raise_their_threshold(void **state) {
    (void)state;
    assert_true(threshold_among(9, 1, 0.1) == 1);
    assert_true(threshold_among(256, 4, 0.1) == 1);
    assert_true(threshold_among(256, 5, 0.1) == 64);
    // With too few columns to learn from, nothing but the widest bound is safe.
    assert_true(threshold_among(8, 1, 0.1) == 100);
    assert_true(threshold_among(256, 1, 0) == 100);
}

static void an_overflow_is_not_taken_for_an_error(void **state) {
    (void)state;
    const abft_cuda_product product = {1,
                                       1,
                                       2,
                                       1,
                                       .a.format = ABFT_CUDA_BINARY16,
                                       .b.format = ABFT_CUDA_BINARY16,
                                       .d.format = ABFT_CUDA_BINARY16};
    const abft_tensor_model model = abft_tensor_model_of(&product);
    abft_element_sums sums = {0};
    abft_add_term(&model, &sums, 300, 300);
    abft_add_term(&model, &sums, 300, -300);
    assert_int_equal(abft_judge_element(abft_element_of(&model, &sums, 1, 0, 0), INFINITY),
                     ABFT_ELEMENT_UNKNOWN);
    abft_add_term(&model, &sums, NAN, 1);
    assert_int_equal(abft_judge_element(abft_element_of(&model, &sums, 1, 0, 0), 0),
                     ABFT_ELEMENT_UNKNOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_stays_within_both_bounds_and_near_the_threshold),
        cmocka_unit_test(a_few_errors_do_not_raise_their_threshold),
        cmocka_unit_test(an_overflow_is_not_taken_for_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
