// One warp following a fault from cycle to cycle. sim/vector/follow.h gives the reasoning.
#ifndef SIM_CUDA_FOLLOW_CUH
#define SIM_CUDA_FOLLOW_CUH

#include "sim/cuda/settle.cuh"

struct warp_outcomes {
    lanes running, visible, wrong, hung;
    lanes *error_planes; // this thread's part of the first, zeroed; null where none is wanted
};

__device__ inline const lf_frame &frame_at(const device_block &block, uint32_t cycle) {
    return block.frames[min(cycle, block.last_frame)];
}

// Returns the literals that `settle` must hold.
__device__ inline warp_fault strike(warp_state &w, warp_fault fault, lanes running) {
    uint32_t node = *fault.next / 2;
    if (node >= w.program.first_gate) {
        for (const lf_literal *literal = fault.next + w.thread; literal < fault.end;
             literal += WARP)
            set_bit(w.bitmap, *literal / 2);
        return fault;
    }
    __syncwarp();
    bool was_faulty = is_faulty(w, node);
    lanes value = value_of(w, node) ^ running;
    in_register(w, node, w.program.gates[node].own_register) = value;
    __syncwarp();
    if (!was_faulty)
        set_faulty(w, node);
    return {};
}

__device__ inline lanes difference_of(const warp_state &w, uint32_t node) {
    return is_faulty(w, node) ? value_of(w, node) ^ golden_at(w, w.slots[node]) : lanes{};
}

__device__ inline void sample_result(const warp_state &w, const device_block &block, lanes ending,
                                     bool on_time, warp_outcomes &out) {
    const device_program &program = w.program;
    for (uint32_t base = 0; base < program.result_bits; base += WARP) {
        bool matters = base + w.thread < program.result_bits &&
                       (!on_time || is_faulty(w, program.result[base + w.thread] / 2));
        for (uint32_t bits = __ballot_sync(WHOLE_WARP, matters); bits; bits &= bits - 1) {
            uint32_t bit = base + __ffs(bits) - 1;
            lf_literal literal = program.result[bit];
            lanes error = ending & (value_of(w, literal / 2) ^ spread(literal & 1) ^
                                    golden_at(w, block.result[bit]));
            out.wrong = out.wrong | error;
            if (out.error_planes)
                out.error_planes[bit * block.threads] =
                    out.error_planes[bit * block.threads] | error;
        }
    }
    for (int flag = 0; flag < LF_FLAG_COUNT; flag++)
        out.visible = out.visible | (ending & difference_of(w, program.flags[flag] / 2));
}

__device__ inline void sample_outputs(const warp_state &w, const device_block &block,
                                      uint32_t cycle, warp_outcomes &out) {
    lanes due = golden_at(w, cycle <= block.last_end ? block.frames[cycle].ending : 0);
    lanes ending = out.running & (value_of(w, w.program.done / 2) ^ spread(w.program.done & 1));
    out.visible = out.visible | (ending ^ (out.running & due));
    out.running = out.running ^ ending;
    if (any_lane(ending))
        sample_result(w, block, ending, !any_lane(ending & ~due), out);
}

__device__ inline bool stores_live_bit(const warp_state &w, const uint8_t *next_marks) {
    bool live = false;
    for (uint32_t i = w.thread; i < w.stored_count; i += WARP) {
        const device_gate &gate = w.program.gates[w.stored[i]];
        for (uint32_t j = gate.first_store; j < gate.first_store + gate.store_count; j++)
            live |= next_marks[w.program.first_state + w.program.stores[j]] & LF_LIVE_VALUE;
    }
    return __any_sync(WHOLE_WARP, live);
}

struct warp_carry {
    const uint32_t *next_slots;
    lanes running;
    uint32_t count;
    bool stationary; // so far, every bit carried out has come in with the same value
};

__device__ inline void carry_bit(const warp_state &w, uint32_t bit, lanes next, warp_carry &carry) {
    uint32_t node = w.program.first_state + bit;
    lanes golden = golden_at(w, carry.next_slots[node]);
    lanes difference = (next ^ spread(w.program.next[bit] & 1) ^ golden) & carry.running;
    if (!any_lane(difference))
        return;
    if (carry.stationary)
        carry.stationary = !any_lane(value_of(w, node) ^ golden ^ difference);
    w.registers[(size_t)(2 * bit + (w.parity ^ 1)) * WARP] = golden ^ difference;
    if (w.thread == 0)
        w.carried[carry.count] = node;
    carry.count++;
}

__device__ inline void carry_state(const warp_state &w, const device_block &block, uint32_t cycle,
                                   warp_carry &carry) {
    for (uint32_t i = 0; i < w.stored_count; i++) {
        uint32_t node = w.stored[i];
        const device_gate gate = w.program.gates[node];
        lanes next = in_register(w, node, gate.own_register);
        for (uint32_t j = gate.first_store; j < gate.first_store + gate.store_count; j++)
            carry_bit(w, w.program.stores[j], next, carry);
    }
    for (uint32_t i = 0; cycle >= block.last_frame && i < block.restless_count; i++) {
        uint32_t bit = block.restless[i], node = w.program.next[bit] / 2;
        if (!is_faulty(w, node))
            carry_bit(w, bit, golden_at(w, w.slots[node]), carry);
    }
}

