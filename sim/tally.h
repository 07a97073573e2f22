// Counts that a fast engine gathers for one sweep. It counts only what is visible; the masked
// injections are the rest.
#ifndef SIM_TALLY_H
#define SIM_TALLY_H

#include "sim/unit.h"

typedef struct {
    const lf_sweep *sweep;
    size_t class_count, cycle_count; // cycle_count is the stride of `by_class`
    lf_counts *by_site, *by_class, *by_operand;
    uint32_t *latencies; // [operand set]: its L
} lf_tally;

// A partial tally, one thread's share, has no `by_operand` and no `latencies`.
bool lf_tally_open(lf_tally *tally, const lf_sweep *sweep, uint32_t timeout, bool partial,
                   lf_error *err);
void lf_tally_close(lf_tally *tally);

// Counts `lanes` injections at each of `repeats` start cycles from `cycle` on.
static inline void lf_tally_add(lf_tally *tally, uint32_t position, uint32_t cycle,
                                uint32_t repeats, lf_outcome outcome, uint64_t lanes) {
    tally->by_site[position][outcome] += lanes * repeats;
    size_t row = tally->sweep->classes ? tally->sweep->classes[position] : 0;
    for (uint32_t i = 0; i < repeats; i++)
        tally->by_class[row * tally->cycle_count + cycle + i][outcome] += lanes;
}

// Fails if one of operand sets first .. end - 1 has LF_NONE as its latency.
bool lf_tally_check_latencies(const lf_tally *tally, const lf_operation *operation, size_t first,
                              size_t end, lf_error *err);

// `total` has its latencies by now.
void lf_tally_merge(lf_tally *total, const lf_tally *part);

// Adds everything to the sweep's own counts.
bool lf_tally_deliver(const lf_tally *tally, lf_error *err);

#endif
