#include "characterize/campaign/sampler.h"

#include "base/base.h"

#include <string.h>

enum { USUAL_SIZE = 100000, MOST_WORDS = 8 << 20 };
// A priority's band is its first 1 and the bits after it, as in a floating-point number.
enum { BAND_BITS = 6, BANDS = 64 << BAND_BITS };
// Priorities are spread evenly, so their leading bits nearly sort them.
enum { SORT_BITS = 16 };

size_t lf_sample_size(uint32_t result_bits) {
    return LF_MIN(USUAL_SIZE, MOST_WORDS / (LF_SAMPLE_NUMBERS + lf_words(result_bits)));
}

bool lf_sampler_create(lf_sampler *sampler, const lf_operation *operation, lf_error *err) {
    sampler->size = lf_sample_size(operation->result_bits);
    sampler->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sampler->last_band = BANDS - 1;
    atomic_init(&sampler->limit, INT64_MAX);
    return lf_records_create(&sampler->pool, LF_RECORD_SAMPLE, operation,
                             sampler->size + sampler->size / 2, err) &&
           LF_NEW(sampler->buckets, (1 << SORT_BITS) + 1, err) &&
           LF_NEW(sampler->bands, BANDS, err) &&
           LF_NEW(sampler->order, sampler->pool.capacity, err) &&
           LF_NEW(sampler->spare, sampler->pool.stride, err);
}

void lf_sampler_free(lf_sampler *sampler) {
    free(sampler->pool.words);
    free(sampler->bands);
    free(sampler->buckets);
    free(sampler->order);
    free(sampler->spare);
}

static inline void copy_record(const lf_records *pool, uint64_t *to, const uint64_t *from) {
    enum { USUAL_STRIDE = 4 };
    uint64_t usual[USUAL_STRIDE];
    if (pool->stride == USUAL_STRIDE) {
        memcpy(usual, from, sizeof usual);
        memcpy(to, usual, sizeof usual);
    } else if (to != from) {
        memcpy(to, from, pool->stride * sizeof *to);
    }
}

static unsigned band_of(uint64_t priority) {
    unsigned shift = 63 - BAND_BITS - (unsigned)__builtin_clzll(priority | 1 << BAND_BITS);
    return (shift << BAND_BITS) + (unsigned)(priority >> shift);
}

static uint64_t last_of_band(unsigned band) {
    unsigned shift = LF_MAX(band >> BAND_BITS, 1) - 1;
    return ((uint64_t)(band - (shift << BAND_BITS) + 1) << shift) - 1;
}

// Gives up the bands that the lower ones have pushed out of the sample.
static void lower_limit(lf_sampler *sampler) {
    if (sampler->taken < sampler->size)
        return;
    while (sampler->taken - sampler->bands[sampler->last_band] >= sampler->size)
        sampler->taken -= sampler->bands[sampler->last_band--];
    sampler->limit = LF_MIN(sampler->limit, last_of_band(sampler->last_band));
}

static void drop_past_limit(lf_sampler *sampler) {
    lf_records *pool = &sampler->pool;
    const lf_records from = *pool;
    uint64_t limit = sampler->limit;
    size_t kept = 0;
    for (size_t i = 0; i < from.count; i++) {
        bool stays = *lf_record(&from, i) <= limit;
        copy_record(&from, lf_record(&from, kept), lf_record(&from, i));
        kept += stays;
    }
    pool->count = kept;
}

// Leaves in buckets[b] the number of records in the buckets before b. Returns the shift that gives
// a priority's bucket.
static unsigned count_buckets(lf_sampler *sampler) {
    const lf_records *pool = &sampler->pool;
    uint32_t *buckets = sampler->buckets;
    unsigned shift = 64 - (unsigned)__builtin_clzll(sampler->limit >> SORT_BITS | 1);
    memset(buckets, 0, ((1 << SORT_BITS) + 1) * sizeof *buckets);
    for (size_t i = 0; i < pool->count; i++)
        buckets[(*lf_record(pool, i) >> shift) + 1]++;
    for (size_t i = 0; i < 1 << SORT_BITS; i++)
        buckets[i + 1] += buckets[i];
    return shift;
}

static void sort_pool(lf_sampler *sampler) {
    const lf_records *pool = &sampler->pool;
    uint32_t *order = sampler->order;
    unsigned shift = count_buckets(sampler);
    for (uint32_t i = 0; i < pool->count; i++)
        order[i] = sampler->buckets[*lf_record(pool, i) >> shift]++;
    for (uint32_t i = 0; i < pool->count; i++) {
        for (uint32_t to = order[i]; to != i; to = order[i]) {
            copy_record(pool, sampler->spare, lf_record(pool, to));
            copy_record(pool, lf_record(pool, to), lf_record(pool, i));
            copy_record(pool, lf_record(pool, i), sampler->spare);
            order[i] = order[to];
            order[to] = to;
        }
    }
    for (size_t i = 1; i < pool->count; i++) {
        for (size_t j = i; j > 0 && lf_sample_precedes(lf_record(pool, j), lf_record(pool, j - 1));
             j--) {
            copy_record(pool, sampler->spare, lf_record(pool, j));
            copy_record(pool, lf_record(pool, j), lf_record(pool, j - 1));
            copy_record(pool, lf_record(pool, j - 1), sampler->spare);
        }
    }
}

// Any that tie with the last stay too; the database cuts the sample to its exact size.
void lf_sampler_trim(lf_sampler *sampler) {
    lf_records *pool = &sampler->pool;
    drop_past_limit(sampler);
    sort_pool(sampler);
    if (pool->count <= sampler->size)
        return;
    uint64_t limit = *lf_record(pool, sampler->size - 1);
    while (*lf_record(pool, pool->count - 1) > limit)
        pool->count--;
    sampler->limit = LF_MIN(sampler->limit, limit);
}

void lf_sampler_take(lf_sampler *sampler, lf_records *candidates) {
    lf_records *pool = &sampler->pool;
    pthread_mutex_lock(&sampler->lock);
    if (pool->count + candidates->count > pool->capacity)
        drop_past_limit(sampler);
    for (size_t i = 0; i < candidates->count; i++) {
        if (pool->count == pool->capacity)
            lf_sampler_trim(sampler);
        const uint64_t *record = lf_record(candidates, i);
        if (*record > atomic_load_explicit(&sampler->limit, memory_order_relaxed))
            continue;
        copy_record(pool, lf_record(pool, pool->count++), record);
        sampler->bands[band_of(*record)]++;
        sampler->taken++;
    }
    lower_limit(sampler);
    pthread_mutex_unlock(&sampler->lock);
    candidates->count = 0;
}
