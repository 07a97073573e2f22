// Counts how often each of the 64 bits is set in many words, which have weights.
#ifndef CHARACTERIZE_CAMPAIGN_BIT_COUNTER_H
#define CHARACTERIZE_CAMPAIGN_BIT_COUNTER_H

#include <stddef.h>
#include <stdint.h>

enum { LF_COUNTER_WAYS = 8, LF_COUNTER_PLANES = 16 };

// Start from zeros.
typedef struct {
    // [binary digit][way]: 64 counts.
    _Alignas(64) uint64_t planes[LF_COUNTER_PLANES][LF_COUNTER_WAYS];
    uint64_t most; // no count in the planes is higher
    uint64_t totals[64];
} lf_bit_counter;

void lf_bit_counter_add(lf_bit_counter *counter, const uint64_t words[64],
                        const uint8_t weights[64]);

// Adds the counts of the lowest `bits` bits to `counts`, and starts anew.
void lf_bit_counter_drain(lf_bit_counter *counter, size_t bits, uint64_t *counts);

#endif
