#include "abft/lib/cuda/device.h"

#include <time.h>

// A product whose workspace does not fit is halved, but not below this many elements.
enum { SMALLEST_PIECE = 1 << 12 };

// A flag in the host's memory is seen microseconds before a stream's end. A long wait gains nothing
// from that, and only the stream tells of errors.
#define SPIN_SECONDS 0.01

static double seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool await_verdict(abft_cuda *gpu) {
    for (double end = seconds() + SPIN_SECONDS; gpu->spins && seconds() < end;) {
        if (__atomic_load_n(gpu->signal, __ATOMIC_ACQUIRE) != ABFT_PENDING) {
            return true;
        }
    }
    return ABFT_CUDA(gpu, cudaStreamSynchronize, gpu->stream);
}

bool abft_cuda_check(abft_cuda *gpu, const abft_plan *plan) {
    abft_launch launch = {gpu->stream, gpu->early};
    *gpu->signal = ABFT_PENDING;
    if (plan->small) {
        return ABFT_CUDA(gpu, abft_queue_lines_and_marking, plan->result_lines, &plan->checks,
                         launch) &&
               await_verdict(gpu);
    }
    return ABFT_CUDA(gpu, abft_queue_tiles, &plan->result_tiles, launch) &&
           ABFT_CUDA(gpu, cudaStreamWaitEvent, gpu->stream, gpu->encoded, 0) &&
           ABFT_CUDA(gpu, abft_queue_marking, &plan->checks, launch) && await_verdict(gpu);
}

// Each factor is summed once before the product reads it, or a later change would pass for the
// input and be "repaired" into the result. A small product's encoding is then finished too, while
// the host is busy in cuBLAS.
static bool begin_encoding(abft_cuda *gpu, const abft_plan *plan) {
    if (!plan->has_factors) {
        return true;
    }
    return plan->small ? ABFT_CUDA(gpu, abft_queue_encoding, plan->plain, plan->weighted,
                                   gpu->blocks, gpu->stream)
                       : ABFT_CUDA(gpu, abft_queue_lines, plan->plain, gpu->stream);
}

static bool finish_encoding(abft_cuda *gpu, const abft_plan *plan, cudaStream_t stream) {
    const abft_partials from[] = {plan->plain[0].out, plan->plain[1].out};
    const abft_partials to[] = {plan->weighted[0].weights, plan->weighted[1].weights};
    return !plan->has_factors || plan->small ||
           (ABFT_CUDA(gpu, abft_queue_gather, from, to, stream) &&
            ABFT_CUDA(gpu, abft_queue_lines, plan->weighted, stream));
}

bool abft_cuda_encode_again(abft_cuda *gpu, const abft_plan *plan) {
    return begin_encoding(gpu, plan) && finish_encoding(gpu, plan, gpu->stream);
}

// The other sums have a stream of their own, and run in the room that the product's last wave of
// blocks leaves.
static bool multiply_beside_sums(abft_cuda *gpu, const abft_plan *plan) {
    return ABFT_CUDA(gpu, cudaEventRecord, gpu->inputs_ready, gpu->stream) &&
           abft_cuda_multiply(gpu, &plan->call) &&
           ABFT_CUDA(gpu, cudaStreamWaitEvent, gpu->side, gpu->inputs_ready, 0) &&
           finish_encoding(gpu, plan, gpu->side) &&
           (!plan->checks.product.addend_count ||
            ABFT_CUDA(gpu, abft_queue_tiles, &plan->addend_tiles,
                      (abft_launch){gpu->side, false})) &&
           ABFT_CUDA(gpu, cudaEventRecord, gpu->encoded, gpu->side);
}

static bool multiply_before_sums(abft_cuda *gpu, const abft_plan *plan) {
    return abft_cuda_multiply(gpu, &plan->call) &&
           (!plan->checks.product.addend_count ||
            ABFT_CUDA(gpu, abft_queue_lines, plan->addend_lines, gpu->stream));
}

