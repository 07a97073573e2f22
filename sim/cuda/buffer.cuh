// Checked CUDA calls, device memory that is handed out piece by piece, and memory for results.
#ifndef SIM_CUDA_BUFFER_CUH
#define SIM_CUDA_BUFFER_CUH

extern "C" {
#include "base/base.h"
}

#include <cuda_runtime.h>

static bool succeeded(cudaError_t status, const char *action, lf_error *err) {
    return status == cudaSuccess ||
           LF_FAIL(err, "the GPU could not %s: %s", action, cudaGetErrorString(status));
}

// Filled by running the same code twice: first to measure, then to copy.
class device_buffer {
  public:
    device_buffer() = default;
    device_buffer(const device_buffer &) = delete;
    device_buffer &operator=(const device_buffer &) = delete;

    ~device_buffer() {
        // A failure here could only repeat one that has been reported.
        (void)cudaFree(memory);
    }

    // The stream has finished copying when this returns; nothing else may be using the buffer.
    template <typename Filler> bool fill(cudaStream_t on, Filler filler, lf_error *err) {
        stream = on;
        measuring = true;
        used = 0;
        filler(*this);
        if (used > capacity && !grow(err))
            return false;
        measuring = false;
        used = 0;
        status = cudaSuccess;
        filler(*this);
        return succeeded(status, "receive data", err) &&
               succeeded(cudaStreamSynchronize(stream), "receive data", err);
    }

    template <typename T> T *take(size_t count) {
        T *piece = measuring ? nullptr : reinterpret_cast<T *>(memory + used);
        used += (count * sizeof(T) + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
        return piece;
    }

    template <typename T> T *zeroed(size_t count) {
        T *piece = take<T>(count);
        if (!measuring && status == cudaSuccess)
            status = cudaMemsetAsync(piece, 0, count * sizeof(T), stream);
        return piece;
    }

    // CUDA has read `items` when the call returns, or if they are in locked memory, when `fill`
    // does.
    template <typename T> void write(T *to, const T *items, size_t count) {
        if (!measuring && status == cudaSuccess && count > 0)
            status = cudaMemcpyAsync(to, items, count * sizeof(T), cudaMemcpyHostToDevice, stream);
    }

    template <typename T> T *copy(const T *items, size_t count) {
        T *piece = take<T>(count);
        write(piece, items, count);
        return piece;
    }

  private:
    static constexpr size_t ALIGNMENT = 512;

    // With a little to spare, as waves differ in size and reallocating stalls the GPU.
    bool grow(lf_error *err) {
        char *old = memory;
        memory = nullptr;
        capacity = 0;
        size_t wanted = used + used / 16;
        if (!succeeded(cudaFree(old), "free memory", err) ||
            !succeeded(cudaMalloc(&memory, wanted), "allocate memory", err))
            return false;
        capacity = wanted;
        return true;
    }

    char *memory = nullptr;
    size_t capacity = 0, used = 0;
    bool measuring = false;
    cudaStream_t stream = nullptr;
    cudaError_t status = cudaSuccess;
};

// Page-locked words that the GPU can write to.
class host_buffer {
  public:
    host_buffer() = default;
    host_buffer(const host_buffer &) = delete;
    host_buffer &operator=(const host_buffer &) = delete;

    ~host_buffer() {
        (void)cudaFreeHost(words);
    }

    // What it held before is lost.
    uint64_t *hold(size_t count, lf_error *err) {
        if (count < capacity)
            return words;
        uint64_t *old = words;
        words = nullptr;
        capacity = 0;
        if (!succeeded(cudaFreeHost(old), "unlock memory", err) ||
            !succeeded(cudaMallocHost(&words, (count + 1) * sizeof *words), "lock memory", err))
            return nullptr;
        capacity = count + 1;
        return words;
    }

  private:
    uint64_t *words = nullptr;
    size_t capacity = 0;
};

#endif
