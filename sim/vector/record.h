// Records a block's fault-free run as frames.
#ifndef SIM_VECTOR_RECORD_H
#define SIM_VECTOR_RECORD_H

#include "sim/vector/simd.h"

// Cycles past the last L in which the unit may come to rest, which makes late runs cheap.
enum { RESTING_CYCLES = 4 };

typedef struct {
    const lf_program *program;
    uint64_t *arena;
    recording *block;
    size_t n;
    uint32_t operands; // the slot of the first plane
    size_t next_change;
} recorder;

static uint32_t take_slots(recorder *r, size_t values) {
    uint32_t slot = r->block->next_slot;
    r->block->next_slot += (uint32_t)values * r->block->lines;
    return slot;
}

// Computes a value and keeps it only if it is neither uniform nor the same as at slot `before`.
ALWAYS_INLINE uint32_t record_value(recorder *r, uint32_t select, uint32_t low, uint32_t high,
                                    bool invert, uint32_t before) {
    if (select == LF_SLOT_0)
        return low;
    if (select == LF_SLOT_1 && !invert)
        return high;
    if (select == LF_SLOT_1 && (high == LF_SLOT_0 || high == LF_SLOT_1))
        return high ^ LF_SLOT_1;
    const vec *s = at_slot(r->arena, select), *l = at_slot(r->arena, low);
    const vec *h = at_slot(r->arena, high), *old = at_slot(r->arena, before);
    vec *out = at_slot(r->arena, r->block->next_slot);
    vec ones = {0}, zeros = {0}, moved = {0}, flip = spread(invert);
    for (size_t i = 0; i < r->n; i++) {
        vec value = out[i] = choose(s[i], l[i], h[i] ^ flip);
        ones |= value;
        zeros |= ~value;
        moved |= value ^ old[i];
    }
    if (!is_set(ones))
        return LF_SLOT_0;
    if (!is_set(zeros))
        return LF_SLOT_1;
    return is_set(moved) ? take_slots(r, 1) : before;
}

static uint32_t record_literal(recorder *r, uint32_t lanes, const uint32_t *slots,
                               lf_literal literal, uint32_t elsewhere, uint32_t before) {
    return record_value(r, lanes, elsewhere, slots[lf_literal_node(literal)], literal & 1, before);
}

static void record_sources(recorder *r, uint32_t cycle) {
    const lf_program *program = r->program;
    uint32_t *slots = r->block->clean.frames[cycle].slots;
    if (cycle == 0) {
        for (uint32_t node = 0; node < program->first_gate; node++)
            slots[node] = program->initial[node] ? LF_SLOT_1 : LF_SLOT_0;
    } else {
        const uint32_t *before = r->block->clean.frames[cycle - 1].slots;
        memcpy(slots, before, program->first_state * sizeof *slots);
        for (uint32_t node = program->first_state; node < program->first_gate; node++)
            slots[node] = record_literal(
                r, LF_SLOT_1, before, program->next[node - program->first_state], 0, before[node]);
    }
    for (; r->next_change < program->change_count; r->next_change++) {
        lf_input_change change = program->changes[r->next_change];
        if (change.cycle > cycle)
            break;
        uint32_t plane = change.bit == LF_INPUT_0   ? LF_SLOT_0
                         : change.bit == LF_INPUT_1 ? LF_SLOT_1
                                                    : r->operands + change.bit * r->block->lines;
        slots[change.node] =
            record_value(r, plane, LF_SLOT_0, LF_SLOT_1, false, slots[change.node]);
    }
}

static void record_gates(recorder *r, uint32_t cycle) {
    const lf_program *program = r->program;
    uint32_t *slots = r->block->clean.frames[cycle].slots;
    const uint32_t *before = cycle ? r->block->clean.frames[cycle - 1].slots : NULL;
    for (uint32_t node = program->first_gate; node < program->node_count; node++) {
        lf_node gate = program->nodes[node];
        uint32_t select = slots[gate.select], low = slots[gate.low], high = slots[gate.high];
        if (before && select == before[gate.select] && low == before[gate.low] &&
            high == before[gate.high])
            slots[node] = before[node];
        else if (low == LF_SLOT_0 && high == (gate.invert ? LF_SLOT_0 : LF_SLOT_1))
            slots[node] = select;
        else
            slots[node] =
                record_value(r, select, low, high, gate.invert, before ? before[node] : 0);
    }
}

