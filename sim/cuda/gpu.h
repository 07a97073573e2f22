// The interface to the CUDA plug-in. It is private, so the plug-in comes from the same build.
#ifndef SIM_CUDA_GPU_H
#define SIM_CUDA_GPU_H

#include "sim/schedule/counters.h"
#include "sim/schedule/task.h"

enum {
    LF_GPU_LANES = 4096, // a warp's: 128 bits a thread
    LF_GPU_BLOCKS = 64,  // in a wave, so that its longest task is a small part of it
    LF_GPU_WAVES = 2,    // in flight: one is copied while the other is simulated
};

// A recorded block of operand sets, as the vector engine holds it, and its tasks.
typedef struct {
    size_t first_operand;
    uint32_t operand_count;
    const uint64_t *values; // from `first_slot` on, 64 bytes a slot
    uint32_t first_slot, first_probe_slot, end_slot;
    lf_clean_run clean;
    lf_task *tasks; // the probes first
    size_t task_count, probe_count;
} lf_gpu_block;

// What a wave has counted for its operand sets. There are none if the sweep does not ask for it.
typedef struct {
    size_t first_operand, operand_count;
    const uint64_t *rows; // [row * operand_count + operand set]
} lf_gpu_counts;

typedef struct lf_gpu lf_gpu;

// A sweep is `begin`, `collect` and `count` for each wave, `collect` for those still in flight, and
// `finish`.
typedef struct {
    const char *version;
    bool (*check)(lf_error *err);
    lf_gpu *(*open)(const lf_graph *graph, const lf_network *network, lf_error *err);
    void (*close)(lf_gpu *gpu);
    // The blocks' values will lie in `arena`, which is the same each time and outlives `close`.
    bool (*begin)(lf_gpu *gpu, const lf_layout *layout, const lf_counters *totals, void *arena,
                  size_t arena_bytes, lf_error *err);
    // Waits for the earliest wave in flight, if any. Its counts last until the next call.
    bool (*collect)(lf_gpu *gpu, lf_gpu_counts *counts, lf_error *err);
    // Copies the blocks, which the caller may then reuse, and starts on their tasks without
    // waiting.
    bool (*count)(lf_gpu *gpu, const lf_gpu_block *blocks, uint32_t count, lf_error *err);
    // Adds the counts by site and class to the totals.
    bool (*finish)(lf_gpu *gpu, lf_counters *totals, lf_error *err);
} lf_gpu_driver;

struct lf_gpu {
    const lf_gpu_driver *driver;
    size_t block_bytes; // the most that one wave's values and frames may take
};

// NULL, with the reason, unless the plug-in loads and finds a GPU that it can use.
const lf_gpu_driver *lf_gpu_load(lf_error *err);

#endif
