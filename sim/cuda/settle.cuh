// One warp spreading the differences from a frame through one cycle's tables. Control flow is the
// same in all its threads, and each thread keeps to its own lanes of a value.
#ifndef SIM_CUDA_SETTLE_CUH
#define SIM_CUDA_SETTLE_CUH

#include "sim/cuda/device.cuh"

#include "sim/method/values.h"

#define FIRST_ITEM (threadIdx.x % WARP)
constexpr unsigned ITEM_STEP = WARP;
constexpr uint16_t EDITED = 1 << 8;

struct sweep_worker {
    const device_job *job;
    const lf_program *program;
    const lf_graph *graph;
    const lf_network *network;
    const lf_layout *layout;
    const lf_sweep *sweep;
    const device_block *block;
    const lf_clean_run *clean;

    vec running, spare, outcomes[LF_OUTCOME_COUNT];
    vec *scratch, *golden; // this thread's part of register 0, and of slot 0 if the block had it
    // A set bit means queued ahead of the table being evaluated, and faulty behind it.
    uint32_t *bitmap;
    uint32_t first_set, last_set; // bounds; UINT32_MAX and 0 when it is empty
    uint16_t *edits;              // [node]: EDITED and a table's faulty bits, or 0
    uint32_t last_edited, parity;
    uint32_t *observed, *carried;
    uint32_t touched_count, observed_count, carried_count;
    lf_forced_node *forced;
    uint32_t forced_count;
};

METHOD vec *of_mask(vec *mask) {
    return mask;
}

METHOD size_t vectors(const sweep_worker *) {
    return 1;
}

METHOD size_t value_stride(const sweep_worker *) {
    return WARP;
}

METHOD bool any_item(bool own) {
    return __any_sync(WHOLE_WARP, own);
}

METHOD void stay_in_step() {
    __syncwarp();
}

METHOD vec look_up(unsigned bits, vec a, vec b, vec c) {
    auto pair = [&](unsigned row) {
        return choose(a, spread(bits >> row & 1), spread(bits >> (row + 1) & 1));
    };
    return choose(c, choose(b, pair(0), pair(2)), choose(b, pair(4), pair(6)));
}

METHOD void apply_table(const sweep_worker *, unsigned bits, const vec *a, const vec *b,
                        const vec *c, vec *out) {
    *out = look_up(bits, *a, *b, *c);
}

METHOD vec *golden_at(const sweep_worker *w, uint32_t slot) {
    return (slot <= LF_SLOT_1 ? w->job->uniform + FIRST_ITEM : w->golden) + slot * SLOT_VECTORS;
}

METHOD vec *in_register(const sweep_worker *w, uint32_t number) {
    return w->scratch + (size_t)number * WARP;
}

METHOD vec *faulty_bit(const sweep_worker *w, uint32_t node, uint32_t cycle) {
    return in_register(w, 2 * (node - w->program->first_state) + (cycle & 1));
}

METHOD vec *level_mask(const sweep_worker *w, uint32_t set, uint32_t mask) {
    return in_register(w, w->network->register_count + set * LF_MASKS_IN_SET + mask);
}

METHOD bool is_faulty(const sweep_worker *w, uint32_t node) {
    return w->bitmap[node / 32] >> node % 32 & 1;
}

METHOD const vec *value_of(const sweep_worker *w, const uint32_t *slots, uint32_t node) {
    if (!is_faulty(w, node))
        return golden_at(w, slots[node]);
    return in_register(w, w->network->registers[node] +
                              (node < w->program->first_gate ? w->parity : 0));
}

METHOD uint32_t load_probe(const uint32_t *probe) {
    uint32_t slot = __shfl_sync(WHOLE_WARP, *static_cast<const volatile uint32_t *>(probe), 0);
    __threadfence();
    return slot;
}

METHOD void store_probe(uint32_t *probe, uint32_t slot) {
    __threadfence();
    __syncwarp();
    if (FIRST_ITEM == 0)
        atomicExch(probe, slot);
}

METHOD void set_bit(sweep_worker *w, uint32_t node) {
    atomicOr(&w->bitmap[node / 32], 1U << node % 32);
}

