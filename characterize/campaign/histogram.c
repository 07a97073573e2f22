#include "characterize/campaign/histogram.h"

#include "base/base.h"
#include "characterize/campaign/bit_counter.h"

#include <math.h>
#include <string.h>

enum { SAME_SIGN, SIGN_FLIP, BECAME_INFINITE, BECAME_NAN, GOLDEN_NOT_FINITE, CLASS_COUNT };

// Where each histogram starts. `flipped` follows `bit`, and each has a counter for every bit.
enum {
    RELATIVE_REACH = 64,
    ULP = CLASS_COUNT,
    RELATIVE = ULP + 64,
    BIT = RELATIVE + 2 * RELATIVE_REACH + 1,
};

// From this many errors on, all 64 lanes are worked on at once.
enum { LEAST_DENSE_LANES = 8, NO_FRACTION_BIN = 104 };

struct lf_histogram {
    uint32_t result_bits;
    bool is_float;
    unsigned widening;                     // the shift that puts a float's fields in a double's
    uint64_t sign, infinity, least_normal; // as bits
    double scale;                          // makes up for the exponent's other bias
    // The errors of dense lanes: the bits that they flip; and their number by how many bits that is
    // and, if these are in a normal number's fraction, by twice the ulp bin plus whether the
    // error's leading digits are less than the number's. Neighbouring lanes often share a counter,
    // so odd and even ones are apart.
    lf_bit_counter bits;
    uint64_t shapes[65][NO_FRACTION_BIN + 1][2];
    uint64_t counters[];
};

size_t lf_histogram_size(uint32_t result_bits) {
    return BIT + 2 * (size_t)result_bits;
}

lf_bin lf_histogram_bin(uint32_t result_bits, size_t index) {
    static const char *const classes[] = {"same_sign", "sign_flip", "infinity", "nan",
                                          "golden_not_finite"};
    int64_t at = (int64_t)index, flipped = BIT + (int64_t)result_bits;
    if (at < ULP)
        return (lf_bin){classes[index], 0};
    if (at < RELATIVE)
        return (lf_bin){"ulp", at - ULP};
    if (at < BIT)
        return (lf_bin){"relative", at - RELATIVE - RELATIVE_REACH};
    return at < flipped ? (lf_bin){"bit", at - BIT} : (lf_bin){"flipped", at - flipped + 1};
}

uint64_t lf_histogram_errors(uint32_t result_bits, const uint64_t *counters) {
    uint64_t errors = 0;
    for (size_t i = 0; i < result_bits; i++)
        errors += counters[BIT + result_bits + i];
    return errors;
}

lf_histogram *lf_histogram_new(lf_format format, uint32_t result_bits, lf_error *err) {
    lf_histogram *histogram = lf_calloc_aligned(
        1, sizeof *histogram + lf_histogram_size(result_bits) * sizeof(uint64_t), err);
    if (!histogram)
        return NULL;
    histogram->result_bits = result_bits;
    histogram->is_float = lf_format_is_float(format) && format.bits == result_bits;
    if (histogram->is_float) {
        int bias = (1 << (format.exponent_bits - 1)) - 1;
        histogram->widening = 52 - lf_fraction_bits(format);
        histogram->sign = UINT64_C(1) << (format.bits - 1);
        histogram->least_normal = UINT64_C(1) << lf_fraction_bits(format);
        histogram->infinity = histogram->sign - histogram->least_normal;
        histogram->scale = ldexp(1, 1023 - bias);
    }
    return histogram;
}

static double magnitude(const lf_histogram *histogram, uint64_t bits) {
    double value = 0;
    bits <<= histogram->widening;
    memcpy(&value, &bits, sizeof value);
    return value * histogram->scale;
}

// From +0 to -0 the ratio is a NaN, and the error none.
static size_t relative_bin(double ratio) {
    uint64_t bits = 0;
    memcpy(&bits, &ratio, sizeof bits);
    int exponent = isnan(ratio) ? -RELATIVE_REACH : (int)(bits >> 52) - 1023;
    return (size_t)(LF_MIN(LF_MAX(exponent, -RELATIVE_REACH), RELATIVE_REACH) + RELATIVE_REACH);
}

static void add_size(lf_histogram *histogram, uint64_t golden, uint64_t error, uint64_t weight) {
    uint64_t *counters = histogram->counters;
    uint64_t was = golden & ~histogram->sign, is = (golden ^ error) & ~histogram->sign;
    if (was >= histogram->infinity || is >= histogram->infinity) {
        counters[was >= histogram->infinity  ? GOLDEN_NOT_FINITE
                 : is == histogram->infinity ? BECAME_INFINITE
                                             : BECAME_NAN] += weight;
        return;
    }
    double right = magnitude(histogram, was), wrong = magnitude(histogram, is);
    bool crossed = (error & histogram->sign) != 0;
    uint64_t steps = crossed ? was + is + 1 : LF_MAX(was, is) - LF_MIN(was, is);
    // Two huge magnitudes would overflow if they were added first.
    double ratio = crossed ? 1 + wrong / right : fabs(wrong - right) / right;
    counters[crossed ? SIGN_FLIP : SAME_SIGN] += weight;
    counters[ULP + 63 - __builtin_clzll(steps)] += weight;
    counters[RELATIVE + relative_bin(ratio)] += weight;
}

