// The inner loop: spreads differences from a frame through one cycle's gates, event by event.
#ifndef SIM_VECTOR_SETTLE_H
#define SIM_VECTOR_SETTLE_H

#include "sim/vector/simd.h"

// In `faulty`, until the gate's turn comes: this bit and an index into `forced`.
#define FORCED UINT32_C(0x80000000)

ALWAYS_INLINE const vec *value_of(const sweep_worker *w, const uint32_t *slots, uint32_t node) {
    uint32_t golden = slots[node], faulty = w->faulty[node];
    return at_slot(w->arena, LF_MAX(golden, faulty));
}

ALWAYS_INLINE void enqueue(uint64_t *queue, uint64_t *summary, uint32_t node) {
    queue[node / 64] |= UINT64_C(1) << (node % 64);
    summary[node / 4096] |= UINT64_C(1) << (node / 64 % 64);
}

static void enqueue_more_readers(sweep_worker *w, uint32_t node) {
    const lf_lists *readers = &w->engine->graph->readers;
    for (uint32_t i = readers->start[node] + INLINE_READERS; i < readers->start[node + 1]; i++)
        enqueue(w->queue, w->queue_summary, readers->items[i]);
}

// Gives a node the value at `slot` and queues its readers.
static void set_faulty(sweep_worker *w, uint32_t node, uint32_t slot) {
    const event_gate *gate = &w->engine->gates[node];
    w->faulty[node] = slot;
    w->touched[w->touched_count++] = node;
    w->stored[w->stored_count] = node;
    w->stored_count += gate->is_stored;
    for (int i = 0; i < INLINE_READERS; i++)
        enqueue(w->queue, w->queue_summary, gate->readers[i]);
    if (gate->more_readers)
        enqueue_more_readers(w, node);
}

static void apply_fault(sweep_worker *w, const forced_node *forced, vec *value) {
    if (forced->word != LF_NONE) {
        uint64_t *word = (uint64_t *)value + forced->word;
        *word = (*word & ~forced->clear) ^ forced->flip;
        return;
    }
    const vec *running = of_mask(&w->running);
    for (size_t i = 0; i < w->vectors; i++)
        value[i] = (value[i] & ~(running[i] & forced->clear)) ^ (running[i] & forced->flip);
}

// Gates are numbered after their inputs, so taking the lowest queued one evaluates each once.
ALWAYS_INLINE void settle_lines(sweep_worker *w, const uint32_t *restrict slots, uint32_t first,
                                uint32_t last, uint32_t lines) {
    const event_gate *restrict gates = w->engine->gates;
    uint64_t *restrict queue = w->queue, *restrict summary = w->queue_summary, *arena = w->arena;
    uint32_t *restrict faulty = w->faulty;
    uint32_t *restrict touched = w->touched + w->touched_count;
    uint32_t *restrict stored = w->stored + w->stored_count;
    uint32_t slot = w->next_scratch;
    for (uint32_t part = first / 4096, end = w->engine->summary_words; part < end; part++) {
        for (uint64_t words; (words = summary[part]) != 0;) {
            uint32_t word = part * 64 + (uint32_t)__builtin_ctzll(words);
            uint64_t waiting = queue[word];
            uint32_t node = word * 64 + (uint32_t)__builtin_ctzll(waiting);
            queue[word] = waiting &= waiting - 1;
            summary[part] = words & (words - (waiting == 0));

            const event_gate *gate = &gates[node];
            const vec *s = at_slot(arena, LF_MAX(slots[gate->select], faulty[gate->select]));
            const vec *l = at_slot(arena, LF_MAX(slots[gate->low], faulty[gate->low]));
            const vec *h = at_slot(arena, LF_MAX(slots[gate->high], faulty[gate->high]));
            const vec *golden = at_slot(arena, slots[node]);
            vec *out = at_slot(arena, slot);
            vec invert = (vec)((vec32){0} + gate->invert), moved = {0};
#pragma GCC unroll 16
            for (uint32_t i = 0; i < lines * LINE_VECTORS; i++) {
                vec value = out[i] = choose(s[i], l[i], h[i] ^ invert);
                moved |= value ^ golden[i];
            }
            if (__builtin_expect(faulty[node] != 0, 0)) {
                apply_fault(w, &w->forced[faulty[node] - FORCED], out);
                moved = spread(values_differ(out, golden, (vec){0}, w->vectors));
                faulty[node] = 0;
            }
            if (!is_set(moved))
                continue;
            faulty[node] = slot;
            slot += lines;
            *touched++ = node;
            *stored = node;
            stored += gate->is_stored;
            if (node == last)
                goto settled;
#pragma GCC unroll 4
            for (int i = 0; i < INLINE_READERS; i++)
                enqueue(queue, summary, gate->readers[i]);
            if (gate->more_readers)
                enqueue_more_readers(w, node);
        }
        if (part == last / 4096)
            break;
    }
settled:
    w->touched_count = (uint32_t)(touched - w->touched);
    w->stored_count = (uint32_t)(stored - w->stored);
    w->next_scratch = slot;
}

// Evaluates the queued gates, none of which is before `first`, and all that they change. `last`,
// unless it is LF_NONE, dominates them, and its readers are left alone.
static void settle(sweep_worker *w, const uint32_t *slots, uint32_t first, uint32_t last) {
    switch (w->trace->lines) {
    case 1:
        settle_lines(w, slots, first, last, 1);
        break;
    case 2:
        settle_lines(w, slots, first, last, 2);
        break;
    case 4:
        settle_lines(w, slots, first, last, 4);
        break;
    default:
        settle_lines(w, slots, first, last, MAX_LINES);
    }
}

static void restore_golden(sweep_worker *w) {
    uint32_t *restrict faulty = w->faulty;
    for (const uint32_t *node = w->touched, *end = node + w->touched_count; node < end; node++)
        faulty[*node] = 0;
    w->touched_count = w->stored_count = 0;
    w->next_scratch = w->scratch;
}

#endif
