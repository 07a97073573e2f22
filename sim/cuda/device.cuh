// What the kernels are given, and their 128 lanes a thread.
#ifndef SIM_CUDA_DEVICE_CUH
#define SIM_CUDA_DEVICE_CUH

extern "C" {
#include "sim/cuda/gpu.h"
#include "sim/method/types.h"
}

#define METHOD static __device__ __forceinline__

constexpr unsigned WARP = 32, WHOLE_WARP = 0xffffffff;
constexpr size_t SLOT_VECTORS = 4;
// Counts by operand set are bit planes that warps add to atomically, in several copies so that few
// warps meet in one.
constexpr unsigned COUNTER_COPIES = 8, COUNTER_LEVELS = 40;
constexpr size_t COUNTER_SIZE = COUNTER_COPIES * COUNTER_LEVELS * WARP; // a row of a block

using count_t = unsigned long long;

struct alignas(16) vec {
    count_t low, high;
};

METHOD vec operator^(vec a, vec b) {
    return {a.low ^ b.low, a.high ^ b.high};
}

METHOD vec operator&(vec a, vec b) {
    return {a.low & b.low, a.high & b.high};
}

METHOD vec operator|(vec a, vec b) {
    return {a.low | b.low, a.high | b.high};
}

METHOD void operator|=(vec &a, vec b) {
    a = a | b;
}

METHOD vec operator~(vec a) {
    return {~a.low, ~a.high};
}

METHOD vec spread(bool bit) {
    return {bit ? ~0ULL : 0, bit ? ~0ULL : 0};
}

METHOD bool is_set(vec value) {
    return __any_sync(WHOLE_WARP, (value.low | value.high) != 0);
}

// Everything that one event reads.
struct alignas(16) device_table {
    uint32_t in[3], bits;
    uint32_t in_registers[3], own_register;
    uint32_t near;                 // the readers in its own word of the bitmap
    uint32_t first_far, far_count; // the others, among the network's
    uint32_t last_reader;
};
constexpr uint32_t IS_OBSERVED = 1 << 8; // in `bits`

// A block, with some or all of its tasks.
struct device_block {
    vec *values; // from `first_slot` on
    lf_clean_run clean;
    const lf_task *tasks;
    vec *counters;                              // [row][copy][level][thread]
    size_t first_operand, first_task, end_task; // tasks are numbered through the wave
    uint32_t operand_count, first_slot;
};

// Each warp's own memory. Its bitmap is in shared memory where `bitmaps` is null.
struct device_scratch {
    vec *values; // the registers, then the levels' masks
    uint32_t *lists, *bitmaps;
    lf_forced_node *forced;
    uint16_t *edits;
    uint32_t value_count, list_size, bitmap_words, most_forced;
};

// The processor's structures point to copies on the device, as far as the method reads them.
struct device_job {
    lf_program program;
    lf_graph graph;
    lf_network network;
    lf_layout layout;
    lf_sweep sweep;
    const device_table *tables;
    vec *uniform; // the values at LF_SLOT_0 and LF_SLOT_1
    device_scratch scratch;

    uint32_t cycle_count, lane_rows;
    count_t *by_site, *by_class;

    const device_block *blocks;
    count_t *next_task;
    size_t task_count;
};

#endif
