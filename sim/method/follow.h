// Follows the worker's forced nodes from cycle to cycle until every lane has its outcome.
#ifndef SIM_METHOD_FOLLOW_H
#define SIM_METHOD_FOLLOW_H

#include "sim/method/leap.h"
#include "sim/method/probes.h"
#include "sim/method/strike.h"

METHOD const lf_frame *frame_at(const sweep_worker *w, uint32_t cycle) {
    return &w->clean->frames[LF_MIN(cycle, w->clean->last_frame)];
}

// Notes the lanes in which a node differs from the frame.
METHOD void note_difference(sweep_worker *w, const uint32_t *slots, uint32_t node,
                            const vec *lanes) {
    const vec *golden = golden_at(w, slots[node]), *faulty = value_of(w, slots, node);
    vec *visible = of_mask(&w->outcomes[LF_STATE]);
    for (size_t i = 0, n = vectors(w); i < n; i++)
        visible[i] |= (golden[i] ^ faulty[i]) & lanes[i];
}

METHOD void sample_result_bit(sweep_worker *w, const uint32_t *slots, const vec *ending,
                              uint32_t bit) {
    lf_literal literal = w->program->result[bit];
    const vec *faulty = value_of(w, slots, lf_literal_node(literal));
    const vec *golden = golden_at(w, w->clean->result[bit]);
    vec *wrong = of_mask(&w->outcomes[LF_VALUE]), invert = spread(literal & 1);
    vec *plane = has_sink(w) ? error_plane(w, bit) : NULL;
    for (size_t i = 0, n = vectors(w); i < n; i++) {
        vec error = (faulty[i] ^ invert ^ golden[i]) & ending[i];
        wrong[i] |= error;
        if (plane)
            plane[i] |= error;
    }
}

// `on_time` says that the fault-free run ends in these lanes too, so that only changed nodes
// matter.
METHOD void sample_result(sweep_worker *w, const uint32_t *slots, const vec *ending, bool on_time) {
    const lf_program *program = w->program;
    const lf_lists *results = &w->graph->results;
    for (uint32_t bit = 0; !on_time && bit < program->result_bits; bit++)
        sample_result_bit(w, slots, ending, bit);
    for (uint32_t i = 0; on_time && i < w->observed_count; i++)
        for (uint32_t j = results->start[w->observed[i]]; j < results->start[w->observed[i] + 1];
             j++)
            sample_result_bit(w, slots, ending, results->items[j]);
    for (int flag = 0; flag < LF_FLAG_COUNT; flag++)
        if (is_faulty(w, lf_literal_node(program->flags[flag])))
            note_difference(w, slots, lf_literal_node(program->flags[flag]), ending);
}

// Ends the lanes whose `done` is 1.
METHOD void sample_outputs(sweep_worker *w, uint32_t cycle) {
    const lf_frame *frame = frame_at(w, cycle);
    const vec *done = value_of(w, frame->slots, lf_literal_node(w->program->done));
    const vec *due = golden_at(w, cycle <= w->clean->last_end ? frame->ending : 0);
    vec *running = of_mask(&w->running), *visible = of_mask(&w->outcomes[LF_STATE]);
    vec *ending = of_mask(&w->spare), invert = spread(w->program->done & 1);
    vec any = spread(false), untimely = spread(false);
    for (size_t i = 0, n = vectors(w); i < n; i++) {
        ending[i] = running[i] & (done[i] ^ invert);
        visible[i] |= ending[i] ^ (running[i] & due[i]);
        any |= ending[i];
        untimely |= ending[i] & ~due[i];
        running[i] = running[i] ^ ending[i];
    }
    if (is_set(any))
        sample_result(w, frame->slots, ending, !is_set(untimely));
}

METHOD void carry_bit(sweep_worker *w, uint32_t cycle, uint32_t bit, const vec *faulty,
                      const uint32_t *next_slots) {
    keep_if_wrong(w, cycle + 1, next_slots, w->program->first_state + bit, faulty,
                  w->program->next[bit] & 1);
}

METHOD void carry_state(sweep_worker *w, uint32_t cycle) {
    const lf_lists *stores = &w->graph->stores;
    const uint32_t *slots = frame_at(w, cycle)->slots, *next_slots = frame_at(w, cycle + 1)->slots;
    for (uint32_t i = 0; i < w->observed_count; i++) {
        uint32_t node = w->observed[i];
        const vec *faulty = value_of(w, slots, node);
        for (uint32_t j = stores->start[node], end = stores->start[node + 1]; j < end; j++)
            carry_bit(w, cycle, stores->items[j], faulty, next_slots);
    }
    for (uint32_t i = 0; cycle >= w->clean->last_frame && i < w->clean->restless_count; i++) {
        uint32_t bit = w->clean->restless[i], node = lf_literal_node(w->program->next[bit]);
        if (!is_faulty(w, node))
            carry_bit(w, cycle, bit, golden_at(w, slots[node]), next_slots);
    }
}

METHOD bool stores_live_bit(const sweep_worker *w, const lf_frame *next_frame) {
    const lf_lists *stores = &w->graph->stores;
    const uint8_t *marks = next_frame->marks + w->program->first_state;
    bool live = false;
    for (uint32_t i = FIRST_ITEM; !live && i < w->observed_count; i += ITEM_STEP)
        for (uint32_t j = stores->start[w->observed[i]]; j < stores->start[w->observed[i] + 1]; j++)
            live |= (marks[stores->items[j]] & LF_LIVE_VALUE) != 0;
    return any_item(live);
}

