// A uniform sample of the value errors that does not depend on the order in which they come: each
// has a priority, a hash of the seed, operand set, site and cycle, and the smallest are kept.
//
// The leading bits of 64 neighbouring operand sets' priorities are the bits of a few shared hash
// words, so that most errors are turned away 64 at a time. Stored samples rely on this hash.
#ifndef CHARACTERIZE_CAMPAIGN_SAMPLER_H
#define CHARACTERIZE_CAMPAIGN_SAMPLER_H

#include "characterize/store/records.h"

#include <pthread.h>
#include <stdatomic.h>

enum { LF_SHARED_PRIORITY_BITS = 12, LF_PRIORITY_BITS = 63, LF_TIME_BITS = 20 };
_Static_assert(LF_MOST_PICOSECONDS <= 1 << LF_TIME_BITS, "a strike time must fit in its field");

// 100,000, or fewer where results are thousands of bits wide.
size_t lf_sample_size(uint32_t result_bits);

// SplitMix64's finalizer.
static inline uint64_t lf_mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static inline uint64_t lf_hash_word(uint64_t key, uint64_t index) {
    return lf_mix(key + (index + 1) * 0x9e3779b97f4a7c15);
}

// The `key` of operand sets 64 * block and up is the seed hashed with 0, the strike and the block
// in turn. Returns those of the lanes whose leading bits are not above the limit's, and unless
// there are none, fills `shared`.
static inline uint64_t lf_priority_candidates(uint64_t key, uint64_t lanes, uint64_t limit,
                                              uint64_t shared[LF_SHARED_PRIORITY_BITS]) {
    // Stopping as soon as no lane is left would cost more in wrong guesses than it saves.
    enum { AT_ONCE = 6 };
    uint64_t below = 0;
#pragma GCC unroll 12
    for (unsigned i = 0; i < LF_SHARED_PRIORITY_BITS; i++) {
        if (i == AT_ONCE && !(below | lanes))
            break;
        uint64_t ones = shared[i] = lf_hash_word(key, i),
                 wanted = -(limit >> (LF_PRIORITY_BITS - 1 - i) & 1);
        below |= lanes & wanted & ~ones;
        lanes &= ~(ones ^ wanted);
    }
    return below | lanes;
}

static inline uint64_t lf_priority(uint64_t key, const uint64_t shared[LF_SHARED_PRIORITY_BITS],
                                   unsigned lane) {
    uint64_t leading = 0, bit = UINT64_C(1) << lane;
#pragma GCC unroll 12
    for (unsigned i = 0; i < LF_SHARED_PRIORITY_BITS; i++)
        leading = 2 * leading + ((shared[i] & bit) != 0);
    unsigned rest = LF_PRIORITY_BITS - LF_SHARED_PRIORITY_BITS;
    return leading << rest | lf_hash_word(key, LF_SHARED_PRIORITY_BITS + lane) >> (64 - rest);
}

// The candidates of all threads.
typedef struct {
    lf_records pool;
    size_t size;
    uint32_t *bands; // counts all that were ever taken, by their rough priority
    unsigned last_band;
    size_t taken;              // up to that band
    uint32_t *buckets, *order; // room for sorting
    uint64_t *spare;           // one record
    _Atomic uint64_t limit;    // no error of a higher priority can end up in the sample
    pthread_mutex_t lock;
} lf_sampler;

// Start from {0}, and free it whether or not this succeeds.
bool lf_sampler_create(lf_sampler *sampler, const lf_operation *operation, lf_error *err);
void lf_sampler_free(lf_sampler *sampler);

// Takes a thread's candidates out of its buffer.
void lf_sampler_take(lf_sampler *sampler, lf_records *candidates);

// Leaves only the best in the pool, in order of priority.
void lf_sampler_trim(lf_sampler *sampler);

#endif
