// Follows a region's root and pairs, and works out from them the outcomes of all its members.
#ifndef SIM_METHOD_REGIONS_H
#define SIM_METHOD_REGIONS_H

#include "sim/method/follow.h"

// One member in one of a task's strikes.
typedef struct {
    const lf_member *member;
    const uint32_t *slots;
    uint32_t strike, cycle;
    bool decisive;
} struck_member;

// Follows the root's flip, or that of both tables of the member's pair, into a set of masks.
METHOD void follow_member(sweep_worker *w, const struck_member *at) {
    const lf_member *member = at->member;
    bool is_root = member->route == LF_IS_ROOT;
    lf_reach none = {0, 0, 0};
    w->forced_count = 0;
    force_flip(w, member->parent);
    if (!is_root)
        force_flip(w, member->partner);
    follow_all_lanes(w, at->cycle, 1, none);

    uint32_t set = is_root ? lf_own_set(0) : lf_pair_set(member->parent_level);
    const vec *wrong = of_mask(&w->outcomes[LF_VALUE]), *hung = of_mask(&w->outcomes[LF_HANG]);
    vec *shows = level_mask(w, set, at->strike);
    for (size_t i = 0, n = vectors(w); i < n; i++)
        shows[i] = of_mask(&w->outcomes[LF_STATE])[i] | wrong[i] | hung[i];
    if (at->decisive) {
        copy_value(level_mask(w, set, LF_VALUE_MASK), wrong, vectors(w));
        copy_value(level_mask(w, set, LF_HANG_MASK), hung, vectors(w));
        keep_errors(w, set);
    }
}

METHOD bool reach_by_one_gate(sweep_worker *w, const struck_member *at, const vec *within,
                              vec *lanes) {
    uint32_t node = at->member->node;
    lf_node gate = w->program->nodes[at->member->parent];
    const vec *select = golden_at(w, at->slots[gate.select]);
    const vec *low = golden_at(w, at->slots[gate.low]), *high = golden_at(w, at->slots[gate.high]);
    vec flip_select = spread(gate.select == node), flip_low = spread(gate.low == node);
    vec flip_high = spread(gate.high == node), invert = spread(gate.invert != 0),
        any = spread(false);
    for (size_t i = 0, n = vectors(w); i < n; i++) {
        vec s = select[i], l = low[i], h = high[i] ^ invert;
        any |= lanes[i] =
            within[i] & (choose(s, l, h) ^ choose(s ^ flip_select, l ^ flip_low, h ^ flip_high));
    }
    return is_set(any);
}

METHOD bool reach_by_tables(sweep_worker *w, const struck_member *at, const vec *within,
                            vec *lanes) {
    uint32_t parent = at->member->parent;
    w->forced_count = 0;
    admit_carried(w, at->cycle);
    force_flip(w, at->member->node);
    strike(w, at->slots, at->cycle);
    settle(w, at->slots, parent);
    const vec *golden = golden_at(w, at->slots[parent]), *faulty = value_of(w, at->slots, parent);
    vec any = spread(false);
    for (size_t i = 0, n = vectors(w); i < n; i++)
        any |= lanes[i] = within[i] & (golden[i] ^ faulty[i]);
    restore_golden(w);
    return is_set(any);
}

// The lanes in which a table with other bits has another value.
METHOD void find_flipped(const sweep_worker *w, const uint32_t *slots, uint32_t node, uint8_t bits,
                         vec *lanes) {
    const lf_lut *table = &w->network->tables[node];
    apply_table(w, table->bits ^ bits, golden_at(w, slots[table->in[0]]),
                golden_at(w, slots[table->in[1]]), golden_at(w, slots[table->in[2]]), lanes);
}

// The pair has been followed, unless it is never flipped. The member may have its parent's level.
METHOD bool reach_by_pair(sweep_worker *w, const struck_member *at, const vec *within, vec *lanes) {
    const lf_member *member = at->member;
    uint32_t pair = lf_pair_set(member->parent_level), own = lf_own_set(member->level);
    uint32_t origin = lf_own_set(member->parent_origin_level);
    vec *first = of_mask(&w->running), *both = of_mask(&w->spare), any = spread(false);
    find_flipped(w, at->slots, member->parent, member->pair_bits[0], first);
    find_flipped(w, at->slots, member->partner, member->pair_bits[1], both);
    const vec *pair_shows = level_mask(w, pair, at->strike);
    size_t n = vectors(w);
    for (size_t i = 0; i < n; i++)
        any |= lanes[i] = choose(both[i], within[i] & first[i], pair_shows[i]);
    for (uint32_t mask = LF_VALUE_MASK; at->decisive && mask <= LF_HANG_MASK; mask++) {
        const vec *alone = level_mask(w, origin, mask), *paired = level_mask(w, pair, mask);
        vec *mixed = level_mask(w, own, mask);
        for (size_t i = 0; i < n; i++)
            mixed[i] = lanes[i] & choose(both[i], alone[i], paired[i]);
    }
    if (at->decisive)
        mix_errors(w, own, origin, pair, both);
    return is_set(any);
}