bool abft_cuda_first_run(abft_cuda *gpu, const abft_plan *plan) {
    const abft_product *product = &plan->checks.product;
    return (!product->addend_count || abft_cuda_copy(gpu, product->addends[0], product->c)) &&
           begin_encoding(gpu, plan) &&
           (plan->small ? multiply_before_sums(gpu, plan) : multiply_beside_sums(gpu, plan)) &&
           abft_cuda_check(gpu, plan);
}

static abft_status protect(abft_cuda *gpu, const abft_call *call);

static abft_status protect_halves(abft_cuda *gpu, const abft_call *call) {
    abft_view c = abft_call_product(call).c;
    size_t row = c.rows >= c.columns ? c.rows / 2 : 0, column = row ? 0 : c.columns / 2;
    abft_view first = abft_block(c, 0, 0, row ? row : c.rows, row ? c.columns : column);
    abft_view second = abft_block(c, row, column, c.rows - row, c.columns - column);
    gpu->error = abft_refuse(gpu->handle, ABFT_CLEAN, "");
    abft_call piece = abft_call_piece(call, 0, 0, &first);
    abft_status status = protect(gpu, &piece);
    piece = abft_call_piece(call, row, column, &second);
    return status < 0 ? status : abft_worse(status, protect(gpu, &piece));
}

static abft_status protect(abft_cuda *gpu, const abft_call *call) {
    abft_plan plan;
    abft_findings findings = {0};
    if (!abft_cuda_plan(gpu, call, &plan)) {
        bool divisible = gpu->error == ABFT_NO_MEMORY && (double)call->m * call->n > SMALLEST_PIECE;
        return divisible ? protect_halves(gpu, call) : gpu->error;
    }
    if (!abft_cuda_first_run(gpu, &plan) ||
        (*gpu->signal == ABFT_SOME_MARKED && !abft_cuda_settle(gpu, &plan, &findings))) {
        // Nothing may still be reading the caller's matrices.
        ABFT_CUDA(gpu, cudaStreamSynchronize, gpu->side);
        ABFT_CUDA(gpu, cudaStreamSynchronize, gpu->stream);
        return gpu->error;
    }
    return abft_conclude(gpu->handle, &plan.checks.product, &findings);
}

static abft_status gemm(abft_cuda *gpu, cudaStream_t stream, const abft_call *call) {
    if (!gpu) {
        return ABFT_INVALID;
    }
    abft_begin(gpu->handle);
    gpu->error = ABFT_CLEAN;
    int device = 0;
    const char *fault = abft_call_refusal(call);
    if (fault) {
        return abft_refuse(gpu->handle, ABFT_INVALID, fault);
    }
    if (!ABFT_CUDA(gpu, cudaGetDevice, &device)) {
        return gpu->error;
    }
    if (device != gpu->device) {
        return abft_refuse(gpu->handle, ABFT_INVALID,
                           "another device is current than at abft_cuda_create");
    }
    if (stream != gpu->stream &&
        !abft_cublas_ok(gpu, cublasSetStream(gpu->cublas, stream), "cublasSetStream")) {
        return gpu->error;
    }
    gpu->stream = stream;
    return call->m && call->n ? protect(gpu, call) : ABFT_CLEAN;
}

abft_status abft_cuda_dgemm(abft_cuda *gpu, struct CUstream_st *stream, int layout, int trans_a,
                            int trans_b, int m, int n, int k, double alpha, const double *a,
                            int lda, const double *b, int ldb, double beta, double *c, int ldc) {
    return gemm(gpu, stream,
                &(abft_call){ABFT_BINARY64, layout, trans_a, trans_b, m, n, k, alpha, a, lda, b,
                             ldb, beta, c, ldc});
}

abft_status abft_cuda_sgemm(abft_cuda *gpu, struct CUstream_st *stream, int layout, int trans_a,
                            int trans_b, int m, int n, int k, float alpha, const float *a, int lda,
                            const float *b, int ldb, float beta, float *c, int ldc) {
    return gemm(gpu, stream,
                &(abft_call){ABFT_BINARY32, layout, trans_a, trans_b, m, n, k, alpha, a, lda, b,
                             ldb, beta, c, ldc});
}
