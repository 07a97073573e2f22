// One warp spreading the differences from a frame through one cycle's gates. Control flow is the
// same in all its threads, and each thread keeps to its own lanes of a value.
#ifndef SIM_CUDA_SETTLE_CUH
#define SIM_CUDA_SETTLE_CUH

#include "sim/cuda/device.cuh"

struct warp_state {
    const device_program &program;
    unsigned thread;
    lanes *registers; // this thread's part of register 0
    // A set bit means queued ahead of the gate being evaluated, and faulty behind it.
    uint32_t *bitmap;
    uint32_t *stored, *carried; // faulty nodes that are stored; faulty bits for the next cycle
    uint32_t stored_count;
    const lanes *values;
    uint32_t first_slot;
    const uint32_t *slots;
    uint32_t parity; // of the cycle
};

// The literals that a fault holds, in ascending order. A null `next` is no fault.
struct warp_fault {
    const lf_literal *next, *end;
    lf_fault_kind kind;
};

__device__ inline lanes golden_at(const warp_state &w, uint32_t slot) {
    return slot <= LF_SLOT_1 ? spread(slot != 0) : w.values[(size_t)(slot - w.first_slot) * 4];
}

__device__ inline bool is_faulty(const warp_state &w, uint32_t node) {
    return w.bitmap[node / 32] >> (node % 32) & 1;
}

__device__ inline lanes &in_register(const warp_state &w, uint32_t node, uint32_t number) {
    return w.registers[(size_t)(number + (node < w.program.first_gate ? w.parity : 0)) * WARP];
}

__device__ inline lanes value_of(const warp_state &w, uint32_t node) {
    return is_faulty(w, node) ? in_register(w, node, w.program.gates[node].own_register)
                              : golden_at(w, w.slots[node]);
}

__device__ inline void set_bit(uint32_t *bitmap, uint32_t node) {
    atomicOr(&bitmap[node / 32], 1U << (node % 32));
}

// `reader` is this thread's among the first 32, fetched early to hide its latency.
__device__ inline void pass_on(warp_state &w, uint32_t node, const device_gate &gate,
                               uint32_t reader) {
    if (w.thread < gate.reader_count)
        set_bit(w.bitmap, reader);
    for (uint32_t i = w.thread + WARP; i < gate.reader_count; i += WARP)
        set_bit(w.bitmap, w.program.readers[gate.first_reader + i]);
    if (gate.store_count && w.thread == 0)
        w.stored[w.stored_count] = node;
    w.stored_count += gate.store_count != 0;
}

__device__ inline uint32_t first_reader(const warp_state &w, const device_gate &gate) {
    return w.thread < gate.reader_count ? w.program.readers[gate.first_reader + w.thread] : 0;
}

// The node's register has its faulty value. The warp synchronizes before it reads the bitmap again.
__device__ inline void set_faulty(warp_state &w, uint32_t node) {
    const device_gate gate = w.program.gates[node];
    if (w.thread == 0)
        set_bit(w.bitmap, node);
    pass_on(w, node, gate, first_reader(w, gate));
}

__device__ inline lanes apply_fault(lf_fault_kind kind, lf_literal literal, lanes value,
                                    lanes running) {
    bool stuck = kind == LF_STUCK0 || kind == LF_STUCK1;
    return choose(running, value, stuck ? spread((kind == LF_STUCK1) != (literal & 1)) : ~value);
}

// The lowest queued gate from `first` on, if it is not far past `last`; else LF_NONE.
__device__ inline uint32_t next_queued(const warp_state &w, uint32_t first, uint32_t last) {
    __syncwarp();
    for (uint32_t base = first / 32; base <= last / 32; base += WARP) {
        uint32_t word = base + w.thread, bits = word <= last / 32 ? w.bitmap[word] : 0;
        if (word == first / 32)
            bits &= WHOLE_WARP << (first % 32);
        uint32_t node = __reduce_min_sync(WHOLE_WARP, bits ? word * 32 + __ffs(bits) - 1 : LF_NONE);
        if (node != LF_NONE)
            return node;
    }
    return LF_NONE;
}

// Evaluates the queued gates from `first` through `last`, and all that they change there.
__device__ inline void settle(warp_state &w, uint32_t first, uint32_t last, warp_fault fault,
                              lanes running) {
    uint32_t forced = fault.next != fault.end ? *fault.next : LF_NONE;
    uint32_t previous = LF_NONE;
    lanes value = {};
    for (uint32_t node = first; (node = next_queued(w, node, last)) <= last; previous = node++) {
        const device_gate gate = w.program.gates[node];
        // All lookups come before any value is used, so that their latencies overlap.
        uint32_t reader = first_reader(w, gate), own_slot = w.slots[node];
        uint32_t select_slot = w.slots[gate.select], low_slot = w.slots[gate.low];
        uint32_t high_slot = w.slots[gate.high];
        auto fetch = [&](uint32_t input, uint32_t number, uint32_t slot) {
            bool faulty = is_faulty(w, input);
            const lanes *from = faulty ? &in_register(w, input, number)
                                       : w.values + (size_t)(slot - w.first_slot) * 4;
            lanes fetched = input == previous ? value : spread(slot != 0);
            if (input != previous && (faulty || slot > LF_SLOT_1))
                fetched = *from;
            return fetched;
        };
        lanes select = fetch(gate.select, gate.select_register, select_slot);
        lanes low = fetch(gate.low, gate.low_register, low_slot);
        lanes high = fetch(gate.high, gate.high_register, high_slot);
        lanes golden = golden_at(w, own_slot);
        value = choose(select, low, high ^ spread(gate.invert));
        if (node == forced / 2) {
            value = apply_fault(fault.kind, forced, value, running);
            forced = ++fault.next != fault.end ? *fault.next : LF_NONE;
        }
        __syncwarp();
        if (!any_lane(value ^ golden)) {
            if (w.thread == 0)
                atomicAnd(&w.bitmap[node / 32], ~(1U << (node % 32)));
            continue;
        }
        w.registers[(size_t)gate.own_register * WARP] = value;
        if (node != last || last + 1 == w.program.node_count)
            pass_on(w, node, gate, reader);
    }
    __syncwarp();
}

// No bit outside first .. last is set.
__device__ inline void restore_golden(warp_state &w, uint32_t first, uint32_t last) {
    __syncwarp();
    for (uint32_t word = first / 32 + w.thread; word <= last / 32; word += WARP)
        w.bitmap[word] = 0;
    w.stored_count = 0;
    __syncwarp();
}

#endif