// Finds the lanes in which a flip of the member shows; false if there are none. `followed` has a
// bit for each level whose pair has been followed in this strike.
METHOD bool find_shows(sweep_worker *w, const struck_member *at, bool live, uint32_t *followed) {
    const lf_member *member = at->member;
    const vec *within = level_mask(w, lf_own_set(member->parent_level), at->strike);
    vec *lanes = level_mask(w, lf_own_set(member->level), at->strike);
    if (!live) {
        clear_value(lanes, vectors(w));
        return false;
    }
    if (member->route == LF_BY_ONE_GATE)
        return reach_by_one_gate(w, at, within, lanes);
    if (member->route == LF_BY_TABLES)
        return reach_by_tables(w, at, within, lanes);
    if (!(*followed >> member->parent_level & 1))
        follow_member(w, at);
    *followed |= 1U << member->parent_level;
    return member->route == LF_IS_ROOT ? any_lane(lanes, vectors(w))
                                       : reach_by_pair(w, at, within, lanes);
}

// Gives the worker the outcomes of the member's site. A line that is stuck for one cycle is
// flipped wherever it had the other value.
METHOD void gather_outcomes(sweep_worker *w, const lf_task *task, const lf_member *member) {
    vec *visible = of_mask(&w->outcomes[LF_STATE]), *last = of_mask(&w->spare);
    vec *wrong = of_mask(&w->outcomes[LF_VALUE]), *hung = of_mask(&w->outcomes[LF_HANG]);
    vec held = spread(!is_stuck_at(w->sweep) || (w->sweep->kind == LF_STUCK1) != member->inverted);
    size_t n = vectors(w);
    for (uint32_t strike = 0; strike < task->strike_count; strike++) {
        const vec *shows = level_mask(w, lf_own_set(member->level), strike);
        const uint32_t *slots = w->clean->frames[task->strikes[strike]].slots;
        const vec *line = golden_at(w, is_stuck_at(w->sweep) ? slots[member->node] : 0);
        vec earlier = spread(strike > 0);
        for (size_t i = 0; i < n; i++) {
            vec flipped = last[i] = shows[i] & (line[i] ^ held);
            visible[i] = (visible[i] & earlier) | flipped;
        }
    }
    const vec *all_wrong = level_mask(w, lf_own_set(member->origin_level), LF_VALUE_MASK);
    const vec *all_hung = level_mask(w, lf_own_set(member->origin_level), LF_HANG_MASK);
    for (size_t i = 0; i < n; i++) {
        vec own_wrong = last[i] & all_wrong[i], own_hung = last[i] & all_hung[i];
        visible[i] = visible[i] & ~own_wrong & ~own_hung;
        wrong[i] = own_wrong;
        hung[i] = own_hung;
    }
}

// The outcome that the root's flip, which has just been followed, has wherever it shows, if its
// members need only be counted and have that too. Otherwise LF_MASKED.
METHOD int sole_outcome(sweep_worker *w, const lf_task *task, const lf_member *root) {
    if (has_sink(w) || root->pairs_below || task->strike_count > 1 || is_stuck_at(w->sweep) ||
        any_lane(of_mask(&w->outcomes[LF_HANG]), vectors(w)))
        return LF_MASKED;
    if (!any_lane(of_mask(&w->outcomes[LF_VALUE]), vectors(w)))
        return LF_STATE;
    return any_lane(of_mask(&w->outcomes[LF_STATE]), vectors(w)) ? LF_MASKED : LF_VALUE;
}

METHOD void run_region(sweep_worker *w, const lf_task *task) {
    const lf_member *member = &w->layout->members[task->index], *end = member + member->span;
    uint32_t followed[LF_MOST_STRIKES] = {0};
    int sole = LF_MASKED;
    while (member < end) {
        bool shows = false;
        for (uint32_t strike = 0; strike < task->strike_count; strike++) {
            const lf_frame *frame = &w->clean->frames[task->strikes[strike]];
            struck_member at = {member, frame->slots, strike, task->strikes[strike],
                                strike + 1 == task->strike_count};
            shows |=
                find_shows(w, &at, frame->marks[member->node] & LF_LIVE_STATE, &followed[strike]);
            followed[strike] &= ~(1U << member->level);
        }
        if (shows && member->route == LF_IS_ROOT)
            sole = sole_outcome(w, task, member);
        if (shows && member->position != LF_NONE && sole != LF_MASKED) {
            count_site(w, task, member->position, sole,
                       level_mask(w, lf_own_set(member->level), 0));
        } else if (shows && member->position != LF_NONE) {
            gather_outcomes(w, task, member);
            report_site(w, task, member->position, lf_own_set(member->origin_level));
        }
        uint32_t done = shows || member->pairs_below ? 1 : member->span;
        if (!shows)
            report_masked(w, task, member, done);
        member += done;
    }
}

METHOD void run_task(sweep_worker *w, const lf_task *task) {
    if (task->kind == LF_TASK_REGION) {
        run_region(w, task);
        return;
    }
    w->forced_count = 0;
    if (task->kind == LF_TASK_SITE)
        force_site(w, task->index, LF_NONE, 0);
    else if (task->index % 2)
        upset_with_carry(w, task->cycle, w->program->first_state + task->index / 2);
    else
        force_flip(w, w->program->first_state + task->index / 2);
    follow_all_lanes(w, task->cycle, w->sweep->duration, task->reach);
    if (task->kind == LF_TASK_PROBE) {
        keep_probe(w, task);
    } else {
        keep_errors(w, 0);
        report_site(w, task, task->index, 0);
    }
}

#endif
