// Counts that a fast engine gathers for one sweep. It counts only what is visible; the masked
// injections are the rest.
#ifndef SIM_SCHEDULE_COUNTERS_H
#define SIM_SCHEDULE_COUNTERS_H

#include "sim/compile/inline.h"
#include "sim/work.h"

typedef struct {
    const lf_sweep *sweep;
    size_t class_count, cycle_count; // cycle_count is the stride of `by_class`
    lf_counts *by_site, *by_class;
    uint32_t *latencies; // [operand set]: its L
    uint32_t longest;    // of those that have been checked
} lf_counters;

// One thread's partial counters have no `latencies`.
bool lf_counters_open(lf_counters *totals, const lf_sweep *sweep, uint32_t timeout, bool partial,
                      lf_error *err);
void lf_counters_close(lf_counters *totals);

// Counts `lanes` injections at each of `repeats` start cycles from `cycle` on.
static inline void lf_counters_add(lf_counters *totals, uint32_t position, uint32_t cycle,
                                   uint32_t repeats, lf_outcome outcome, uint64_t lanes) {
    totals->by_site[position][outcome] += lanes * repeats;
    size_t row = totals->sweep->classes ? totals->sweep->classes[position] : 0;
    for (uint32_t i = 0; i < repeats; i++)
        totals->by_class[row * totals->cycle_count + cycle + i][outcome] += lanes;
}

// Counts by operand set are kept in rows: state, hang, then the value errors of each part.
enum { LF_STATE_ROW, LF_HANG_ROW, LF_FIRST_VALUE_ROW };

static inline uint32_t lf_lane_rows(const lf_sweep *sweep) {
    return LF_FIRST_VALUE_ROW + (sweep->value_by_part ? sweep->part_count : 1);
}

LF_INLINE uint32_t lf_lane_row(const lf_sweep *sweep, uint32_t position, int outcome) {
    if (outcome != LF_VALUE)
        return outcome == LF_STATE ? LF_STATE_ROW : LF_HANG_ROW;
    return LF_FIRST_VALUE_ROW + (sweep->value_by_part ? sweep->parts[position] : 0);
}

// Adds a row's counts for `count` operand sets from `first` on, straight to the sweep's. They are
// taken from the masked ones, which wrap around until all injections are added to them.
static inline void lf_counters_add_row(const lf_sweep *sweep, uint32_t row, size_t first,
                                       size_t count, const uint64_t *counts) {
    lf_outcome outcome = row == LF_STATE_ROW ? LF_STATE : row == LF_HANG_ROW ? LF_HANG : LF_VALUE;
    for (size_t i = 0; i < count; i++) {
        sweep->by_operand[first + i][outcome] += counts[i];
        sweep->by_operand[first + i][LF_MASKED] -= counts[i];
    }
    for (size_t i = 0; outcome == LF_VALUE && sweep->value_by_part && i < count; i++)
        sweep->value_by_part[(row - LF_FIRST_VALUE_ROW) * sweep->operand_count + first + i] +=
            counts[i];
}

// Fails if one of operand sets first .. end - 1 has LF_NONE as its latency.
bool lf_counters_check_latencies(lf_counters *totals, const lf_operation *operation, size_t first,
                                 size_t end, lf_error *err);

// `total` has checked its latencies by now.
void lf_counters_merge(lf_counters *total, const lf_counters *part);

// Adds everything to the sweep's own counts.
bool lf_counters_deliver(const lf_counters *totals, lf_error *err);

#endif
