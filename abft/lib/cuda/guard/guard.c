// The guard's public functions. Whatever fails in here, the product itself still runs.
#include "abft/lib/cuda/guard/counts.h"
#include "abft/lib/cuda/guard/plan.h"
#include "abft/lib/cuda/guard/scratch.h"
#include "abft/lib/handle/handle.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_DEVICES = 64, COUNTS_SIZE = ABFT_CUDA_FORMATS * sizeof(abft_cuda_counts) };

typedef struct {
    // Pages of our own that the device writes to, so that they can be read after CUDA has ended.
    abft_cuda_counts *_Atomic counts;
    bool unusable;
    abft_scratch scratch;
} guarded_device;

struct abft_cuda_guard {
    pthread_mutex_t device_lock, count_lock;
    abft_guard_factors factors;
    guarded_device devices[MOST_DEVICES];
    abft_cuda_counts passed_on[ABFT_CUDA_FORMATS];
};

abft_cuda_guard *abft_cuda_guard_create(const abft_handle *handle) {
    abft_cuda_guard *guard =
        !handle || handle->size == sizeof *handle ? malloc(sizeof *guard) : NULL;
    if (guard) {
        *guard = (abft_cuda_guard){.device_lock = PTHREAD_MUTEX_INITIALIZER,
                                   .count_lock = PTHREAD_MUTEX_INITIALIZER};
        if (handle) {
            guard->factors = handle->guard_factors;
        }
    }
    return guard;
}

// The device's address of the counts; NULL before their first use, and after a reset.
static abft_cuda_counts *mapped_counts(guarded_device *device) {
    struct cudaPointerAttributes attributes;
    return device->counts && !cudaPointerGetAttributes(&attributes, device->counts) &&
                   attributes.type == cudaMemoryTypeHost
               ? attributes.devicePointer
               : NULL;
}

void abft_cuda_guard_destroy(abft_cuda_guard *guard) {
    for (int i = 0; guard && i < MOST_DEVICES; i++) {
        guarded_device *device = &guard->devices[i];
        bool lost = !mapped_counts(device);
        abft_scratch_close(&device->scratch, lost);
        if (!lost) {
            cudaHostUnregister(device->counts);
        }
        if (device->counts) {
            munmap(device->counts, COUNTS_SIZE);
        }
    }
    free(guard);
}

static abft_cuda_counts *open_device(guarded_device *device, int number) {
    abft_cuda_counts *mapped = device->unusable ? NULL : mapped_counts(device);
    if (mapped || device->unusable) {
        return mapped;
    }
    if (!device->counts) {
        void *pages =
            mmap(NULL, COUNTS_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        device->counts = pages == MAP_FAILED ? NULL : pages;
    }
    abft_scratch_close(&device->scratch, true);
    device->unusable = !device->counts || !abft_guard_is_supported() ||
                       cudaHostRegister(device->counts, COUNTS_SIZE,
                                        cudaHostRegisterMapped | cudaHostRegisterPortable) ||
                       !abft_scratch_open(&device->scratch, number);
    return device->unusable ? NULL : mapped_counts(device);
}

typedef struct {
    abft_queue queue;
    abft_cuda_counts *counts; // by format, or NULL if the device cannot be used
    void *memory;
} resources;

static resources acquire(abft_cuda_guard *guard, cudaStream_t stream, size_t size) {
    resources held = {0};
    int number = 0;
    if (cudaGetDevice(&number) || number >= MOST_DEVICES || !abft_queue_of(stream, &held.queue)) {
        return held;
    }
    guarded_device *device = &guard->devices[number];
    pthread_mutex_lock(&guard->device_lock);
    held.counts = size || held.queue.graph ? open_device(device, number) : NULL;
    held.memory =
        size && held.counts ? abft_scratch_take(&device->scratch, &held.queue, size) : NULL;
    pthread_mutex_unlock(&guard->device_lock);
    return held;
}

// In a graph the device counts, so that every replay does.
static void count_passed(abft_cuda_guard *guard, const resources *held,
                         const abft_cuda_product *product) {
    unsigned format = product->a.format < ABFT_CUDA_FORMATS ? product->a.format : ABFT_CUDA_OTHER;
    abft_cuda_counts one = abft_cuda_passed_on(product);
    if (!held->queue.graph || !held->counts ||
        abft_guard_count_passed(&held->counts[format], one.flops, held->queue.stream)) {
        pthread_mutex_lock(&guard->count_lock);
        abft_cuda_add_counts(&guard->passed_on[format], &one, 1);
        pthread_mutex_unlock(&guard->count_lock);
    }
}

int abft_cuda_guard_run(abft_cuda_guard *guard, struct CUstream_st *stream,
                        const abft_cuda_product *product, int (*multiply)(void *context),
                        void *context) {
    // In a stricter mode, an allocation here would break a capture, even one of another thread.
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    bool relaxed = !cudaThreadExchangeStreamCaptureMode(&mode);
    resources held =
        relaxed ? acquire(guard, stream, abft_guard_plan_size(product)) : (resources){0};
    abft_guard_plan plan = {0};
    if (held.memory) {
        plan = abft_guard_plan_in(product, held.memory);
        plan.model.factor = abft_guard_factor(&guard->factors, product);
        plan.flops = abft_cuda_flops(product);
        plan.counts = &held.counts[product->a.format];
    }
    bool begun = held.memory && !abft_guard_begin(&plan, stream);
    int status = multiply(context);
    if (status == 0 && !(begun && abft_guard_check(&plan, stream))) {
        count_passed(guard, &held, product);
    }
    abft_scratch_release(&held.queue, held.memory);
    if (relaxed) {
        cudaThreadExchangeStreamCaptureMode(&mode);
    }
    return status;
}

abft_cuda_counts abft_cuda_guard_counts(abft_cuda_guard *guard, abft_cuda_format format) {
    abft_cuda_counts total = {0};
    if ((unsigned)format >= ABFT_CUDA_FORMATS) {
        return total;
    }
    pthread_mutex_lock(&guard->count_lock);
    total = guard->passed_on[format];
    pthread_mutex_unlock(&guard->count_lock);
    for (int i = 0; i < MOST_DEVICES; i++) {
        const abft_cuda_counts *counts = guard->devices[i].counts;
        if (counts) {
            abft_cuda_add_counts(&total, &counts[format], 1);
        }
    }
    return total;
}
