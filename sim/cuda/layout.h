// A program as the GPU reads it. Thousands of warps each hold faulty values, so a node's value
// has a register in its warp's scratch that is reused once the node's last reader has run.
#ifndef SIM_CUDA_LAYOUT_H
#define SIM_CUDA_LAYOUT_H

#include "sim/graph.h"

#include <stdalign.h>

// Stored bit i alternates from cycle to cycle between registers 2 i and 2 i + 1.
typedef struct {
    alignas(16) uint32_t select;
    uint32_t low, high, invert;
    uint32_t select_register, low_register, high_register, own_register;
    uint32_t first_reader, reader_count;
    uint32_t first_store, store_count;
} lf_gpu_gate;

// Returns the gates, [node], for the caller to free.
lf_gpu_gate *lf_gpu_lay_out(const lf_graph *graph, uint32_t *register_count, lf_error *err);

#endif
