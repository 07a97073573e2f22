/* libabft_cuda: the protected matrix product on a GPU, over cuBLAS. */
#ifndef LINEFLIP_ABFT_CUDA_H
#define LINEFLIP_ABFT_CUDA_H

#include <lineflip/abft.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct abft_cuda abft_cuda;

/* What cudaStream_t points to; this header needs none of CUDA's. */
struct CUstream_st;

/* For the current device, which must be current in every later call too. Thresholds and partition
 * come from `handle`, and reports and messages go there; it must outlive the result. NULL if there
 * is no usable GPU; abft_message(handle) says why. */
ABFT_API abft_cuda *abft_cuda_create(abft_handle *handle);
/* Leaves the handle. */
ABFT_API void abft_cuda_destroy(abft_cuda *gpu);

/* Computes with these functions, on device pointers; NULL stands for cuBLAS. They must queue their
 * work on the stream of the call that they serve. */
ABFT_API abft_status abft_cuda_set_backend(abft_cuda *gpu, abft_dgemm_fn *dgemm,
                                           abft_sgemm_fn *sgemm, void *context);

/* As abft_dgemm and abft_sgemm, with a, b and c in device memory. The work follows what is queued
 * on `stream`, and is finished when the call returns. */
ABFT_API abft_status abft_cuda_dgemm(abft_cuda *gpu, struct CUstream_st *stream, int layout,
                                     int trans_a, int trans_b, int m, int n, int k, double alpha,
                                     const double *a, int lda, const double *b, int ldb,
                                     double beta, double *c, int ldc);
ABFT_API abft_status abft_cuda_sgemm(abft_cuda *gpu, struct CUstream_st *stream, int layout,
                                     int trans_a, int trans_b, int m, int n, int k, float alpha,
                                     const float *a, int lda, const float *b, int ldb, float beta,
                                     float *c, int ldc);

/* A guard checks and repairs the products of tensor cores on their own stream, with no wait on the
 * host, also in a captured graph. One guard serves all threads and devices. */
typedef struct abft_cuda_guard abft_cuda_guard;

typedef enum {
    ABFT_CUDA_OTHER, /* such a product is only counted */
    ABFT_CUDA_BFLOAT16,
    ABFT_CUDA_BINARY16,
    ABFT_CUDA_BINARY32,
    ABFT_CUDA_TF32, /* A and B only: binary32 that the product may round to 11 bits */
    ABFT_CUDA_E4M3, /* A and B only */
    ABFT_CUDA_E5M2, /* A and B only */
    ABFT_CUDA_FORMATS
} abft_cuda_format;

/* Column-major, in device memory. `stride` elements lead to the next matrix of a batch. */
typedef struct {
    const void *data;
    abft_cuda_format format;
    int64_t ld, stride;
} abft_cuda_matrix;

/* `value`, times each of the device's floats that is named. */
typedef struct {
    float value;
    const float *factors[3];
} abft_cuda_scalar;

/* D = alpha op(A) op(B) + beta C + bias, summed in binary32. C may be D. The bias is a column of m
 * elements, or has no data. */
typedef struct {
    int64_t m, n, k, batch;
    int trans_a, trans_b; /* 0 or 1 */
    abft_cuda_matrix a, b, c, d, bias;
    abft_cuda_scalar alpha, beta;
    int promotes; /* 1 if sums of 8-bit products move to binary32 every 128 terms */
} abft_cuda_product;

/* Of finished products; each replay of a graph counts. */
typedef struct {
    uint64_t calls;
    uint64_t corrected, failed; /* with an error that was repaired, and that was not */
    uint64_t suspected;         /* with alarms, but no element that rounding cannot explain */
    uint64_t unchecked;         /* in which some or all checks could not run */
    uint64_t passed_on;         /* those of them in which none ran */
    uint64_t flops, unchecked_flops;
    uint64_t nanoseconds; /* on the device, of the fully checked calls with their checks */
    uint64_t closest;     /* the largest residual, in millionths of its threshold */
} abft_cuda_counts;

/* Copies the profiles for tensor cores that `handle` has loaded; it may be NULL for none. NULL if
 * memory is short, or the handle is from another release of libabft. */
ABFT_API abft_cuda_guard *abft_cuda_guard_create(const abft_handle *handle);
/* Its products must have finished, and their graphs may not be launched again. */
ABFT_API void abft_cuda_guard_destroy(abft_cuda_guard *guard);

/* Calls `multiply` once, which must queue the product on `stream` of the current device and return
 * 0, and queues the checks behind it. Returns what `multiply` did. */
ABFT_API int abft_cuda_guard_run(abft_cuda_guard *guard, struct CUstream_st *stream,
                                 const abft_cuda_product *product, int (*multiply)(void *context),
                                 void *context);

/* The counts so far of the products whose A has this format. Does not wait, nor call CUDA. */
ABFT_API abft_cuda_counts abft_cuda_guard_counts(abft_cuda_guard *guard, abft_cuda_format format);

#ifdef __cplusplus
}
#endif

#endif
