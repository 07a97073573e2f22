// The inner loop: spreads differences from a frame through one cycle's tables, event by event.
#ifndef SIM_VECTOR_SETTLE_H
#define SIM_VECTOR_SETTLE_H

#include "sim/vector/tables.h"

// In `faulty`, until the table's turn comes: this bit and an index into `edits`.
#define EDITED UINT32_C(0x80000000)

ALWAYS_INLINE size_t vectors(const sweep_worker *w) {
    return w->vectors;
}

// From one value to the next, where they lie side by side.
ALWAYS_INLINE size_t value_stride(const sweep_worker *w) {
    return w->vectors;
}

ALWAYS_INLINE void apply_table(const sweep_worker *w, unsigned bits, const vec *a, const vec *b,
                               const vec *c, vec *out) {
    table_functions[bits](a, b, c, out, w->vectors);
}

ALWAYS_INLINE vec *golden_at(const sweep_worker *w, uint32_t slot) {
    return at_slot(w->arena, slot);
}

ALWAYS_INLINE bool is_faulty(const sweep_worker *w, uint32_t node) {
    return w->faulty[node] != 0;
}

ALWAYS_INLINE const vec *value_of(const sweep_worker *w, const uint32_t *slots, uint32_t node) {
    uint32_t golden = slots[node], faulty = w->faulty[node];
    return at_slot(w->arena, LF_MAX(golden, faulty));
}

ALWAYS_INLINE uint32_t bit_slot(const sweep_worker *w, uint32_t node, uint32_t cycle) {
    return w->scratch + (2 * (node - w->program->first_state) + (cycle & 1)) * w->lines;
}

// Where a stored bit's faulty value is kept in `cycle`.
ALWAYS_INLINE vec *faulty_bit(const sweep_worker *w, uint32_t node, uint32_t cycle) {
    return at_slot(w->arena, bit_slot(w, node, cycle));
}

ALWAYS_INLINE vec *level_mask(const sweep_worker *w, uint32_t set, uint32_t mask) {
    return at_slot(w->arena,
                   w->scratch +
                       (w->network->register_count + set * LF_MASKS_IN_SET + mask) * w->lines);
}

ALWAYS_INLINE vec *in_register(const sweep_worker *w, uint32_t number) {
    return at_slot(w->arena, w->scratch + number * w->lines);
}

static void run_steps(const sweep_worker *w, const lf_step *steps, uint32_t first, uint32_t end) {
    uint64_t *arena = w->arena;
    uint32_t scratch = w->scratch, lines = w->lines;
    size_t n = w->vectors;
    for (uint32_t i = first; i < end; i++) {
        lf_step step = steps[i];
        const vec *in[3];
#pragma GCC unroll 3
        for (int j = 0; j < 3; j++) {
            uint32_t own = scratch + (step.in[j] - LF_IN_REGISTER) * lines;
            in[j] = at_slot(arena, step.in[j] & LF_IN_REGISTER ? own : step.in[j]);
        }
        table_functions[step.bits](in[0], in[1], in[2], at_slot(arena, scratch + step.out * lines),
                                   n);
    }
}

ALWAYS_INLINE uint32_t load_probe(const uint32_t *probe) {
    return __atomic_load_n(probe, __ATOMIC_ACQUIRE);
}

ALWAYS_INLINE void store_probe(uint32_t *probe,
                               uint32_t slot) { // NOLINT(readability-non-const-parameter)
    __atomic_store_n(probe, slot, __ATOMIC_RELEASE);
}

ALWAYS_INLINE void set_queued(uint64_t *queue, uint32_t node) {
    queue[node / 64] |= UINT64_C(1) << (node % 64);
}

static __attribute__((noinline)) void queue_all_readers(const sweep_worker *w, uint32_t node) {
    const lf_lists *readers = &w->network->readers;
    for (uint32_t i = readers->start[node], end = readers->start[node + 1]; i < end; i++)
        set_queued(w->queue, readers->items[i]);
}

static void widen_queue(sweep_worker *w, uint32_t first, uint32_t last) {
    w->first_queued = LF_MIN(w->first_queued, first);
    w->last_queued = LF_MAX(w->last_queued, last);
}

static void set_bit_faulty(sweep_worker *w, uint32_t node, uint32_t cycle) {
    const lf_lists *readers = &w->network->readers;
    w->faulty[node] = bit_slot(w, node, cycle);
    w->touched[w->touched_count++] = node;
    w->observed[w->observed_count] = node;
    w->observed_count += w->graph->observed[node];
    if (lf_lists_size(readers, node) != 0)
        widen_queue(w, readers->items[readers->start[node]],
                    readers->items[readers->start[node + 1] - 1]);
    queue_all_readers(w, node);
}