// Sets the bits of a stored bit and its readers, and returns the last of them.
METHOD uint32_t set_with_readers(sweep_worker *w, uint32_t node, uint32_t first, uint32_t step) {
    const lf_lists &readers = w->network->readers;
    uint32_t last = node;
    set_bit(w, node);
    for (uint32_t i = readers.start[node] + first, end = readers.start[node + 1]; i < end;
         i += step)
        set_bit(w, last = readers.items[i]);
    return last;
}

METHOD void widen_bounds(sweep_worker *w, uint32_t first, uint32_t last) {
    w->first_set = min(w->first_set, __reduce_min_sync(WHOLE_WARP, first));
    w->last_set = max(w->last_set, __reduce_max_sync(WHOLE_WARP, last));
}

METHOD void set_bit_faulty(sweep_worker *w, uint32_t node, uint32_t) {
    __syncwarp();
    widen_bounds(w, node, set_with_readers(w, node, FIRST_ITEM, WARP));
    if (w->graph->observed[node])
        w->observed[w->observed_count++] = node;
    __syncwarp();
}

// Begins a cycle, with the carried bits faulty. Each thread takes one of them.
METHOD void admit_carried(sweep_worker *w, uint32_t cycle) {
    w->parity = cycle & 1;
    for (uint32_t base = 0; base < w->carried_count; base += WARP) {
        bool has_bit = base + FIRST_ITEM < w->carried_count;
        uint32_t node = has_bit ? w->carried[base + FIRST_ITEM] : UINT32_MAX;
        widen_bounds(w, node, has_bit ? set_with_readers(w, node, 0, 1) : 0);
        uint32_t observed = __ballot_sync(WHOLE_WARP, has_bit && w->graph->observed[node]);
        if (observed >> FIRST_ITEM & 1)
            w->observed[w->observed_count + __popc(observed & ((1U << FIRST_ITEM) - 1))] = node;
        w->observed_count += __popc(observed);
    }
    __syncwarp();
}

METHOD void force_table(sweep_worker *w, uint32_t node, uint8_t bits, const lf_forced_node *) {
    if (FIRST_ITEM == node % 32) {
        w->edits[node] = EDITED | bits;
        set_bit(w, node);
    }
    w->first_set = min(w->first_set, node);
    w->last_set = max(w->last_set, node);
    w->last_edited = max(w->last_edited, node);
}

// The first word from `word` on with a set bit, or one past the bounds.
METHOD uint32_t next_word(const sweep_worker *w, uint32_t word) {
    uint32_t last = w->last_set / 32;
    __syncwarp();
    for (; word <= last; word += WARP) {
        uint32_t own = word + FIRST_ITEM;
        if (uint32_t set = __ballot_sync(WHOLE_WARP, own <= last && w->bitmap[own] != 0))
            return word + __ffs(set) - 1;
    }
    return word;
}

METHOD vec fetch(const sweep_worker *w, uint32_t source) {
    if (source <= LF_SLOT_1)
        return spread(source != 0);
    return *(source & LF_IN_REGISTER ? in_register(w, source - LF_IN_REGISTER)
                                     : w->golden + source * SLOT_VECTORS);
}

METHOD void run_steps(const sweep_worker *w, const lf_step *steps, uint32_t first, uint32_t end) {
    uint32_t previous = 0;
    vec value = spread(false);
    for (uint32_t base = first; base < end; base += WARP) {
        lf_step own = steps[min(base + FIRST_ITEM, end - 1)];
        for (uint32_t owner = 0, count = min(WARP, end - base); owner < count; owner++) {
            auto from_owner = [&](uint32_t field) { return __shfl_sync(WHOLE_WARP, field, owner); };
            auto input = [&](int i) {
                uint32_t source = from_owner(own.in[i]);
                return source == previous ? value : fetch(w, source);
            };
            vec a = input(0), b = input(1), c = input(2);
            uint32_t rest = from_owner(own.out << 8 | own.bits);
            previous = LF_IN_REGISTER + (rest >> 8);
            *in_register(w, rest >> 8) = value = look_up(rest, a, b, c);
        }
    }
}

