// Operations on values of `n` vectors. The including file sets VECTOR_BYTES.
#ifndef SIM_VECTOR_SIMD_H
#define SIM_VECTOR_SIMD_H

#include "base/base.h"
#include "sim/vector/state.h"

#include <string.h>

#if VECTOR_BYTES > 16
#include <immintrin.h>
#endif

typedef uint64_t vec __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint32_t vec32 __attribute__((vector_size(VECTOR_BYTES)));

typedef int32_t signed_vec __attribute__((vector_size(VECTOR_BYTES)));

enum { VECTOR_WORDS = VECTOR_BYTES / 8, LINE_VECTORS = LINE_WORDS / VECTOR_WORDS };

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE bool is_set(vec lanes) {
#if VECTOR_BYTES == 64
    return _mm512_test_epi64_mask((__m512i)lanes, (__m512i)lanes) != 0;
#elif VECTOR_BYTES == 32
    return !_mm256_testz_si256((__m256i)lanes, (__m256i)lanes);
#else
    return (lanes[0] | lanes[1]) != 0;
#endif
}

// Every lane set, or none.
ALWAYS_INLINE vec spread(bool bit) {
    return (vec){0} - (uint64_t)bit;
}

ALWAYS_INLINE vec *at_slot(uint64_t *arena, uint32_t slot) {
    return (vec *)(arena + (size_t)slot * LINE_WORDS);
}

ALWAYS_INLINE vec *of_mask(lane_mask *mask) {
    return (vec *)mask->words;
}

// A thread goes through a list by itself.
enum { FIRST_ITEM = 0, ITEM_STEP = 1 };

ALWAYS_INLINE bool any_item(bool own) {
    return own;
}

ALWAYS_INLINE void stay_in_step(void) {
}

#define METHOD static inline
#include "sim/method/values.h"

ALWAYS_INLINE uint64_t count_lanes(const vec *lanes, size_t n) {
    const uint64_t *words = (const uint64_t *)lanes;
    uint64_t count = 0;
    for (size_t i = 0; i < n; i++)
#pragma GCC unroll 8
        for (size_t word = 0; word < VECTOR_WORDS; word++)
            count += (uint64_t)__builtin_popcountll(words[i * VECTOR_WORDS + word]);
    return count;
}

// Transposes VECTOR_WORDS matrices of 64 x 64 bits side by side.
static void transpose(vec rows[64]) {
    uint64_t keep = UINT32_MAX;
    for (unsigned step = 32; step > 0; step /= 2, keep ^= keep << step) {
        for (unsigned row = 0; row < 64; row = (row + step + 1) & ~step) {
            vec swapped = (rows[row] >> step ^ rows[row + step]) & keep;
            rows[row] ^= swapped << step;
            rows[row + step] ^= swapped;
        }
    }
}

// From one vector of each of 64 planes to a word for each lane, `stride` words apart.
static void rows_to_words(vec rows[64], size_t stride, uint64_t *words) {
    transpose(rows);
    for (size_t part = 0; part < VECTOR_WORDS; part++)
#pragma GCC unroll 8
        for (size_t row = 0; row < 64; row++)
            words[(part * 64 + row) * stride] = rows[row][part];
}

// From those of 64 planes that `present` names, `n` vectors each, to a word for each lane, `stride`
// words apart.
static void planes_to_words(const vec *planes, uint64_t present, size_t n, size_t stride,
                            uint64_t *words) {
    for (size_t i = 0; i < n; i++) {
        vec rows[64];
        for (size_t row = 0; row < 64; row++)
            rows[row] = present >> row & 1 ? planes[row * n + i] : (vec){0};
        rows_to_words(rows, stride, words + i * VECTOR_WORDS * 64 * stride);
    }
}

// From `bits` planes to lf_words(bits) words for each lane.
static void planes_to_lanes(const vec *planes, size_t bits, size_t n, uint64_t *lanes) {
    for (size_t word = 0; word < lf_words(bits); word++)
        planes_to_words(planes + word * 64 * n, UINT64_MAX >> (64 - LF_MIN(bits - 64 * word, 64)),
                        n, lf_words(bits), lanes + word);
}

// From operand sets to 64 planes for each of their used words. The sets repeat every `period`
// lanes, a power of two. Spare lanes get the first set, so what all sets agree on is the same in
// every lane.
static void operands_to_planes(const lf_program *program, const uint64_t *sets, size_t count,
                               size_t period, size_t n, vec *planes) {
    size_t words = program->operand_words;
    for (size_t i = 0; i < n; i++) {
        const uint64_t *set_of[VECTOR_WORDS][64];
        for (size_t part = 0; part < VECTOR_WORDS; part++) {
            for (size_t row = 0; row < 64; row++) {
                size_t set = ((i * VECTOR_WORDS + part) * 64 + row) & (period - 1);
                set_of[part][row] = sets + (set < count ? set : 0) * words;
                __builtin_prefetch(set_of[part][row]);
            }
        }
        for (size_t word = 0; word < program->used_words; word++) {
            vec rows[64];
            for (size_t part = 0; part < VECTOR_WORDS; part++)
                for (size_t row = 0; row < 64; row++)
                    rows[row][part] = set_of[part][row][word];
            transpose(rows);
            for (size_t row = 0; row < 64; row++)
                planes[(word * 64 + row) * n + i] = rows[row];
        }
    }
}

#endif