// Begins a cycle, with the carried bits faulty.
static void admit_carried(sweep_worker *w, uint32_t cycle) {
    for (uint32_t i = 0; i < w->carried_count; i++)
        set_bit_faulty(w, w->carried[i], cycle);
}

static void force_table(sweep_worker *w, uint32_t node, uint8_t bits,
                        const lf_forced_node *forced) {
    w->edits[w->edit_count] = (table_edit){forced, w->faulty[node], bits};
    w->faulty[node] = EDITED | w->edit_count++;
    set_queued(w->queue, node);
    widen_queue(w, node, node);
}

static __attribute__((noinline)) void apply_edited_table(sweep_worker *w, uint32_t node,
                                                         const vec *a, const vec *b, const vec *c,
                                                         vec *out) {
    uint32_t link = w->faulty[node];
    w->faulty[node] = 0;
    if (w->edits[link - EDITED].forced->word == LF_NONE) {
        apply_table(w, w->edits[link - EDITED].bits, a, b, c, out);
        return;
    }
    lane_mask value;
    apply_table(w, w->network->tables[node].bits, a, b, c, of_mask(&value));
    for (; link != 0; link = w->edits[link - EDITED].next) {
        const table_edit *edit = &w->edits[link - EDITED];
        uint32_t word = edit->forced->word;
        uint64_t edited = lf_look_up(edit->bits, ((const uint64_t *)a)[word],
                                     ((const uint64_t *)b)[word], ((const uint64_t *)c)[word]);
        value.words[word] ^= (value.words[word] ^ edited) & edit->forced->lanes;
    }
    copy_value(out, of_mask(&value), w->vectors);
}

ALWAYS_INLINE const vec *input_value(uint64_t *arena, const uint32_t *slots, const uint32_t *faulty,
                                     uint32_t node) {
    size_t golden = slots[node], own = faulty[node];
    return (const vec *)(arena + LF_MAX(golden, own) * LINE_WORDS);
}

// Both evaluate a table, and return whether its value differs from `golden`. On few lanes, guessing
// the wrong function to call costs more than computing every table in one way.
enum { MOST_BRANCHLESS_LINES = 4 / LINE_VECTORS };

ALWAYS_INLINE bool evaluate_by_terms(const uint32_t terms[8], const vec *a, const vec *b,
                                     const vec *c, vec *out, const vec *golden, uint32_t lines) {
    vec has[8], changed = spread(false);
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        has[i] = (vec)((vec32){0} + terms[i]);
#pragma GCC unroll 8
    for (size_t i = 0; i < (size_t)lines * LINE_VECTORS; i++) {
        vec x = a[i], y = b[i];
        vec without_c = (has[0] ^ (has[1] & x)) ^ (y & (has[2] ^ (has[3] & x)));
        vec with_c = (has[4] ^ (has[5] & x)) ^ (y & (has[6] ^ (has[7] & x)));
        vec value = without_c ^ (c[i] & with_c);
        changed |= value ^ golden[i];
        out[i] = value;
    }
    return is_set(changed);
}

// Most differences show in any one line, which spares fetching the rest of `golden`. Tables take
// different lines as their `sample`, or they would fill only an eighth of the cache.
ALWAYS_INLINE bool evaluate_by_call(unsigned bits, const vec *a, const vec *b, const vec *c,
                                    vec *out, const vec *golden, uint32_t lines, size_t sample) {
    size_t n = (size_t)lines * LINE_VECTORS;
    __builtin_prefetch(golden + sample);
    table_functions[bits](a, b, c, out, n);
    return values_differ(out + sample, golden + sample, spread(false), LINE_VECTORS) ||
           values_differ(out, golden, spread(false), n);
}

// Samples a changed node of the result at once. Returns whether all running lanes are wrong now.
static bool spoils_all_lanes(sweep_worker *w, uint32_t node, const vec *faulty, const vec *golden) {
    if (lf_lists_size(&w->graph->results, node) == 0)
        return false;
    w->observed_count -= lf_lists_size(&w->graph->stores, node) == 0;
    const vec *running = of_mask(&w->running);
    vec *wrong = of_mask(&w->outcomes[LF_VALUE]), right = spread(false);
    for (size_t i = 0, n = w->vectors; i < n; i++) {
        wrong[i] |= (faulty[i] ^ golden[i]) & running[i];
        right |= wrong[i] ^ running[i];
    }
    return !is_set(right);
}

