#include "sim/schedule/frames.h"

#include <string.h>

// Steps on the way to LF_CONTROL. `done` depends on the timing nodes alone. A known node has one
// value in all lanes, and has it whatever the operands are, or else as long as the timing nodes
// have theirs.
enum { KNOWN = 64, TIMING = 128 };

static bool is_uniform(uint32_t slot) {
    return slot == LF_SLOT_0 || slot == LF_SLOT_1;
}

// Control lines have many readers and small cones, so they are the cheap ones to make live.
static float cost_of(const lf_graph *graph, const uint8_t *marks, uint32_t node, uint8_t live) {
    if (node == 0 || marks[node] & live)
        return 0;
    return 1 / (float)lf_lists_size(&graph->readers, node);
}

static void justify(const lf_graph *graph, const lf_frame *frame, lf_node gate, uint8_t live) {
    uint8_t *marks = frame->marks;
    uint32_t select = frame->slots[gate.select];
    uint32_t low = frame->slots[gate.low], high = frame->slots[gate.high];
    bool either_way =
        gate.invert ? is_uniform(low) && is_uniform(high) && low != high : low == high;
    if (is_uniform(select)) {
        uint32_t passed = select == LF_SLOT_1 ? gate.high : gate.low;
        uint32_t blocked = select == LF_SLOT_1 ? gate.low : gate.high;
        bool spare_select = either_way && cost_of(graph, marks, blocked, live) <
                                              cost_of(graph, marks, gate.select, live);
        marks[passed] |= live;
        marks[spare_select ? blocked : gate.select] |= live;
        return;
    }
    marks[gate.low] |= live;
    marks[gate.high] |= live;
    if (!either_way)
        marks[gate.select] |= live;
}

// The marks of a node that is known for the reason given, or is uniform and timing.
static uint8_t with_known(const lf_frame *frame, uint32_t node, unsigned known) {
    unsigned timing = frame->marks[node] & TIMING;
    return (uint8_t)(timing | (timing && is_uniform(frame->slots[node]) ? KNOWN : known & KNOWN));
}

static void mark_known_gates(const lf_program *program, const lf_frame *frame) {
    uint8_t *marks = frame->marks;
    for (uint32_t node = program->first_gate; node < program->node_count; node++) {
        lf_node gate = program->nodes[node];
        bool agree = (frame->slots[gate.low] != frame->slots[gate.high]) == (gate.invert != 0);
        unsigned passed = marks[frame->slots[gate.select] == LF_SLOT_1 ? gate.high : gate.low];
        unsigned both = agree ? marks[gate.low] & marks[gate.high] : 0;
        marks[node] = with_known(frame, node, marks[gate.select] & KNOWN ? passed : both);
    }
}

// Leaves no marks but KNOWN and TIMING.
static void mark_known(const lf_program *program, lf_frame *frames, uint32_t last_end) {
    const lf_input_change *change = program->changes, *end = change + program->change_count;
    for (uint32_t cycle = 0; cycle <= last_end; cycle++) {
        const lf_frame *frame = &frames[cycle];
        for (uint32_t node = 0; node < program->first_gate; node++) {
            uint32_t from = node < program->first_state
                                ? node
                                : lf_literal_node(program->next[node - program->first_state]);
            frame->marks[node] =
                with_known(frame, node, cycle > 0 ? frames[cycle - 1].marks[from] : KNOWN);
        }
        for (; change < end && change->cycle == cycle; change++)
            frame->marks[change->node] =
                with_known(frame, change->node, change->bit >= LF_INPUT_0 ? KNOWN : 0);
        mark_known_gates(program, frame);
    }
}

// Passes a mark on to the inputs that the gate depends on while known nodes have their values.
static void mark_inputs(const lf_frame *frame, lf_node gate, bool gate_is_known, uint8_t mark) {
    bool known = frame->marks[gate.select] & KNOWN, high = frame->slots[gate.select] == LF_SLOT_1;
    // A known gate with an unknown select has two known inputs that agree.
    frame->marks[gate.select] |= known || !gate_is_known ? mark : 0;
    frame->marks[gate.low] |= known && high ? 0 : mark;
    frame->marks[gate.high] |= known && !high ? 0 : mark;
}

static void mark_from_next_cycle(const lf_graph *graph, lf_frame *frames, uint32_t cycle,
                                 uint8_t mark) {
    const lf_program *program = graph->program;
    for (uint32_t bit = 0; bit < graph->state_count; bit++)
        frames[cycle].marks[lf_literal_node(program->next[bit])] |=
            frames[cycle + 1].marks[program->first_state + bit] & mark;
}

