// Independent runs: each lane has its own operands and fault, and every changed gate is evaluated.
#ifndef SIM_VECTOR_RUNS_H
#define SIM_VECTOR_RUNS_H

#include "sim/vector/simd.h"

// Where outcomes are wanted, the upper half of the lanes repeats the lower half without faults.
enum { RUN_VECTORS = 2 * LINE_VECTORS, RUN_LANES = 2 * LINE_LANES };

typedef struct {
    vec part[RUN_VECTORS];
} run_value;

typedef struct {
    uint32_t lane, next; // next: 1 + the index of another on the same node, or 0
    lf_literal literal;
} lane_fault;

typedef struct {
    run_value running, state_differs, flags[LF_FLAG_COUNT];
    uint32_t done_cycles[RUN_LANES];
    const lf_program *program;
    const lf_fault *faults;
    run_value *values, *next, *operands, *result;
    uint64_t *words;
    uint8_t *changed;      // [node]: since the cycle before
    uint32_t *first_fault; // [node]: 1 + an index into `lane_faults`, or 0
    lane_fault *lane_faults;
    size_t fault_count, fault_capacity, next_change;
} run_block_state;

static bool add_lane_fault(run_block_state *b, uint32_t lane, lf_literal literal, lf_error *err) {
    if (!LF_RESERVE(b->lane_faults, b->fault_capacity, b->fault_count + 1, err))
        return false;
    uint32_t *first = &b->first_fault[lf_literal_node(literal)];
    b->lane_faults[b->fault_count++] = (lane_fault){lane, *first, literal};
    *first = (uint32_t)b->fault_count;
    return true;
}

static bool place_faults(run_block_state *b, const lf_netlist *netlist, size_t count,
                         lf_error *err) {
    const lf_program *program = b->program;
    for (; b->fault_count > 0; b->fault_count--)
        b->first_fault[lf_literal_node(b->lane_faults[b->fault_count - 1].literal)] = 0;
    bool ok = true;
    for (uint32_t lane = 0; ok && b->faults && lane < count; lane++) {
        uint32_t site = b->faults[lane].site;
        if (site == LF_NONE)
            continue;
        if (b->faults[lane].kind == LF_SEU)
            ok = add_lane_fault(b, lane, 2 * (program->first_state + netlist->sites[site].storage),
                                err);
        else
            for (uint32_t i = program->site_start[site]; ok && i < program->site_start[site + 1];
                 i++)
                ok = add_lane_fault(b, lane, program->site_literals[i], err);
    }
    return ok;
}

static void strike_lanes(const run_block_state *b, uint32_t node, uint32_t cycle,
                         run_value *value) {
    for (uint32_t i = b->first_fault[node]; i != 0; i = b->lane_faults[i - 1].next) {
        lane_fault struck = b->lane_faults[i - 1];
        const lf_fault *fault = &b->faults[struck.lane];
        uint64_t *words = (uint64_t *)value->part;
        bool line = lf_bit(words, struck.lane) != (struck.literal & 1);
        if (lf_fault_covers(fault, cycle) && fault->kind != (line ? LF_STUCK1 : LF_STUCK0))
            words[struck.lane / 64] ^= UINT64_C(1) << struck.lane % 64;
    }
}

ALWAYS_INLINE void update(run_block_state *b, uint32_t node, const run_value *value) {
    b->changed[node] = values_differ(b->values[node].part, value->part, (vec){0}, RUN_VECTORS);
    copy_value(b->values[node].part, value->part, RUN_VECTORS);
}

ALWAYS_INLINE run_value uniform_value(bool bit) {
    run_value value;
    for (size_t i = 0; i < RUN_VECTORS; i++)
        value.part[i] = spread(bit);
    return value;
}

ALWAYS_INLINE run_value literal_value(const run_block_state *b, lf_literal literal) {
    run_value value = uniform_value(literal & 1);
    for (size_t i = 0; i < RUN_VECTORS; i++)
        value.part[i] ^= b->values[lf_literal_node(literal)].part[i];
    return value;
}