// Each thread looks up all that its own table of the word needs, so that an event waits for
// nothing but its values.
METHOD void settle_word(sweep_worker *w, const uint32_t *slots, uint32_t word, uint32_t stop) {
    const uint32_t own = word * 32 + FIRST_ITEM, first_gate = w->program->first_gate;
    device_table table = w->job->tables[own];
    uint32_t waiting = w->bitmap[word], faulty = 0;
    if (word == first_gate / 32) {
        faulty = waiting & ((1U << first_gate % 32) - 1);
        waiting ^= faulty;
    }
    if (own <= w->last_edited && w->edits[own] != 0) {
        table.bits = (table.bits & IS_OBSERVED) | (w->edits[own] ^ EDITED);
        w->edits[own] = 0;
    }
    uint32_t sources[3], own_slot = own < w->program->node_count ? slots[own] : 0;
    for (int i = 0; i < 3; i++) {
        table.in_registers[i] += LF_IN_REGISTER + (table.in[i] < first_gate ? w->parity : 0);
        sources[i] = slots[table.in[i]];
        if (table.in[i] / 32 != word && is_faulty(w, table.in[i]))
            sources[i] = table.in_registers[i];
    }
    uint32_t previous = 0;
    vec value = spread(false);
    while (waiting) {
        unsigned owner = __ffs(waiting) - 1;
        auto from_owner = [&](uint32_t field) { return __shfl_sync(WHOLE_WARP, field, owner); };
        auto input = [&](int i) {
            bool is_near = table.in[i] / 32 == word && faulty >> table.in[i] % 32 & 1;
            uint32_t source = from_owner(is_near ? table.in_registers[i] : sources[i]);
            return previous != 0 && source == previous ? value : fetch(w, source);
        };
        waiting &= waiting - 1;
        vec a = input(0), b = input(1), c = input(2);

        vec golden = fetch(w, from_owner(own_slot));
        uint32_t bits = from_owner(table.bits), first_far = from_owner(table.first_far);
        uint32_t far_count = from_owner(table.far_count);
        const uint32_t *far = w->network->readers.items + first_far;
        uint32_t reader = FIRST_ITEM < far_count ? far[FIRST_ITEM] : 0;
        vec result = look_up(bits, a, b, c);
        if (!is_set(result ^ golden))
            continue;
        previous = LF_IN_REGISTER + from_owner(table.own_register);
        *in_register(w, previous - LF_IN_REGISTER) = value = result;
        faulty |= 1U << owner;
        if (word * 32 + owner == stop)
            break;
        if (bits & IS_OBSERVED)
            w->observed[w->observed_count++] = word * 32 + owner;
        waiting |= from_owner(table.near);
        w->last_set = max(w->last_set, from_owner(table.last_reader));
        if (reader != 0)
            set_bit(w, reader);
        for (uint32_t i = FIRST_ITEM + WARP; i < far_count; i += WARP)
            set_bit(w, far[i]);
    }
    __syncwarp();
    w->bitmap[word] = faulty;
    w->touched_count += __popc(faulty);
}

// Evaluates the queued tables and all that they change. `stop`, unless it is LF_NONE, dominates
// them, and its readers are left alone.
METHOD void settle(sweep_worker *w, const uint32_t *slots, uint32_t stop) {
    uint32_t word = max(w->first_set, w->program->first_gate) / 32;
    for (; (word = next_word(w, word)) <= w->last_set / 32; word++)
        settle_word(w, slots, word, stop);
    w->last_edited = 0;
}

METHOD void settle_last(sweep_worker *w, const uint32_t *slots) {
    settle(w, slots, LF_NONE);
}

METHOD void restore_golden(sweep_worker *w) {
    __syncwarp();
    for (uint32_t word = w->first_set / 32 + FIRST_ITEM; word <= w->last_set / 32; word += WARP)
        w->bitmap[word] = 0;
    w->first_set = UINT32_MAX;
    w->last_set = w->touched_count = w->observed_count = 0;
    __syncwarp();
}

#endif
