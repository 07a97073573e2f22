// Rows on their way from any thread of any rank to the database: a word that gives their kind, and
// then the records.
#ifndef CHARACTERIZE_STORE_RECORDS_H
#define CHARACTERIZE_STORE_RECORDS_H

#include "characterize/campaign/tally.h"
#include "characterize/jobs/work.h"

#include <endian.h>
#include <string.h>

// A result is lf_words(result_bits) words.
typedef enum {
    LF_RECORD_BLOCK,    // strike, first operand, lane mask; for value errors, each lane's result
    LF_RECORD_SAMPLE,   // priority, operand, strike, result; in the order of these
    LF_RECORD_OPERANDS, // operand, the operand set, golden
    LF_RECORD_SPAN,     // of pulses: site, cycle, operand, first time, times, outcome, result
    LF_RECORD_KIND_COUNT
} lf_record_kind;

enum { LF_SAMPLE_NUMBERS = 3, LF_SPAN_NUMBERS = 6 }; // before the result

// The order of a sample's records.
static inline bool lf_sample_precedes(const uint64_t *first, const uint64_t *second) {
    return first[0] != second[0]   ? first[0] < second[0]
           : first[1] != second[1] ? first[1] < second[1]
                                   : first[2] < second[2];
}

// Writes a result as it is stored, high byte first, and returns its size. Needs 8 bytes more room.
static inline size_t lf_put_result(char *to, const uint64_t *words, uint32_t bits) {
    size_t bytes = (bits + 7) / 8, size = 0;
    for (size_t i = lf_words(bits); i-- > 0;) {
        size_t used = LF_MIN(bytes - 8 * i, 8);
        uint64_t high_first = htobe64(words[i] << (64 - 8 * used));
        memcpy(to + size, &high_first, sizeof high_first);
        size += used;
    }
    return size;
}

// Blocks vary in length, so their buffers count single words.
size_t lf_record_words(lf_record_kind kind, const lf_operation *operation);

static inline uint64_t lf_block_key(uint32_t site, uint32_t cycle, lf_outcome outcome) {
    return ((uint64_t)site << LF_CYCLE_BITS | cycle) << 2 | outcome;
}

static inline size_t lf_block_words(uint64_t strike, uint64_t lanes, size_t result_words) {
    bool has_results = strike % LF_OUTCOME_COUNT == LF_VALUE;
    return 3 + (has_results ? (size_t)__builtin_popcountll(lanes) * result_words : 0);
}

typedef struct {
    uint64_t *words; // the kind, then the records
    size_t stride, count, capacity;
} lf_records;

// With room for `capacity` records, or for a cache's worth if that is 0. Free `words`.
bool lf_records_create(lf_records *records, lf_record_kind kind, const lf_operation *operation,
                       size_t capacity, lf_error *err);

static inline uint64_t *lf_record(const lf_records *records, size_t index) {
    return records->words + 1 + index * records->stride;
}

// Sends them off and empties the buffer.
bool lf_records_emit(lf_records *records, lf_work *work, lf_error *err);

#endif
