// Sweeps over few operand sets, where the lanes are filled with faults instead.
#ifndef SIM_VECTOR_PACKED_H
#define SIM_VECTOR_PACKED_H

#include "sim/vector/report.h"

// The method stands on the above.
#include "sim/method/follow.h"

// Reports the site that a pass has in the lanes from `lane` on; LF_NONE for one that is masked.
static void report_packed(sweep_worker *w, uint32_t position, uint32_t cycle, uint32_t lane) {
    uint64_t field = UINT64_MAX >> (64 - w->block->stride);
    bool wanted = w->sweep->sink_all;
    for (int outcome = LF_STATE; outcome < LF_OUTCOME_COUNT; outcome++) {
        uint64_t hit =
            lane == LF_NONE ? 0 : w->outcomes[outcome].words[lane / 64] >> lane % 64 & field;
        w->group_masks[outcome][0].words[0] = hit;
        if (hit)
            lf_counters_add(&w->totals, position, cycle, 1, (lf_outcome)outcome,
                            (uint64_t)__builtin_popcountll(hit));
        wanted |= hit && outcome != LF_STATE;
    }
    if (has_sink(w) && wanted) {
        join_group(w, position, cycle,
                   w->errors + (lane == LF_NONE ? 0 : (size_t)lane * w->wrong_word_count));
        deliver_group(w);
    }
}

// The sites that wait for a pass.
typedef struct {
    uint32_t *sites, count;
    lf_reach longest;
} pass;

// Neighbouring sites are mostly of one part, and are then counted at once.
static void count_pass_by_part(sweep_worker *w, const uint32_t *sites, uint32_t count) {
    const lf_sweep *sweep = w->sweep;
    uint32_t stride = w->block->stride;
    for (uint32_t i = 0; i < count;) {
        uint32_t row = lf_lane_row(sweep, sites[i], LF_VALUE);
        memset(&w->spare, 0, sizeof w->spare);
        for (; i < count && lf_lane_row(sweep, sites[i], LF_VALUE) == row; i++)
            w->spare.words[i * stride / 64] |= w->outcomes[LF_VALUE].words[i * stride / 64] &
                                               UINT64_MAX >> (64 - stride) << i * stride % 64;
        count_by_lane(w, row, of_mask(&w->spare), 1);
    }
}

static void run_pass(sweep_worker *w, pass *next, uint32_t cycle) {
    const uint32_t *sites = next->sites, count = next->count;
    lf_reach reach = next->longest;
    *next = (pass){.sites = next->sites};
    uint32_t stride = w->block->stride;
    const uint64_t *alive = (const uint64_t *)at_slot(w->arena, w->clean->frames[cycle].alive);
    memset(&w->running, 0, sizeof w->running);
    w->forced_count = 0;
    for (uint32_t i = 0, lane = 0; i < count; i++, lane += stride) {
        uint64_t lanes = (UINT64_MAX >> (64 - stride) << lane % 64) & alive[lane / 64];
        w->running.words[lane / 64] |= lanes;
        force_site(w, sites[i], lane / 64, lanes);
    }
    follow(w, cycle, w->sweep->duration, reach);
    keep_errors(w, 0);
    count_by_lane(w, LF_STATE_ROW, of_mask(&w->outcomes[LF_STATE]), 1);
    count_by_lane(w, LF_HANG_ROW, of_mask(&w->outcomes[LF_HANG]), 1);
    count_pass_by_part(w, sites, count);
    for (uint32_t i = 0; i < count; i++)
        report_packed(w, sites[i], cycle, i * stride);
}

static void add_to_pass(sweep_worker *w, pass *next, uint32_t position, uint32_t cycle,
                        lf_reach reach) {
    lf_reach *longest = &next->longest;
    next->sites[next->count++] = position;
    *longest = (lf_reach){LF_MAX(longest->state, reach.state), LF_MAX(longest->value, reach.value),
                          LF_MAX(longest->control, reach.control)};
    if (next->count * w->block->stride == w->lines * LINE_LANES)
        run_pass(w, next, cycle);
}

// Sites that cannot reach the result get passes of their own: they end within their own cycles, and
// would otherwise be carried to the end.
static void sweep_packed(sweep_worker *w, const uint32_t *positions, size_t total, uint32_t cycle) {
    pass passes[2] = {{.sites = w->pass_sites[0]}, {.sites = w->pass_sites[1]}};
    for (size_t i = 0; i < total && !w->failed; i++) {
        lf_reach reach = lf_fault_reach(w->layout, w->clean, positions[i], cycle);
        if (reach.state != 0)
            add_to_pass(w, &passes[reach.value != 0], positions[i], cycle, reach);
        else if (w->sweep->sink_all)
            report_packed(w, positions[i], cycle, LF_NONE);
    }
    for (int i = 0; i < 2; i++)
        if (passes[i].count > 0)
            run_pass(w, &passes[i], cycle);
}

#endif
