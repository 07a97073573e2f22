// Keeps the outcomes of probes, and looks up those of faults that have come down to them.
#ifndef SIM_METHOD_PROBES_H
#define SIM_METHOD_PROBES_H

#include "sim/method/values.h"

METHOD void keep_probe(sweep_worker *w, const lf_task *probe) {
    const lf_frame *frame = &w->clean->frames[probe->cycle];
    vec *kept = golden_at(w, probe->slot);
    size_t n = vectors(w);
    copy_value(kept, of_mask(&w->outcomes[LF_VALUE]), n);
    for (uint32_t bit = 0; has_sink(w) && bit < w->program->result_bits; bit++)
        copy_value(kept += value_stride(w), error_plane(w, bit), n);
    if (frame->marks[w->program->first_state + probe->index / 2] & LF_CONTROL)
        copy_value(kept + value_stride(w), of_mask(&w->outcomes[LF_HANG]), n);
    store_probe(&frame->probes[probe->index], probe->slot);
}

// The lanes in which a bit that is carried into `cycle` is wrong.
typedef struct {
    const vec *faulty, *golden;
} wrong_bit;

METHOD vec wrong_lanes(wrong_bit bit, size_t i) {
    return bit.faulty[i] ^ bit.golden[i];
}

METHOD wrong_bit carried_bit(const sweep_worker *w, uint32_t cycle, uint32_t node) {
    wrong_bit bit = {faulty_bit(w, node, cycle), golden_at(w, w->clean->frames[cycle].slots[node])};
    return bit;
}

// Another digit of a sum, which may be right.
METHOD wrong_bit digit(const sweep_worker *w, uint32_t cycle, uint32_t node, bool is_digit) {
    wrong_bit bit = {golden_at(w, LF_SLOT_0), golden_at(w, LF_SLOT_0)};
    if (!is_digit)
        return bit;
    bool carried = false;
    for (uint32_t i = FIRST_ITEM; i < w->carried_count; i += ITEM_STEP)
        carried |= w->carried[i] == node;
    return any_item(carried) ? carried_bit(w, cycle, node) : bit;
}

// Carries a probe's run of wrong bits into its cycle. A carry goes on while the digits are alike.
METHOD void upset_with_carry(sweep_worker *w, uint32_t cycle, uint32_t first) {
    const lf_frame *frame = &w->clean->frames[cycle];
    vec *lanes = of_mask(&w->spare);
    const vec *lowest = golden_at(w, frame->slots[first]);
    size_t n = vectors(w);
    copy_value(lanes, golden_at(w, frame->alive), n);
    for (uint32_t node = first;; node++) {
        const vec *golden = golden_at(w, frame->slots[node]);
        vec *faulty = faulty_bit(w, node, cycle);
        for (size_t i = 0; i < n; i++) {
            faulty[i] = golden[i] ^ lanes[i];
            lanes[i] = lanes[i] & ~(golden[i] ^ lowest[i]);
        }
        w->carried[w->carried_count++] = node;
        if (!(frame->marks[node] & LF_CARRIES) || !any_lane(lanes, n))
            return;
    }
}

// 0 if the stored bit has no such probe, or it has not finished.
METHOD uint32_t probe_slot(const sweep_worker *w, const lf_frame *frame, uint32_t node,
                           bool with_carry) {
    return load_probe(&frame->probes[2 * (node - w->program->first_state) + with_carry]);
}