static void evaluate_cycle(run_block_state *b, uint32_t cycle) {
    const lf_program *program = b->program;
    memset(b->changed, 0, program->first_state);
    for (; b->next_change < program->change_count; b->next_change++) {
        lf_input_change change = program->changes[b->next_change];
        if (change.cycle > cycle)
            break;
        run_value value = change.bit < LF_INPUT_0 ? b->operands[change.bit]
                                                  : uniform_value(change.bit == LF_INPUT_1);
        update(b, change.node, &value);
    }
    for (uint32_t node = program->first_state; node < program->first_gate; node++) {
        strike_lanes(b, node, cycle, &b->next[node - program->first_state]);
        update(b, node, &b->next[node - program->first_state]);
    }
    const run_value *values = b->values;
    uint8_t *changed = b->changed;
    const uint32_t *first_fault = b->first_fault;
    const lf_node *gates = program->nodes;
    for (uint32_t node = program->first_gate, end = program->node_count; node < end; node++) {
        lf_node gate = gates[node];
        if (!((cycle == 0) | changed[gate.select] | changed[gate.low] | changed[gate.high] |
              first_fault[node])) {
            changed[node] = 0;
            continue;
        }
        run_value value;
        for (size_t i = 0; i < RUN_VECTORS; i++)
            value.part[i] = choose(values[gate.select].part[i], values[gate.low].part[i],
                                   values[gate.high].part[i] ^ spread(gate.invert));
        if (first_fault[node])
            strike_lanes(b, node, cycle, &value);
        update(b, node, &value);
    }
}

static void store_state(run_block_state *b) {
    const lf_program *program = b->program;
    for (uint32_t bit = 0; bit < program->first_gate - program->first_state; bit++) {
        const vec *next = b->next[bit].part;
        b->next[bit] = literal_value(b, program->next[bit]);
        for (size_t i = 0; i < LINE_VECTORS; i++)
            b->state_differs.part[i] |=
                (next[i] ^ next[LINE_VECTORS + i]) & b->running.part[LINE_VECTORS + i];
    }
}

static void sample_literal(const run_block_state *b, lf_literal literal, const run_value *lanes,
                           run_value *sampled) {
    run_value value = literal_value(b, literal);
    for (size_t i = 0; i < RUN_VECTORS; i++)
        sampled->part[i] |= value.part[i] & lanes->part[i];
}

static void end_lanes(run_block_state *b, uint32_t cycle) {
    const lf_program *program = b->program;
    run_value ending = uniform_value(false);
    sample_literal(b, program->done, &b->running, &ending);
    if (!any_lane(ending.part, RUN_VECTORS))
        return;
    for (uint32_t bit = 0; bit < program->result_bits; bit++)
        sample_literal(b, program->result[bit], &ending, &b->result[bit]);
    for (int flag = 0; flag < LF_FLAG_COUNT; flag++)
        sample_literal(b, program->flags[flag], &ending, &b->flags[flag]);
    for (size_t lane = 0; lane < RUN_LANES; lane++)
        if (lf_bit((const uint64_t *)ending.part, lane))
            b->done_cycles[lane] = cycle;
    for (size_t i = 0; i < RUN_VECTORS; i++)
        b->running.part[i] ^= ending.part[i];
}

static void simulate_block(run_block_state *b) {
    const lf_program *program = b->program;
    for (uint32_t node = 0; node < program->first_state; node++)
        b->values[node] = uniform_value(program->initial[node]);
    for (uint32_t node = program->first_state; node < program->first_gate; node++)
        b->next[node - program->first_state] = uniform_value(program->initial[node]);
    b->running = uniform_value(true);
    b->state_differs = uniform_value(false);
    b->next_change = 0;
    memset(b->flags, 0, sizeof b->flags);
    memset(b->done_cycles, 0xff, sizeof b->done_cycles);
    memset(b->result, 0, program->result_bits * sizeof *b->result);
    for (uint32_t cycle = 0; cycle <= program->timeout && any_lane(b->running.part, RUN_VECTORS);
         cycle++) {
        evaluate_cycle(b, cycle);
        store_state(b);
        if (cycle >= program->from)
            end_lanes(b, cycle);
    }
    planes_to_lanes((const vec *)b->result, program->result_bits, RUN_VECTORS, b->words);
}

