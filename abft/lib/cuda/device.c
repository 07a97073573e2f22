#include "abft/lib/cuda/device.h"

#include <stdlib.h>

static bool fail(abft_cuda *gpu, bool no_memory, const char *what, const char *why) {
    if (!gpu->error) {
        gpu->error = no_memory ? ABFT_NO_MEMORY : ABFT_DEVICE_ERROR;
        snprintf(gpu->handle->message, ABFT_MESSAGE_SIZE, "%s: %s", what, why);
    }
    return false;
}

bool abft_cuda_ok(abft_cuda *gpu, cudaError_t error, const char *what) {
    return error == cudaSuccess ||
           fail(gpu, error == cudaErrorMemoryAllocation, what, cudaGetErrorString(error));
}

bool abft_cublas_ok(abft_cuda *gpu, cublasStatus_t status, const char *what) {
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(gpu, status == CUBLAS_STATUS_ALLOC_FAILED, what, cublasGetStatusString(status));
}

static bool open_device(abft_cuda *gpu) {
    int multiprocessors = 0, cache_size = 0;
    unsigned flags = 0;
    if (!ABFT_CUDA(gpu, cudaGetDevice, &gpu->device) ||
        !ABFT_CUDA(gpu, cudaDeviceGetAttribute, &multiprocessors, cudaDevAttrMultiProcessorCount,
                   gpu->device) ||
        !ABFT_CUDA(gpu, cudaDeviceGetAttribute, &cache_size, cudaDevAttrL2CacheSize, gpu->device) ||
        !ABFT_CUDA(gpu, cudaGetDeviceFlags, &flags) ||
        !ABFT_CUDA(gpu, abft_can_launch_early, &gpu->early)) {
        return false;
    }
    gpu->wanted_blocks = (size_t)multiprocessors;
    gpu->cache_size = (size_t)cache_size;
    gpu->spins = !(flags & (cudaDeviceScheduleYield | cudaDeviceScheduleBlockingSync));
    return ABFT_CUDA(gpu, cudaStreamCreateWithFlags, &gpu->side, cudaStreamNonBlocking) &&
           ABFT_CUDA(gpu, cudaEventCreateWithFlags, &gpu->inputs_ready, cudaEventDisableTiming) &&
           ABFT_CUDA(gpu, cudaEventCreateWithFlags, &gpu->encoded, cudaEventDisableTiming) &&
           ABFT_CUDA(gpu, cudaHostAlloc, (void **)&gpu->signal, sizeof *gpu->signal,
                     cudaHostAllocMapped) &&
           ABFT_CUDA(gpu, cudaMalloc, (void **)&gpu->blocks, sizeof *gpu->blocks) &&
           ABFT_CUDA(gpu, cudaMemsetAsync, gpu->blocks, 0, sizeof *gpu->blocks, gpu->side) &&
           ABFT_CUDA(gpu, cudaStreamSynchronize, gpu->side) &&
           abft_cublas_ok(gpu, cublasCreate(&gpu->cublas), "cublasCreate");
}

abft_cuda *abft_cuda_create(abft_handle *handle) {
    if (!handle || handle->size != sizeof *handle) {
        return NULL;
    }
    abft_begin(handle);
    abft_cuda *gpu = malloc(sizeof *gpu);
    if (!gpu) {
        abft_out_of_memory(handle);
        return NULL;
    }
    *gpu = (abft_cuda){.handle = handle, .memory_limit = SIZE_MAX};
    if (!open_device(gpu)) {
        abft_cuda_destroy(gpu);
        return NULL;
    }
    return gpu;
}

