// The kernels' arguments, and the functions that queue them. All pointers are the device's.
#ifndef ABFT_LIB_CUDA_KERNELS_H
#define ABFT_LIB_CUDA_KERNELS_H

#include "abft/lib/core/screen.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

// A block of threads sweeps a tile this wide, in steps this high.
enum { ABFT_TILE_COLUMNS = 128, ABFT_TILE_STEP = 32 };

// Cuts `length` elements into parts, and each part into `per_part` segments of at most `size`.
typedef struct {
    size_t length, partition, size, parts, per_part;
} abft_cut;

// Sums of `lines` lines, by part, segment and line.
typedef struct {
    abft_moments *values;
    size_t parts, segments, lines;
} abft_partials;

// With weights, which have one segment, part p of `out` is the dot product with their part p.
// No `out.values`: this direction is not wanted.
typedef struct {
    abft_partials out, weights;
    abft_cut cut; // of the elements along a line
} abft_direction;

typedef struct {
    abft_view matrix; // its column step is 1
    abft_direction rows, columns;
} abft_gpu_sweep;

typedef enum { ABFT_UNMARKED, ABFT_MARKED_WITHIN_BOUND, ABFT_MARKED } abft_mark_state;

typedef struct {
    double residual, threshold;
    size_t state; // an abft_mark_state, this wide so that no padding is left unwritten
} abft_mark;

// In the host's memory, which the kernels can reach.
typedef struct {
    int marked;
} abft_signal;

typedef struct {
    abft_product product;
    abft_profile profile; // its partition is not 0
    abft_partials factors[ABFT_SIDES], addends[ABFT_SIDES], result[ABFT_SIDES];
    abft_mark *marks; // the rows' by part and line, then the columns'
    abft_signal *signal;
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

cudaError_t abft_queue_sweep(const abft_gpu_sweep *sweep, cudaStream_t stream);
// Adds up the segments of each part.
cudaError_t abft_queue_gather(const abft_partials *from, const abft_partials *to,
                              cudaStream_t stream);
cudaError_t abft_queue_marking(const abft_gpu_checks *checks, cudaStream_t stream);
cudaError_t abft_queue_repair(const abft_gpu_repair *repair, cudaStream_t stream);
// The relative error of each element of a product with one row.
cudaError_t abft_queue_estimates(const abft_product *line, double *errors, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
