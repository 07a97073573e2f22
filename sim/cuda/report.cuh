// One warp counting a site's outcomes. The GPU serves no sink, so it keeps no errors.
#ifndef SIM_CUDA_REPORT_CUH
#define SIM_CUDA_REPORT_CUH

#include "sim/cuda/settle.cuh"

METHOD bool has_sink(const sweep_worker *) {
    return false;
}

METHOD vec *error_plane(sweep_worker *, uint32_t) {
    return nullptr;
}

METHOD void forget_errors(sweep_worker *) {
}
METHOD void keep_errors(sweep_worker *, uint32_t) {
}
METHOD void mix_errors(sweep_worker *, uint32_t, uint32_t, uint32_t, const vec *) {
}
METHOD void report_masked(sweep_worker *, const lf_task *, const lf_member *, uint32_t) {
}

METHOD vec *counter_of(const device_block &block, unsigned copy, unsigned row) {
    return block.counters + (size_t)(row * COUNTER_COPIES + copy) * COUNTER_LEVELS * WARP;
}

// Each plane's old bits say which lanes carry, whatever other warps add meanwhile.
METHOD void count_by_lane(vec *plane, vec carry) {
    for (; carry.low | carry.high; plane += WARP) {
        count_t low = carry.low ? atomicXor(&plane->low, carry.low) : 0;
        count_t high = carry.high ? atomicXor(&plane->high, carry.high) : 0;
        carry = carry & vec{low, high};
    }
}

// Counts the lanes at each of `repeats` start cycles from `cycle` on.
METHOD void count_outcome(const sweep_worker *w, uint32_t position, uint32_t cycle,
                          uint32_t repeats, int outcome, vec lanes) {
    const device_job &job = *w->job;
    count_t count = __reduce_add_sync(WHOLE_WARP, __popcll(lanes.low) + __popcll(lanes.high));
    if (count == 0 || repeats == 0)
        return;
    if (FIRST_ITEM == 0)
        atomicAdd(&job.by_site[(size_t)position * LF_OUTCOME_COUNT + outcome], count * repeats);
    size_t cell =
        (size_t)(job.sweep.classes ? job.sweep.classes[position] : 0) * job.cycle_count + cycle;
    for (uint32_t i = FIRST_ITEM; i < repeats; i += WARP)
        atomicAdd(&job.by_class[(cell + i) * LF_OUTCOME_COUNT + outcome], count);
    vec *planes = counter_of(*w->block, blockIdx.x % COUNTER_COPIES,
                             lf_lane_row(w->sweep, position, outcome));
    for (; job.sweep.by_operand && repeats; repeats &= repeats - 1)
        count_by_lane(planes + (__ffs(repeats) - 1) * WARP + FIRST_ITEM, lanes);
    __syncwarp();
}

// The task's repeats show in the same lanes, as `state`.
METHOD void count_site(sweep_worker *w, const lf_task *task, uint32_t position, int outcome,
                       const vec *lanes) {
    count_outcome(w, position, task->cycle, outcome == LF_STATE ? 1 + task->repeats : 1, outcome,
                  *lanes);
    if (outcome != LF_STATE && task->repeats > 0)
        count_outcome(w, position, task->cycle + 1, task->repeats, LF_STATE, *lanes);
}

METHOD void report_site(sweep_worker *w, const lf_task *task, uint32_t position, uint32_t) {
#pragma unroll
    for (int outcome = LF_STATE; outcome < LF_OUTCOME_COUNT; outcome++)
        count_site(w, task, position, outcome, &w->outcomes[outcome]);
}

#endif