// There is no one to return a failure to; it is left in the handle's message.
void abft_cuda_destroy(abft_cuda *gpu) {
    if (!gpu) {
        return;
    }
    if (gpu->cublas) {
        abft_cublas_ok(gpu, cublasDestroy(gpu->cublas), "cublasDestroy");
    }
    if (gpu->side) {
        ABFT_CUDA(gpu, cudaStreamDestroy, gpu->side);
        ABFT_CUDA(gpu, cudaFree, gpu->memory.data);
        ABFT_CUDA(gpu, cudaFree, gpu->blocks);
        ABFT_CUDA(gpu, cudaFreeHost, gpu->signal);
    }
    if (gpu->inputs_ready) {
        ABFT_CUDA(gpu, cudaEventDestroy, gpu->inputs_ready);
    }
    if (gpu->encoded) {
        ABFT_CUDA(gpu, cudaEventDestroy, gpu->encoded);
    }
    free(gpu);
}

abft_status abft_cuda_set_backend(abft_cuda *gpu, abft_dgemm_fn *dgemm, abft_sgemm_fn *sgemm,
                                  void *context) {
    if (!gpu) {
        return ABFT_INVALID;
    }
    gpu->backend = (abft_backend){dgemm, sgemm, context};
    return ABFT_CLEAN;
}

static cublasOperation_t operation(int trans) {
    return trans == ABFT_NO_TRANS ? CUBLAS_OP_N : CUBLAS_OP_T;
}

bool abft_cuda_multiply(abft_cuda *gpu, const abft_call *call) {
    if (abft_backend_serves(&gpu->backend, call->format)) {
        abft_call_run(call, &gpu->backend);
        return true;
    }
    // cuBLAS is column-major, and a row-major product is the transposed one.
    abft_call c = *call;
    if (call->layout == ABFT_ROW_MAJOR) {
        c = (abft_call){c.format, ABFT_COL_MAJOR, c.trans_b, c.trans_a, c.n,    c.m, c.k,  c.alpha,
                        c.b,      c.ldb,          c.a,       c.lda,     c.beta, c.c, c.ldc};
    }
    // The environment could turn on TF32, which no threshold covers. DGEMM has no such mode.
    cublasMath_t mode = c.format == ABFT_BINARY32 ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
    if (!abft_cublas_ok(gpu, cublasSetMathMode(gpu->cublas, mode), "cublasSetMathMode")) {
        return false;
    }
    if (c.format == ABFT_BINARY64) {
        return abft_cublas_ok(gpu,
                              cublasDgemm(gpu->cublas, operation(c.trans_a), operation(c.trans_b),
                                          c.m, c.n, c.k, &c.alpha, c.a, (int)c.lda, c.b, (int)c.ldb,
                                          &c.beta, c.c, (int)c.ldc),
                              "cublasDgemm");
    }
    const float alpha = (float)c.alpha, beta = (float)c.beta;
    return abft_cublas_ok(gpu,
                          cublasSgemm(gpu->cublas, operation(c.trans_a), operation(c.trans_b), c.m,
                                      c.n, c.k, &alpha, c.a, (int)c.lda, c.b, (int)c.ldb, &beta,
                                      c.c, (int)c.ldc),
                          "cublasSgemm");
}

bool abft_cuda_copy(abft_cuda *gpu, abft_view to, abft_view from) {
    size_t size = abft_element_size(to.format);
    if (to.column_step != 1 || from.column_step != 1 || to.row_step < to.columns ||
        from.row_step < to.columns) {
        to = abft_transposed(to);
        from = abft_transposed(from);
    }
    return !to.rows || !to.columns ||
           ABFT_CUDA(gpu, cudaMemcpy2DAsync, to.data, to.row_step * size, from.data,
                     from.row_step * size, to.columns * size, to.rows, cudaMemcpyDefault,
                     gpu->stream);
}

bool abft_cuda_download(abft_cuda *gpu, void *to, const void *from, size_t size) {
    return ABFT_CUDA(gpu, cudaMemcpyAsync, to, from, size, cudaMemcpyDeviceToHost, gpu->stream) &&
           ABFT_CUDA(gpu, cudaStreamSynchronize, gpu->stream);
}