__device__ inline bool drop_unneeded(const warp_state &w, const uint8_t *marks, uint32_t &count) {
    bool known = false;
    __syncwarp();
    for (uint32_t i = w.thread; i < count; i += WARP)
        known |= marks[w.carried[i]] & LF_KNOWN;
    if (__any_sync(WHOLE_WARP, known))
        return false;
    uint32_t kept = 0;
    for (uint32_t i = w.thread; i - w.thread < count; i += WARP) {
        uint32_t node = i < count ? w.carried[i] : 0;
        uint32_t needed = __ballot_sync(WHOLE_WARP, i < count && marks[node] & LF_NEEDED);
        __syncwarp();
        if (needed >> w.thread & 1)
            w.carried[kept + __popc(needed & ((1U << w.thread) - 1))] = node;
        kept += __popc(needed);
    }
    count = kept;
    return true;
}

// Probes are written while others read, so these accesses pass the processor's own cache.
__device__ inline lanes load_shared(const lanes *from) {
    ulonglong2 value = __ldcg(reinterpret_cast<const ulonglong2 *>(from));
    return {value.x, value.y};
}

__device__ inline bool look_up_outcomes(const warp_state &w, const device_block &block,
                                        const device_sweep &sweep, uint32_t cycle, uint32_t count,
                                        warp_outcomes &out) {
    if (count > (sweep.has_sink ? LF_MOST_PROBED_BITS_FOR_SINK : LF_MOST_PROBED_BITS))
        return false;
    const lf_frame frame = block.frames[cycle];
    auto difference = [&](uint32_t node) {
        return w.registers[(size_t)(2 * (node - w.program.first_state) + (cycle & 1)) * WARP] ^
               golden_at(w, frame.slots[node]);
    };
    auto probe = [&](uint32_t node) {
        const volatile uint32_t *slot = &frame.probes[node - w.program.first_state];
        return __shfl_sync(WHOLE_WARP, *slot, 0);
    };
    lanes seen = {};
    __syncwarp();
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = w.carried[i];
        lanes wrong_bit = difference(node);
        if (any_lane(seen & wrong_bit) || (frame.marks[node] & LF_LIVE_VALUE && probe(node) == 0))
            return false;
        seen = seen | wrong_bit;
    }
    __threadfence();
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = w.carried[i];
        if (!(frame.marks[node] & LF_LIVE_VALUE))
            continue;
        const lanes *kept = w.values + (size_t)(probe(node) - w.first_slot) * 4;
        lanes wrong_bit = difference(node), wrong = wrong_bit & load_shared(kept);
        out.wrong = out.wrong | wrong;
        out.hung = out.hung | (wrong_bit & load_shared(kept + block.threads));
        for (uint32_t bit = 0; out.error_planes && bit < w.program.result_bits; bit++) {
            lanes &plane = out.error_planes[bit * block.threads];
            plane = plane | (wrong & load_shared(kept + (2 + bit) * block.threads));
        }
    }
    return true;
}

// Simulates the `running` lanes, and leaves the state, value and hang lanes in the other masks.
__device__ inline void follow(warp_state &w, const device_block &block, const device_sweep &sweep,
                              const lf_task &task, warp_fault fault, warp_outcomes &out) {
    const device_program &program = w.program;
    uint32_t came_in = 0;
    bool late = false, unseen = true, known_intact = true;
    for (uint32_t cycle = task.cycle;; cycle++) {
        const lf_frame frame = frame_at(block, cycle);
        w.slots = frame.slots;
        w.parity = cycle & 1;
        for (uint32_t i = 0; i < came_in; i++)
            set_faulty(w, w.carried[i]);
        bool struck = cycle - task.cycle < sweep.duration,
             matters = late || (came_in && !known_intact);
        for (const lf_literal *literal = fault.next; !matters && literal < fault.end; literal++)
            matters = frame.marks[*literal / 2] & (LF_LIVE_STATE | (came_in ? LF_NEEDED : 0));
        warp_fault held = struck && matters ? strike(w, fault, out.running) : warp_fault{};
        settle(w, program.first_gate, program.node_count - 1, held, out.running);

        for (uint32_t i = 0; unseen && i < w.stored_count; i++)
            out.visible = out.visible | (out.running & difference_of(w, w.stored[i]));
        if (cycle >= program.from)
            sample_outputs(w, block, cycle, out);
        uint32_t alive = cycle < block.last_end ? block.frames[cycle + 1].alive : 0;
        late = any_lane(out.running & ~golden_at(w, alive));
        unseen = cycle + 1 < task.reach.state && any_lane(out.running & ~out.visible);
        bool goes_on = cycle < program.timeout && any_lane(out.running) &&
                       (late || unseen || cycle + 1 < task.reach.value ||
                        stores_live_bit(w, block.frames[cycle + 1].marks));
        if (goes_on) {
            bool steady =
                !struck || (program.timeout - task.cycle < sweep.duration && sweep.kind != LF_SEU);
            warp_carry carry = {frame_at(block, cycle + 1).slots, out.running, 0,
                                steady && cycle >= block.last_frame};
            carry_state(w, block, cycle, carry);
            goes_on = !carry.stationary || carry.count != came_in;
            came_in = carry.count;
            known_intact = cycle < block.last_end && cycle + 1 >= task.reach.known &&
                           drop_unneeded(w, block.frames[cycle + 1].marks, came_in);
            if (!late && block.has_probes)
                goes_on = !look_up_outcomes(w, block, sweep, cycle + 1, came_in, out);
        }
        restore_golden(w, 0, program.node_count - 1);
        if (!goes_on)
            break;
    }
    out.hung = out.hung | (out.running & spread(late));
    out.visible = out.visible & ~out.wrong & ~out.hung;
}

#endif
