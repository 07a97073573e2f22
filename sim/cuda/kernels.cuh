// The kernels: warps take tasks, and count their outcomes.
#ifndef SIM_CUDA_KERNELS_CUH
#define SIM_CUDA_KERNELS_CUH

#include "sim/cuda/report.cuh"

// The method stands on the above.
#include "sim/method/regions.h"

constexpr unsigned WARPS_PER_GROUP = 4, GROUPS_PER_PROCESSOR = 6;

template <bool shared_bitmap>
__global__ void __launch_bounds__(WARPS_PER_GROUP *WARP, GROUPS_PER_PROCESSOR)
    run_tasks(const __grid_constant__ device_job job) {
    extern __shared__ uint32_t shared_bitmaps[];
    const device_scratch &scratch = job.scratch;
    size_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
    sweep_worker w = {};
    w.job = &job;
    w.program = &job.program;
    w.graph = &job.graph;
    w.network = &job.network;
    w.layout = &job.layout;
    w.sweep = &job.sweep;
    w.scratch = scratch.values + warp * scratch.value_count * WARP + FIRST_ITEM;
    w.bitmap = shared_bitmap ? shared_bitmaps + threadIdx.x / WARP * scratch.bitmap_words
                             : scratch.bitmaps + warp * scratch.bitmap_words;
    w.edits = scratch.edits + warp * scratch.bitmap_words * 32;
    w.observed = scratch.lists + 2 * warp * scratch.list_size;
    w.carried = w.observed + scratch.list_size;
    w.forced = scratch.forced + warp * scratch.most_forced;
    w.last_set = job.program.node_count - 1;
    restore_golden(&w);
    for (w.block = job.blocks;;) {
        count_t taken = FIRST_ITEM == 0 ? atomicAdd(job.next_task, 1ULL) : 0;
        size_t number = __shfl_sync(WHOLE_WARP, taken, 0);
        if (number >= job.task_count)
            return;
        while (number >= w.block->end_task)
            w.block++;
        w.clean = &w.block->clean;
        w.golden = w.block->values - w.block->first_slot * SLOT_VECTORS + FIRST_ITEM;
        run_task(&w, &w.block->tasks[number - w.block->first_task]);
    }
}

// One thread for each lane and row: the grid is lanes x blocks x rows.
__global__ void sum_counters(const device_block *blocks, uint64_t *rows, size_t operand_count) {
    const device_block &block = blocks[blockIdx.y];
    unsigned lane = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned row = blockIdx.z;
    if (lane >= block.operand_count)
        return;
    count_t count = 0;
    for (unsigned copy = 0; copy < COUNTER_COPIES; copy++) {
        auto words = reinterpret_cast<const count_t *>(counter_of(block, copy, row));
        for (unsigned level = 0; level < COUNTER_LEVELS; level++)
            count += (words[level * WARP * 2 + lane / 64] >> (lane % 64) & 1) << level;
    }
    rows[row * operand_count + block.first_operand - blocks[0].first_operand + lane] = count;
}

#endif
