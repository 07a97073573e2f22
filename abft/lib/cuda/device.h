// A GPU's streams and memory, and the steps of a protected product on it.
#ifndef ABFT_LIB_CUDA_DEVICE_H
#define ABFT_LIB_CUDA_DEVICE_H

#include "abft/lib/core/check.h"
#include "abft/lib/cuda/kernels.h"
#include "abft/lib/handle/handle.h"

#include <cublas_v2.h>
#include <lineflip/abft_cuda.h>

struct abft_cuda {
    abft_handle *handle;
    abft_backend backend;
    int device;
    cublasHandle_t cublas;
    cudaStream_t stream; // the current call's
    cudaStream_t side;   // encodes while the product runs
    cudaEvent_t inputs_ready, encoded;
    abft_signal *signal;
    abft_block_counts *blocks; // on the device
    bool early;                // as in abft_launch
    bool spins;                // the program lets threads spin while they wait for the device
    abft_buffer memory;        // on the device
    abft_status error;         // of the current call; 0 for none

    size_t memory_limit;  // for tests
    size_t wanted_blocks; // blocks are given less work until a sweep has this many
    size_t cache_size;    // a product whose matrices fit in it is small
};

// Each is true for success. Otherwise it keeps the first error, and says in the message `what`
// failed.
bool abft_cuda_ok(abft_cuda *gpu, cudaError_t error, const char *what);
bool abft_cublas_ok(abft_cuda *gpu, cublasStatus_t status, const char *what);
#define ABFT_CUDA(gpu, function, ...) abft_cuda_ok(gpu, function(__VA_ARGS__), #function)

// These two queue their work on the call's stream. Both views of a copy have the call's layout.
bool abft_cuda_multiply(abft_cuda *gpu, const abft_call *call);
bool abft_cuda_copy(abft_cuda *gpu, abft_view to, abft_view from);

// Waits for the copy.
bool abft_cuda_download(abft_cuda *gpu, void *to, const void *from, size_t size);

// Where everything of one product lies in device memory.
typedef struct {
    abft_call call;
    abft_gpu_checks checks;
    bool has_factors;
    bool small; // launches cost more than passes, so each block sums whole lines
    // By the side that they serve: B's row sums and A times those; A's column sums and B times
    // those.
    abft_line_sweep plain[ABFT_SIDES], weighted[ABFT_SIDES];
    abft_line_sweep addend_lines[ABFT_SIDES], result_lines[ABFT_SIDES]; // of a small product
    abft_tile_sweep addend_tiles, result_tiles;                         // of any other
    size_t counts[ABFT_SIDES];                                          // of checks
    void *line; // room for one line of doubles
    abft_repair_counts *repairs;
} abft_plan;

bool abft_cuda_plan(abft_cuda *gpu, const abft_call *call, abft_plan *plan);

// The product, of one row, that check `index` of a side covers. `at` gets its first row and column.
abft_product abft_cuda_line(const abft_plan *plan, abft_side side, size_t index,
                            size_t at[ABFT_SIDES]);

// Encodes, multiplies and checks; checks alone. Both wait, and leave the answer in gpu->signal.
bool abft_cuda_first_run(abft_cuda *gpu, const abft_plan *plan);
bool abft_cuda_check(abft_cuda *gpu, const abft_plan *plan);
// Queues new sums of the factors, for the next check.
bool abft_cuda_encode_again(abft_cuda *gpu, const abft_plan *plan);

// Deals with the marked checks.
bool abft_cuda_settle(abft_cuda *gpu, const abft_plan *plan, abft_findings *findings);

// A check that fires within its rigorous bound.
typedef struct {
    abft_side side;
    size_t index;
    abft_verdict verdict;
} abft_suspect;

// Counts a suspect, and keeps the loudest.
void abft_cuda_suspect(abft_suspect *loudest, abft_suspect suspect, abft_findings *findings);

// Turns that one into a violation if rounding cannot explain its worst element.
bool abft_cuda_audit(abft_cuda *gpu, const abft_plan *plan, const abft_suspect *loudest,
                     abft_findings *findings);

// Adds the exact checks' verdicts on the marked ones, from a copy of the matrices on the host.
bool abft_cuda_judge_on_host(abft_cuda *gpu, const abft_plan *plan, const abft_mark *marks,
                             abft_suspect *loudest, abft_findings *findings);

// The same for a product of one element.
bool abft_cuda_judge_element(abft_cuda *gpu, const abft_product *element, bool *plausible);

#endif