// The builtin would be a call, as the baseline has no such instruction, nor have its vectors.
static inline uint64_t count_ones(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    word = (word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f;
    word += word >> 8;
    word += word >> 16;
    return (word + (word >> 32)) & 127;
}

static void add_lane(lf_histogram *histogram, const lf_group *group, size_t lane, uint64_t weight) {
    const uint64_t *error = group->error + lane * group->error_words;
    uint64_t *bits = histogram->counters + BIT;
    size_t flipped = 0;
    for (size_t i = 0; i < group->error_words; i++)
        for (uint64_t rest = error[i]; rest; rest &= rest - 1, flipped++)
            bits[64 * (size_t)group->error_places[i] + (size_t)__builtin_ctzll(rest)] += weight;
    bits[histogram->result_bits + flipped - 1] += weight;
    if (histogram->is_float)
        add_size(histogram, group->golden[lane], *error, weight);
}

// The bits of the binary64 number that equals an integer below 2^52.
static inline uint64_t as_binary64(uint64_t integer) {
    union {
        uint64_t bits;
        double value;
    } number = {integer | UINT64_C(0x433) << 52};
    number.value -= 0x1p52;
    return number.bits;
}

// Finds each lane's place in `shapes`. Returns the lanes whose errors have no bin there.
LF_CLONED_FOR("avx512f", "avx2")
static uint64_t find_shapes(const lf_histogram *histogram, const uint64_t *restrict golden,
                            const uint64_t *restrict errors, uint64_t *restrict places) {
    const uint64_t least_normal = histogram->least_normal, infinity = histogram->infinity;
    const uint64_t fraction = histogram->is_float ? least_normal - 1 : 0,
                   widening = histogram->widening;
    uint64_t others = 0;
#pragma omp simd reduction(| : others)
    for (uint64_t lane = 0; lane < 64; lane++) {
        uint64_t error = errors[lane], was = golden[lane] & fraction, is = (was ^ error) & fraction;
        uint64_t exponent = golden[lane] & infinity;
        uint64_t is_other = (uint64_t)((error & ~fraction) != 0) | (is == was) | (exponent == 0) |
                            (exponent == infinity);
        uint64_t steps = as_binary64((int64_t)is < (int64_t)was ? was - is : is - was);
        uint64_t bin =
            2 * ((steps >> 52) - 1023) + (((steps << 12 >> 12) - (was << widening)) >> 63);
        places[lane] =
            2 * (count_ones(error) * (NO_FRACTION_BIN + 1) + (is_other ? NO_FRACTION_BIN : bin)) +
            lane % 2;
        others |= is_other << lane;
    }
    return others;
}

static void add_dense(lf_histogram *histogram, const uint64_t *golden, const uint64_t *errors,
                      uint64_t lanes, const uint8_t weights[64]) {
    uint64_t places[64], *shapes = histogram->shapes[0][0];
    uint64_t others = find_shapes(histogram, golden, errors, places) & lanes;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < 64; lane++)
        shapes[places[lane]] += weights[lane];
    lf_bit_counter_add(&histogram->bits, errors, weights);
    for (; histogram->is_float && others; others &= others - 1) {
        int lane = __builtin_ctzll(others);
        add_size(histogram, golden[lane], errors[lane], weights[lane]);
    }
}

void lf_histogram_add(lf_histogram *histogram, const lf_group *group, size_t word) {
    uint8_t weights[64];
    size_t first = 64 * word;
    uint64_t lanes = lf_group_weights(group, word, weights);
    if (histogram->result_bits <= 64 && first + 64 <= group->lanes &&
        count_ones(lanes) >= LEAST_DENSE_LANES) {
        add_dense(histogram, group->golden + first, group->error + first, lanes, weights);
        return;
    }
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctzll(lanes);
        add_lane(histogram, group, first + lane,
                 group->span.times ? group->span.times : weights[lane]);
    }
}

static void drain_dense(lf_histogram *histogram) {
    uint64_t *counters = histogram->counters;
    size_t bits = LF_MIN(histogram->result_bits, 64), fraction_bits = 52 - histogram->widening;
    lf_bit_counter_drain(&histogram->bits, bits, counters + BIT);
    for (size_t flipped = 1; flipped <= bits; flipped++) {
        for (size_t bin = 0; bin <= NO_FRACTION_BIN; bin++) {
            uint64_t *pair = histogram->shapes[flipped][bin], count = pair[0] + pair[1];
            if (count == 0)
                continue;
            pair[0] = pair[1] = 0;
            counters[BIT + histogram->result_bits + flipped - 1] += count;
            if (bin == NO_FRACTION_BIN)
                continue;
            counters[SAME_SIGN] += count;
            counters[ULP + bin / 2] += count;
            counters[RELATIVE + RELATIVE_REACH + bin / 2 - fraction_bits - bin % 2] += count;
        }
    }
}

void lf_histogram_drain(lf_histogram *histogram, uint64_t *counters) {
    drain_dense(histogram);
    for (size_t i = 0; i < lf_histogram_size(histogram->result_bits); i++) {
        counters[i] += histogram->counters[i];
        histogram->counters[i] = 0;
    }
}
