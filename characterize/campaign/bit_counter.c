#include "characterize/campaign/bit_counter.h"

#include "base/base.h"

#include <string.h>

typedef uint64_t ways __attribute__((vector_size(8 * LF_COUNTER_WAYS), may_alias, aligned(8)));

enum { ROWS = 64 / LF_COUNTER_WAYS };

static void empty_planes(lf_bit_counter *counter) {
    for (unsigned digit = 0; digit < LF_COUNTER_PLANES; digit++)
        for (unsigned way = 0; way < LF_COUNTER_WAYS; way++)
            for (uint64_t rest = counter->planes[digit][way]; rest; rest &= rest - 1)
                counter->totals[__builtin_ctzll(rest)] += UINT64_C(1) << digit;
    memset(counter->planes, 0, sizeof counter->planes);
    counter->most = 0;
}

// Adds the rows to a plane, two at a time, and leaves half as many rows of carries.
static inline __attribute__((always_inline)) void add_pairs(ways *plane, ways *rows, size_t pairs) {
#pragma GCC unroll 4
    for (size_t i = 0; i < pairs; i++) {
        ways first = rows[2 * i], second = rows[2 * i + 1], half = *plane ^ first;
        rows[i] = (half & second) | (~half & first);
        *plane = half ^ second;
    }
}

LF_CLONED_FOR("avx512f", "avx2")
static void add_words(lf_bit_counter *counter, const uint64_t *words, const uint8_t *weights) {
    uint64_t wide[64], any = 0;
#pragma omp simd reduction(| : any)
    for (size_t i = 0; i < 64; i++)
        any |= wide[i] = weights[i];
    if (counter->most + ROWS * any >= 1 << LF_COUNTER_PLANES)
        empty_planes(counter);
    counter->most += ROWS * any;
    ways *planes = (ways *)counter->planes;
    for (unsigned digit = 0; any >> digit; digit++) {
        ways rows[ROWS];
#pragma GCC unroll 8
        for (size_t i = 0; i < ROWS; i++)
            rows[i] = ((const ways *)words)[i] & -(((const ways *)wide)[i] >> digit & 1);
        add_pairs(&planes[digit], rows, ROWS / 2);
        add_pairs(&planes[digit + 1], rows, ROWS / 4);
        add_pairs(&planes[digit + 2], rows, ROWS / 8);
        for (unsigned higher = digit + 3; higher < LF_COUNTER_PLANES; higher++) {
            planes[higher] ^= rows[0];
            rows[0] &= ~planes[higher];
        }
    }
}

void lf_bit_counter_add(lf_bit_counter *counter, const uint64_t words[64],
                        const uint8_t weights[64]) {
    add_words(counter, words, weights);
}

void lf_bit_counter_drain(lf_bit_counter *counter, size_t bits, uint64_t *counts) {
    empty_planes(counter);
    for (size_t bit = 0; bit < bits; bit++)
        counts[bit] += counter->totals[bit];
    memset(counter->totals, 0, sizeof counter->totals);
}