static uint8_t flags_of(const run_block_state *b, size_t lane) {
    unsigned flags = 0;
    for (int flag = 0; flag < LF_FLAG_COUNT; flag++)
        flags |= (unsigned)lf_bit((const uint64_t *)b->flags[flag].part, lane) << flag;
    return (uint8_t)flags;
}

static lf_outcome outcome_of(const run_block_state *b, size_t lane) {
    size_t words = lf_words(b->program->result_bits), twin = lane + LINE_LANES;
    if (b->done_cycles[lane] == LF_NONE)
        return LF_HANG;
    if (memcmp(b->words + lane * words, b->words + twin * words, words * sizeof *b->words) != 0)
        return LF_VALUE;
    bool shows = lf_bit((const uint64_t *)b->state_differs.part, lane) ||
                 flags_of(b, lane) != flags_of(b, twin) ||
                 b->done_cycles[lane] != b->done_cycles[twin];
    return shows ? LF_STATE : LF_MASKED;
}

static bool run_lanes(const lf_vector_engine *engine, run_block_state *b, const lf_runs *runs,
                      size_t first, size_t lanes, lf_error *err) {
    const lf_program *program = b->program;
    size_t count = LF_MIN(lanes, runs->count - first), words = lf_words(program->result_bits);
    const uint64_t *operands = runs->operands + first * program->operand_words;
    b->faults = runs->faults ? runs->faults + first : NULL;
    if (!place_faults(b, &engine->options->design->netlist, count, err))
        return false;
    operands_to_planes(program, operands, count, lanes, RUN_VECTORS, (vec *)b->operands);
    simulate_block(b);
    if (runs->results)
        memcpy(runs->results + first * words, b->words, count * words * sizeof *b->words);
    for (size_t lane = 0; lane < count; lane++) {
        if (runs->flags)
            runs->flags[first + lane] = flags_of(b, lane);
        if (runs->done_cycles)
            runs->done_cycles[first + lane] = b->done_cycles[lane];
        if (runs->outcomes)
            runs->outcomes[first + lane] = (uint8_t)outcome_of(b, lane);
    }
    return true;
}

static bool new_values(run_value **values, size_t count, lf_error *err) {
    return (*values = lf_calloc_aligned(count, sizeof **values, err)) != NULL;
}

// One thread's part: takes blocks of runs from `next` until none is left.
static bool run_blocks(const lf_vector_engine *engine, const lf_runs *runs, _Atomic size_t *next,
                       lf_error *err) {
    const lf_program *program = engine->program;
    size_t lanes = runs->outcomes ? LINE_LANES : RUN_LANES;
    size_t first = atomic_fetch_add(next, lanes);
    if (first >= runs->count)
        return true;
    run_block_state b = {.program = program};
    bool ok = new_values(&b.values, program->node_count, err) &&
              new_values(&b.next, program->first_gate - program->first_state, err) &&
              new_values(&b.operands, program->used_words * 64, err) &&
              new_values(&b.result, program->result_bits, err) &&
              LF_NEW(b.words, RUN_LANES * lf_words(program->result_bits), err) &&
              LF_NEW(b.changed, program->node_count, err) &&
              LF_NEW(b.first_fault, program->node_count, err);
    for (; ok && first < runs->count; first = atomic_fetch_add(next, lanes))
        ok = run_lanes(engine, &b, runs, first, lanes, err);
    void *arrays[] = {b.values, b.next,    b.operands,    b.result,
                      b.words,  b.changed, b.first_fault, b.lane_faults};
    for (size_t i = 0; i < LF_COUNT_OF(arrays); i++)
        free(arrays[i]);
    return ok;
}

#endif