// If no control is wrong, forgets the wrong bits that the result does not need, and returns true.
// Their lanes have been seen to differ already.
METHOD bool drop_unneeded(sweep_worker *w, const uint8_t *marks) {
    unsigned any = 0, all = LF_NEEDED;
    for (uint32_t i = FIRST_ITEM; i < w->carried_count; i += ITEM_STEP) {
        any |= marks[w->carried[i]];
        all &= marks[w->carried[i]];
    }
    if (any_item(any & LF_CONTROL))
        return false;
    if (!any_item(!all))
        return true;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < w->carried_count; i++) {
        uint32_t node = w->carried[i];
        stay_in_step();
        if (marks[node] & LF_NEEDED)
            w->carried[kept++] = node;
    }
    w->carried_count = kept;
    return true;
}

// Whether the bits carried out of this cycle are those that came into it, so that it repeats.
METHOD bool is_stationary(sweep_worker *w, uint32_t cycle, uint32_t came_in) {
    if (w->carried_count != came_in)
        return false;
    for (uint32_t i = 0; i < came_in; i++) {
        uint32_t node = w->carried[i];
        if (!is_faulty(w, node) ||
            values_differ(faulty_bit(w, node, cycle), faulty_bit(w, node, cycle + 1), spread(false),
                          vectors(w)))
            return false;
    }
    return true;
}

// Whether a lane still runs although its fault-free run ended by this cycle.
METHOD bool runs_late(sweep_worker *w, uint32_t cycle) {
    uint32_t alive = cycle < w->clean->last_end ? w->clean->frames[cycle + 1].alive : 0;
    return any_lane_outside(of_mask(&w->running), golden_at(w, alive), vectors(w));
}

// Simulates the `running` lanes from `start` on, with the bits carried into it, and leaves their
// outcomes in the worker.
METHOD void follow(sweep_worker *w, uint32_t start, uint32_t duration, lf_reach reach) {
    const lf_program *program = w->program;
    const lf_clean_run *clean = w->clean;
    size_t n = vectors(w);
    vec *running = of_mask(&w->running), *visible = of_mask(&w->outcomes[LF_STATE]);
    vec *wrong = of_mask(&w->outcomes[LF_VALUE]), *hung = of_mask(&w->outcomes[LF_HANG]);
    for (size_t i = 0; i < n; i++)
        visible[i] = wrong[i] = hung[i] = spread(false);
    forget_errors(w);
    bool late = false, unseen = true, control_intact = true;
    for (uint32_t cycle = start;; cycle++) {
        const lf_frame *frame = frame_at(w, cycle);
        const uint32_t *slots = frame->slots;
        uint32_t came_in = w->carried_count;
        admit_carried(w, cycle);
        w->carried_count = 0;
        bool struck = cycle - start < duration;
        if (struck && (late || (came_in && !control_intact) ||
                       strikes_marked_node(w, frame, LF_LIVE_STATE | (came_in ? LF_NEEDED : 0))))
            strike(w, slots, cycle);
        if (program->done == 1 && cycle == program->from && !has_sink(w))
            settle_last(w, slots);
        else
            settle(w, slots, LF_NONE);

        for (uint32_t i = 0; unseen && i < w->observed_count; i++)
            if (lf_lists_size(&w->graph->stores, w->observed[i]) != 0)
                note_difference(w, slots, w->observed[i], running);
        if (cycle >= program->from)
            sample_outputs(w, cycle);
        late = runs_late(w, cycle);
        // A lane that shows nothing yet has the fault-free state, so only the fault can change
        // that.
        unseen = cycle + 1 < reach.state && any_lane_outside(running, visible, n);
        bool goes_on = cycle < program->timeout && any_lane(running, n) &&
                       (late || unseen || cycle + 1 < reach.value ||
                        stores_live_bit(w, &clean->frames[cycle + 1]));
        if (goes_on) {
            carry_state(w, cycle);
            control_intact = !late && cycle < clean->last_end && cycle + 1 >= reach.control &&
                             drop_unneeded(w, clean->frames[cycle + 1].marks);
            // An `seu` has rewritten what came in, so that cannot be compared.
            bool steady =
                !struck || (program->timeout - start < duration && w->sweep->kind != LF_SEU);
            if (!late && clean->has_probes)
                goes_on = !look_up_outcomes(w, cycle + 1);
            else if (steady && cycle >= clean->last_frame)
                goes_on = !is_stationary(w, cycle, came_in);
        }
        uint32_t changes = w->touched_count, age = cycle + 1 - start;
        restore_golden(w);
        if (!goes_on)
            break;
        if (clean->homes && control_intact && age >= duration && w->carried_count > 0)
            cycle = leap(w, cycle + 1, age, changes) - 1;
    }
    w->carried_count = 0;
    for (size_t i = 0; i < n; i++) {
        hung[i] |= running[i] & spread(late);
        visible[i] = visible[i] & ~wrong[i] & ~hung[i];
    }
}

// Follows the forced nodes in every lane whose run has not ended before `start`.
METHOD void follow_all_lanes(sweep_worker *w, uint32_t start, uint32_t duration, lf_reach reach) {
    copy_value(of_mask(&w->running), golden_at(w, w->clean->frames[start].alive), vectors(w));
    follow(w, start, duration, reach);
}

#endif
