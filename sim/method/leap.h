// Takes a fault that has spread over several cycles at once, on the tape.
#ifndef SIM_METHOD_LEAP_H
#define SIM_METHOD_LEAP_H

#include "sim/method/values.h"

// A node that changes costs as much as this many steps. A fault may also shrink or die, which a
// leap does not notice, so none is longer than some times the fault's age.
enum { STEPS_PER_CHANGE = 6, LEAP_PER_AGE = 16 };

// The cycle to leap to from `first`, where the cycle before changed `changes` nodes.
METHOD uint32_t choose_landing(const lf_clean_run *clean, uint32_t first, uint32_t age,
                               uint32_t changes) {
    const lf_frame *frames = clean->frames;
    uint32_t cycle = first, most = STEPS_PER_CHANGE * changes;
    while (frames[cycle].ending == LF_SLOT_0 && cycle - first < LEAP_PER_AGE * age &&
           frames[cycle + 1].first_step - frames[cycle].first_step <= most)
        cycle++;
    uint32_t copies = frames[first].end_home - frames[first].first_home + frames[cycle].end_home -
                      frames[cycle].first_home;
    uint32_t steps = frames[cycle].first_step - frames[first].first_step;
    return steps + copies < (uint64_t)most * (cycle - first) ? cycle : first;
}

METHOD void move_in(sweep_worker *w, lf_home home, const vec *value) {
    vec *out = in_register(w, home.place), invert = spread(home.inverted);
    for (size_t i = 0, n = vectors(w); i < n; i++)
        out[i] = value[i] ^ invert;
}

// Each carried bit has a home.
METHOD void enter_tape(sweep_worker *w, uint32_t cycle) {
    const lf_frame *frame = &w->clean->frames[cycle];
    const lf_home *homes = w->clean->homes;
    for (uint32_t i = frame->first_home, end = frame->end_home; i < end; i++)
        move_in(w, homes[i], golden_at(w, frame->slots[homes[i].node]));
    for (uint32_t i = 0; i < w->carried_count; i++) {
        uint32_t node = w->carried[i], at = frame->first_home;
        for (uint32_t count = frame->end_home - at; count > 1; count -= count / 2)
            at += homes[at + count / 2].node <= node ? count / 2 : 0;
        move_in(w, homes[at], faulty_bit(w, node, cycle));
    }
}

// Keeps a stored bit's value in `cycle` if it differs from the frame's in a running lane.
METHOD void keep_if_wrong(sweep_worker *w, uint32_t cycle, const uint32_t *slots, uint32_t node,
                          const vec *faulty, bool inverted) {
    const vec *golden = golden_at(w, slots[node]), *running = of_mask(&w->running);
    vec *out = faulty_bit(w, node, cycle);
    vec invert = spread(inverted), any = spread(false);
    for (size_t i = 0, n = vectors(w); i < n; i++) {
        vec right = golden[i], difference = (faulty[i] ^ invert ^ right) & running[i];
        out[i] = right ^ difference;
        any |= difference;
    }
    w->carried[w->carried_count] = node;
    w->carried_count += is_set(any);
}

// Turns the bits carried into cycle `first` into those of the cycle that it returns. The fault is
// over, and the bits are needed and no control, so the lanes end on time and show already.
METHOD uint32_t leap(sweep_worker *w, uint32_t first, uint32_t age, uint32_t changes) {
    const lf_clean_run *clean = w->clean;
    uint32_t landing = choose_landing(clean, first, age, changes);
    if (landing == first)
        return first;
    const lf_frame *frame = &clean->frames[landing];
    enter_tape(w, first);
    run_steps(w, clean->steps, clean->frames[first].first_step, frame->first_step);
    w->carried_count = 0;
    for (uint32_t i = frame->first_home, end = frame->end_home; i < end; i++) {
        lf_home home = clean->homes[i];
        keep_if_wrong(w, landing, frame->slots, home.node, in_register(w, home.place),
                      home.inverted);
    }
    stay_in_step();
    return landing;
}

#endif
