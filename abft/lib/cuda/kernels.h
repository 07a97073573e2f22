// The kernels' arguments, and the functions that queue them. All pointers are the device's.
#ifndef ABFT_LIB_CUDA_KERNELS_H
#define ABFT_LIB_CUDA_KERNELS_H

#include "abft/lib/core/screen.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ABFT_BLOCK_THREADS = 256, ABFT_TILE_COLUMNS = 128 };

// Cuts `length` elements into parts, and each part into `per_part` segments of at most `size`.
typedef struct {
    unsigned length, partition, size, parts, per_part;
} abft_cut;

// Sums of `lines` lines, by part, segment and line.
typedef struct {
    abft_moments *values;
    size_t parts, segments, lines;
} abft_partials;

// Sums the rows of a matrix. With weights, which have one segment, part p of `out` is the dot
// product with their part p. Without, its `terms` are fingerprints of the elements' bits. A block
// takes one segment of `block_lines` rows.
typedef struct {
    abft_view matrix;
    abft_cut cut; // of a row
    abft_partials out, weights;
    unsigned block_lines;  // a power of 2, from 8 to ABFT_BLOCK_THREADS
    unsigned thread_parts; // of the weights, that a block takes at once: 0, 1 or 2
    unsigned bands;        // of `block_lines` rows
    unsigned rounds;       // of `thread_parts`
    size_t blocks;
} abft_line_sweep;

// Sums the rows and the columns of a matrix in one pass. A block takes one segment of each.
typedef struct {
    abft_view matrix; // its column step is 1
    abft_cut cuts[ABFT_SIDES];
    abft_partials out[ABFT_SIDES];
} abft_tile_sweep;

typedef enum { ABFT_UNMARKED, ABFT_MARKED_WITHIN_BOUND, ABFT_MARKED } abft_mark_state;

typedef struct {
    double residual, threshold;
    size_t state; // an abft_mark_state, this wide so that no padding is left unwritten
} abft_mark;

// The last thing that a check writes. By then nothing reads the matrices any more.
typedef enum { ABFT_PENDING, ABFT_NONE_MARKED, ABFT_SOME_MARKED } abft_signal;

// Of blocks that have got to some point. Each is 0 between kernels.
typedef struct {
    unsigned encoding;
    unsigned long long marking; // the upper half counts those with a mark
} abft_block_counts;

typedef struct {
    abft_product product;
    abft_profile profile; // its partition is not 0
    abft_partials factors[ABFT_SIDES], addends[ABFT_SIDES], result[ABFT_SIDES];
    abft_mark *marks;    // the rows' by part and line, then the columns'
    abft_signal *signal; // in the host's memory
    abft_block_counts *blocks;
} abft_gpu_checks;

typedef struct {
    unsigned replaced, stubborn;
} abft_repair_counts;

// One line of one partition, and what recomputing it gave. Both views have a single row.
typedef struct {
    abft_product line;
    abft_view recomputed;
    double threshold;
    const abft_mark *crossings; // by element, if those that are marked are to be looked at
    abft_repair_counts *counts;
} abft_gpu_repair;

typedef struct {
    cudaStream_t stream;
    bool early; // its blocks may start before the kernel ahead has ended, and wait for that there
} abft_launch;

// Whether the kernels, as built for the current device, know how to wait.
cudaError_t abft_can_launch_early(bool *can);

// Both must have the same `thread_parts`.
cudaError_t abft_queue_lines(const abft_line_sweep sweeps[ABFT_SIDES], cudaStream_t stream);
// The weighted sweeps may use what the plain ones give.
cudaError_t abft_queue_encoding(const abft_line_sweep plain[ABFT_SIDES],
                                const abft_line_sweep weighted[ABFT_SIDES],
                                abft_block_counts *blocks, cudaStream_t stream);
cudaError_t abft_queue_tiles(const abft_tile_sweep *sweep, abft_launch launch);
// Adds up the segments of each part.
cudaError_t abft_queue_gather(const abft_partials from[ABFT_SIDES],
                              const abft_partials to[ABFT_SIDES], cudaStream_t stream);
// These two mark the checks and signal. The second also sums the result, in one segment a part.
cudaError_t abft_queue_marking(const abft_gpu_checks *checks, abft_launch launch);
cudaError_t abft_queue_lines_and_marking(const abft_line_sweep sweeps[ABFT_SIDES],
                                         const abft_gpu_checks *checks, abft_launch launch);
cudaError_t abft_queue_repair(const abft_gpu_repair *repair, cudaStream_t stream);
// The relative error of each element of a product with one row.
cudaError_t abft_queue_estimates(const abft_product *line, double *errors, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