// Samples the lanes that end in this cycle; returns those that go on.
static uint32_t record_endings(recorder *r, uint32_t cycle, uint32_t alive, uint32_t *latencies) {
    const lf_program *program = r->program;
    recording *block = r->block;
    lf_frame *frame = &block->clean.frames[cycle];
    frame->alive = alive;
    frame->ending = cycle < program->from
                        ? LF_SLOT_0
                        : record_literal(r, alive, frame->slots, program->done, LF_SLOT_0, alive);
    if (frame->ending == LF_SLOT_0)
        return alive;
    block->clean.last_end = cycle;
    for (uint32_t bit = 0; bit < program->result_bits; bit++)
        block->clean.result[bit] =
            record_literal(r, frame->ending, frame->slots, program->result[bit],
                           block->clean.result[bit], block->clean.result[bit]);
    const uint64_t *ending = (const uint64_t *)at_slot(r->arena, frame->ending);
    for (uint32_t lane = 0; lane < block->operand_count; lane++)
        if (frame->ending == LF_SLOT_1 || lf_bit(ending, lane))
            latencies[lane] = cycle;
    return record_value(r, frame->ending, alive, LF_SLOT_0, false, alive);
}

static void list_restless(recorder *r) {
    const lf_program *program = r->program;
    recording *block = r->block;
    const uint32_t *slots = block->clean.frames[block->clean.last_frame].slots;
    block->clean.restless_count = 0;
    for (uint32_t node = program->first_state; node < program->first_gate; node++) {
        lf_literal next = program->next[node - program->first_state];
        if (values_differ(at_slot(r->arena, slots[lf_literal_node(next)]),
                          at_slot(r->arena, slots[node]), spread(next & 1), r->n))
            block->clean.restless[block->clean.restless_count++] = node - program->first_state;
    }
}

// Stores the operand planes; returns the lanes that hold an operand set.
static uint32_t record_operands(recorder *r, const uint64_t *operands) {
    const recording *block = r->block;
    size_t lanes = (size_t)block->lines * LINE_LANES;
    size_t period = block->stride ? block->stride : lanes;
    r->operands = take_slots(r, r->program->used_words * 64);
    operands_to_planes(r->program, operands, block->operand_count, period, r->n,
                       at_slot(r->arena, r->operands));
    uint32_t slot = take_slots(r, 1);
    uint64_t *used = (uint64_t *)at_slot(r->arena, slot);
    bool is_full = block->operand_count == lanes;
    memset(used, is_full ? 0xff : 0, lanes / 8);
    for (size_t lane = 0; !is_full && lane < lanes; lane++)
        if ((lane & (period - 1)) < block->operand_count)
            lf_set_bit(used, lane);
    return record_value(r, slot, LF_SLOT_0, LF_SLOT_1, false, slot);
}

// With one operand set every value is uniform, and frames need no slots.
static bool has_room(const recorder *r, uint32_t frames, size_t values) {
    const recording *block = r->block;
    size_t tables = frames * lf_frame_bytes(r->program) / 64;
    return block->operand_count == 1 ||
           block->next_slot + tables + values * block->lines <= block->end;
}

static bool is_complete(recorder *r, uint32_t cycle) {
    const lf_program *program = r->program;
    list_restless(r);
    if (cycle == program->timeout)
        return true;
    if (r->next_change < program->change_count &&
        program->changes[r->next_change].cycle <= program->timeout)
        return false;
    return r->block->clean.restless_count == 0 ||
           cycle >= r->block->clean.last_end + RESTING_CYCLES;
}

static void publish_golden(sweep_worker *w, recording *block, size_t n) {
    uint32_t bits = w->program->result_bits;
    for (uint32_t bit = 0; bit < bits; bit++)
        copy_value((vec *)w->error_planes + bit * n, at_slot(w->arena, block->clean.result[bit]),
                   n);
    planes_to_lanes((vec *)w->error_planes, bits, n, block->golden);
}

// An operand set whose `done` never comes keeps LF_NONE as its latency.
static recording_status record(sweep_worker *w, recording *block, uint32_t *latencies) {
    const lf_program *program = w->program;
    const lf_sweep *sweep = w->sweep;
    recorder r = {program, w->arena, block, .n = (size_t)block->lines * LINE_VECTORS};
    if (!has_room(&r, 0, program->used_words * 64 + 2))
        return RECORDING_TOO_LARGE;
    uint32_t alive =
        record_operands(&r, sweep->operands + block->first_operand * program->operand_words);
    block->clean.last_end = 0;
    memset(block->clean.result, 0, program->result_bits * sizeof *block->clean.result);
    memset(latencies, 0xff, block->operand_count * sizeof *latencies);
    for (uint32_t cycle = 0; cycle <= program->timeout; cycle++) {
        if (!has_room(&r, cycle + 1, (size_t)program->node_count + program->result_bits + 3))
            return RECORDING_TOO_LARGE;
        if (!lf_vector_add_frame(w->engine, block, cycle, &w->error))
            return RECORDING_FAILED;
        block->clean.last_frame = cycle;
        record_sources(&r, cycle);
        record_gates(&r, cycle);
        alive = record_endings(&r, cycle, alive, latencies);
        if (alive == LF_SLOT_0 && is_complete(&r, cycle)) {
            lf_frames_mark(w->graph, w->layout, &block->clean);
            break;
        }
    }
    if (sweep->sink)
        publish_golden(w, block, r.n);
    return RECORDED;
}

#endif