static void mark_timing(const lf_graph *graph, lf_frame *frames, uint32_t last_end) {
    const lf_program *program = graph->program;
    for (uint32_t cycle = last_end + 1; cycle-- > 0;) {
        uint8_t *marks = frames[cycle].marks;
        if (cycle < last_end)
            mark_from_next_cycle(graph, frames, cycle, TIMING);
        marks[lf_literal_node(program->done)] |= cycle >= program->from ? TIMING : 0;
        for (uint32_t node = program->node_count; node-- > program->first_gate;)
            if (marks[node] & TIMING)
                mark_inputs(&frames[cycle], program->nodes[node], marks[node] & KNOWN, TIMING);
    }
}

static void need_outputs(const lf_graph *graph, lf_frame *frames, uint32_t cycle,
                         uint32_t last_end) {
    const lf_program *program = graph->program;
    uint8_t *marks = frames[cycle].marks;
    if (cycle < last_end)
        mark_from_next_cycle(graph, frames, cycle, LF_NEEDED);
    marks[lf_literal_node(program->done)] |= cycle >= program->from ? LF_NEEDED : 0;
    for (uint32_t bit = 0; frames[cycle].ending != LF_SLOT_0 && bit < program->result_bits; bit++)
        marks[lf_literal_node(program->result[bit])] |= LF_NEEDED;
}

static void mark_observed(const lf_graph *graph, lf_frame *frames, uint32_t cycle,
                          uint32_t last_end) {
    const lf_program *program = graph->program;
    uint8_t *marks = frames[cycle].marks;
    for (uint32_t bit = 0; bit < graph->state_count; bit++) {
        uint8_t later = cycle < last_end ? frames[cycle + 1].marks[program->first_state + bit] : 0;
        marks[lf_literal_node(program->next[bit])] |= LF_LIVE_STATE | (later & LF_LIVE_VALUE);
    }
    if (cycle >= program->from)
        marks[lf_literal_node(program->done)] |= LF_LIVE_STATE | LF_LIVE_VALUE | LF_MOVED;
    if (frames[cycle].ending == LF_SLOT_0)
        return;
    for (uint32_t bit = 0; bit < program->result_bits; bit++)
        marks[lf_literal_node(program->result[bit])] |= LF_LIVE_STATE | LF_LIVE_VALUE | LF_MOVED;
    for (int flag = 0; flag < LF_FLAG_COUNT; flag++)
        marks[lf_literal_node(program->flags[flag])] |= LF_LIVE_STATE | LF_MOVED;
}

static void mark_cones(const lf_graph *graph, const lf_layout *layout, const lf_frame *frame,
                       const uint32_t *before) {
    const lf_program *program = graph->program;
    const uint32_t *slots = frame->slots;
    uint8_t *marks = frame->marks;
    memset(frame->region_marks, 0, program->node_count);
    for (uint32_t node = program->node_count; node-- > 1;) {
        lf_node gate = program->nodes[node];
        uint8_t mark = marks[node];
        if (mark & TIMING || (mark & LF_NEEDED && mark & KNOWN))
            marks[node] = mark |= LF_NEEDED | LF_CONTROL;
        if ((mark & (LF_NEEDED | TIMING)) == LF_NEEDED)
            mark_inputs(frame, gate, mark & KNOWN, LF_NEEDED);
        frame->region_marks[layout->root_of[node]] |=
            mark | (slots[node] != before[node] ? LF_MOVED : 0);
        if (mark & LF_LIVE_STATE)
            justify(graph, frame, gate, LF_LIVE_STATE);
        if (mark & LF_LIVE_VALUE)
            justify(graph, frame, gate, LF_LIVE_VALUE);
        if (mark & LF_MOVED || slots[gate.select] != before[gate.select] ||
            slots[gate.low] != before[gate.low] || slots[gate.high] != before[gate.high]) {
            marks[gate.select] |= LF_MOVED;
            marks[gate.low] |= LF_MOVED;
            marks[gate.high] |= LF_MOVED;
        }
    }
}

void lf_frames_mark(const lf_graph *graph, const lf_layout *layout, const lf_clean_run *clean) {
    const lf_program *program = graph->program;
    lf_frame *frames = clean->frames;
    uint32_t last_end = clean->last_end;
    for (uint32_t cycle = 0; cycle <= last_end; cycle++)
        memset(frames[cycle].marks, 0, program->node_count);
    mark_known(program, frames, last_end);
    bool done_is_known = true;
    for (uint32_t cycle = program->from; cycle <= last_end; cycle++)
        done_is_known &= frames[cycle].marks[lf_literal_node(program->done)] != 0;
    if (!done_is_known) {
        mark_timing(graph, frames, last_end);
        mark_known(program, frames, last_end);
    }
    for (uint32_t cycle = last_end + 1; cycle-- > 0;) {
        need_outputs(graph, frames, cycle, last_end);
        mark_observed(graph, frames, cycle, last_end);
        mark_cones(graph, layout, &frames[cycle], frames[cycle ? cycle - 1 : 0].slots);
    }
}