// Whether each lane has at most one wrong bit or one carry's run of them, with a finished probe or
// no way to the result.
METHOD bool is_probed(sweep_worker *w, uint32_t cycle) {
    const lf_frame *frame = &w->clean->frames[cycle];
    vec *seen = of_mask(&w->spare);
    clear_value(seen, vectors(w));
    for (uint32_t i = 0; i < w->carried_count; i++) {
        uint32_t node = w->carried[i];
        bool carries = frame->marks[node] & LF_CARRIES;
        wrong_bit own = carried_bit(w, cycle, node), above = digit(w, cycle, node + 1, carries);
        wrong_bit below = digit(w, cycle, node - 1, frame->marks[node - 1] & LF_CARRIES);
        vec other = spread(false), alone = spread(false), run = spread(false);
        for (size_t j = 0, n = vectors(w); j < n; j++) {
            vec inside = wrong_lanes(own, j) & wrong_lanes(below, j);
            vec first = wrong_lanes(own, j) ^ inside, goes_on = wrong_lanes(above, j);
            vec should_go_on = spread(carries) & ~(own.golden[j] ^ below.golden[j]);
            other |= (seen[j] & first) | (inside & (goes_on ^ should_go_on));
            seen[j] |= first;
            alone |= first & ~goes_on;
            run |= first & goes_on;
        }
        if (is_set(other) || (is_set(run) && !probe_slot(w, frame, node, true)) ||
            (is_set(alone) && frame->marks[node] & LF_LIVE_VALUE &&
             !probe_slot(w, frame, node, false)))
            return false;
    }
    return true;
}

// Gives the `spare` lanes the outcomes of the probe at `slot`.
METHOD void take_outcomes(sweep_worker *w, uint32_t slot, bool may_hang) {
    size_t n = vectors(w), stride = value_stride(w);
    const vec *kept = golden_at(w, slot);
    vec *lanes = of_mask(&w->spare);
    const vec *hung = kept + (1 + (has_sink(w) ? w->program->result_bits : 0)) * stride;
    for (size_t i = 0; may_hang && i < n; i++)
        of_mask(&w->outcomes[LF_HANG])[i] |= lanes[i] & hung[i];
    for (size_t i = 0; i < n; i++) {
        lanes[i] = lanes[i] & kept[i];
        of_mask(&w->outcomes[LF_VALUE])[i] |= lanes[i];
    }
    if (!has_sink(w) || !any_lane(lanes, n))
        return;
    for (uint32_t bit = 0; bit < w->program->result_bits; bit++) {
        vec *plane = error_plane(w, bit);
        for (size_t i = 0; i < n; i++)
            plane[i] |= lanes[i] & kept[(1 + bit) * stride + i];
    }
}

// Takes the outcomes of the lanes whose first wrong bit this is.
METHOD void look_up_bit(sweep_worker *w, uint32_t cycle, uint32_t node) {
    const lf_frame *frame = &w->clean->frames[cycle];
    bool carries = frame->marks[node] & LF_CARRIES;
    wrong_bit own = carried_bit(w, cycle, node), above = digit(w, cycle, node + 1, carries);
    wrong_bit below = digit(w, cycle, node - 1, frame->marks[node - 1] & LF_CARRIES);
    vec *lanes = of_mask(&w->spare);
    for (int run = !(frame->marks[node] & LF_LIVE_VALUE); run <= carries; run++) {
        vec any = spread(false);
        for (size_t i = 0, n = vectors(w); i < n; i++)
            any |= lanes[i] = wrong_lanes(own, i) & ~wrong_lanes(below, i) &
                              (wrong_lanes(above, i) ^ spread(!run));
        if (is_set(any))
            take_outcomes(w, probe_slot(w, frame, node, run), frame->marks[node] & LF_CONTROL);
    }
}

// Settles every running lane from the bits carried into `cycle`, if probes allow it. The fault is
// over, and no lane is late.
METHOD bool look_up_outcomes(sweep_worker *w, uint32_t cycle) {
    bool goes_on_quickly = has_sink(w) && !w->clean->homes;
    uint32_t most = goes_on_quickly ? LF_MOST_PROBED_BITS_FOR_SINK : LF_MOST_PROBED_BITS;
    if (w->carried_count > most || !is_probed(w, cycle))
        return false;
    for (uint32_t i = 0; i < w->carried_count; i++)
        look_up_bit(w, cycle, w->carried[i]);
    return true;
}

#endif