// Takes the tables after `node` off the queue, with their edits.
static void empty_queue(sweep_worker *w, uint32_t node, uint64_t waiting, uint32_t last) {
    w->queue[node / 64] = waiting;
    for (uint32_t word = node / 64; word <= last / 64; word++) {
        for (waiting = w->queue[word]; waiting; waiting &= waiting - 1)
            w->faulty[word * 64 + (uint32_t)__builtin_ctzll(waiting)] = 0;
        w->queue[word] = 0;
    }
}

// Tables are numbered after their inputs, so taking the lowest queued one evaluates each once. The
// queue's current word stays in a register, so finding the next table waits for no store.
ALWAYS_INLINE void settle_lines(sweep_worker *w, const uint32_t *slots, uint32_t stop,
                                uint32_t lines) {
    const event_table *tables = w->engine->tables;
    const uint32_t(*terms)[8] = w->engine->terms;
    uint64_t *queue = w->queue, *arena = w->arena;
    uint32_t *faulty = w->faulty, *touched = w->touched + w->touched_count;
    uint32_t last = w->last_queued;
    for (uint32_t word = w->first_queued / 64; word <= last / 64; word++) {
        uint64_t waiting = queue[word];
        if (waiting == 0)
            continue;
        do {
            uint32_t node = word * 64 + (uint32_t)__builtin_ctzll(waiting);
            waiting &= waiting - 1;
            const event_table *table = &tables[node];
            const vec *a = input_value(arena, slots, faulty, table->in[0]);
            const vec *b = input_value(arena, slots, faulty, table->in[1]);
            const vec *c = input_value(arena, slots, faulty, table->in[2]);
            uint32_t traits = table->traits, slot = w->scratch + (traits >> REGISTER_SHIFT) * lines;
            vec *out = at_slot(arena, slot);
            const vec *golden = at_slot(arena, slots[node]);
            bool changed = false;
            if (__builtin_expect(faulty[node] != 0, 0)) {
                apply_edited_table(w, node, a, b, c, out);
                changed = values_differ(out, golden, spread(false), (size_t)lines * LINE_VECTORS);
            } else if (lines <= MOST_BRANCHLESS_LINES) {
                changed = evaluate_by_terms(terms[traits & 255], a, b, c, out, golden, lines);
            } else {
                size_t sample = node % MAX_LINES * w->filled_lines / MAX_LINES * LINE_VECTORS;
                changed = evaluate_by_call(traits & 255, a, b, c, out, golden, lines, sample);
            }
            if (!changed)
                continue;
            faulty[node] = slot;
            *touched++ = node;
            if (node == stop)
                break;
            if (__builtin_expect(traits & (IS_OBSERVED | MORE_READERS), 0)) {
                w->observed[w->observed_count] = node;
                w->observed_count += (traits & IS_OBSERVED) != 0;
                if (w->is_last && traits & IS_OBSERVED && spoils_all_lanes(w, node, out, golden)) {
                    empty_queue(w, node, waiting, last);
                    last = 0;
                    break;
                }
                if (traits & MORE_READERS)
                    queue_all_readers(w, node);
            }
            waiting |= table->near;
            last = LF_MAX(last, table->far[0]);
#pragma GCC unroll 4
            for (int i = 0; i < FAR_READERS; i++)
                set_queued(queue, table->far[i]);
        } while (waiting);
        queue[word] = 0;
    }
    w->touched_count = (uint32_t)(touched - w->touched);
    w->first_queued = UINT32_MAX;
    w->last_queued = w->edit_count = 0;
}

// Evaluates the queued tables and all that they change. `stop`, unless it is LF_NONE, dominates
// them, and its readers are left alone.
static void settle(sweep_worker *w, const uint32_t *slots, uint32_t stop) {
    switch (w->lines) {
    case 1:
        settle_lines(w, slots, stop, 1);
        break;
    case 2:
        settle_lines(w, slots, stop, 2);
        break;
    case 4:
        settle_lines(w, slots, stop, 4);
        break;
    default:
        settle_lines(w, slots, stop, MAX_LINES);
    }
}

static void settle_last(sweep_worker *w, const uint32_t *slots) {
    w->is_last = true;
    settle(w, slots, LF_NONE);
    w->is_last = false;
}

static void restore_golden(sweep_worker *w) {
    uint32_t *faulty = w->faulty;
    for (const uint32_t *node = w->touched, *end = node + w->touched_count; node < end; node++)
        faulty[*node] = 0;
    w->touched_count = w->observed_count = 0;
}

#endif
