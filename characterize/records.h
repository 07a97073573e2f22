// Rows on their way from any thread of any rank to the database: a word that gives their kind, and
// then records of one length.
#ifndef CHARACTERIZE_RECORDS_H
#define CHARACTERIZE_RECORDS_H

#include "characterize/tally.h"

// A result field is lf_words(result_bits) words: golden XOR result if that is one, else the result.
typedef enum {
    LF_RECORD_INJECTION, // operand, strike, result field
    LF_RECORD_SAMPLE,    // priority, operand, strike, result field; in order of priority
    LF_RECORD_OPERANDS,  // operand, the operand set, golden
    LF_RECORD_KIND_COUNT
} lf_record_kind;

size_t lf_record_words(lf_record_kind kind, const lf_operation *operation);

static inline uint64_t lf_strike(uint32_t site, uint32_t cycle, lf_outcome outcome) {
    return ((uint64_t)site << LF_CYCLE_BITS | cycle) << 2 | outcome;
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
