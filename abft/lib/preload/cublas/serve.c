#include "abft/lib/preload/cublas/serve.h"

#include "abft/lib/cuda/guard/counts.h"
#include "abft/lib/faults/strike_dots.h"
#include "abft/lib/preload/next.h"
#include "abft/lib/preload/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COLLECTION_NANOSECONDS = 50000000 };

typedef struct abft_cublas_definition {
    void *address;
    abft_object callers;
    const struct abft_cublas_definition *other;
} definition;

static struct {
    char folder[PATH_MAX];
    abft_cuda_guard *guard;
    __typeof__(&abft_cuda_guard_run) run;
    __typeof__(&abft_cuda_guard_counts) counts;
    const abft_device_memory *memory;
    pthread_mutex_t lock;
    abft_cuda_counts collected[ABFT_CUDA_FORMATS];
} plugin = {.lock = PTHREAD_MUTEX_INITIALIZER};

void *abft_cublas_find(abft_cublas_symbol *symbol, const void *caller) {
    for (const definition *known = symbol->found; known; known = known->other) {
        if (abft_object_holds(known->callers, caller)) {
            return known->address;
        }
    }
    void *address = abft_find_versioned("libcublas", symbol->name, caller);
    if (!address) {
        fprintf(stderr, "libabft_blas: no cuBLAS defines %s\n", symbol->name);
        abort();
    }
    definition *found = malloc(sizeof *found);
    if (found) {
        *found = (definition){address, abft_object_at(caller), symbol->found};
        while (!atomic_compare_exchange_weak(&symbol->found, &found->other, found)) {
        }
    }
    return address;
}

abft_cuda_format abft_cublas_format(cudaDataType type) {
    switch (type) {
    case CUDA_R_16BF:
        return ABFT_CUDA_BFLOAT16;
    case CUDA_R_16F:
        return ABFT_CUDA_BINARY16;
    case CUDA_R_32F:
        return ABFT_CUDA_BINARY32;
    case CUDA_R_8F_E4M3:
        return ABFT_CUDA_E4M3;
    case CUDA_R_8F_E5M2:
        return ABFT_CUDA_E5M2;
    default:
        return ABFT_CUDA_OTHER;
    }
}

bool abft_cublas_set_precision(abft_cuda_product *product, cublasComputeType_t compute,
                               bool allows_tf32) {
    if (product->a.format == ABFT_CUDA_BINARY32 && product->b.format == ABFT_CUDA_BINARY32) {
        const char *override = getenv("NVIDIA_TF32_OVERRIDE");
        if (allows_tf32 || compute == CUBLAS_COMPUTE_32F_FAST_TF32 ||
            (override && strcmp(override, "0") != 0)) {
            product->a.format = product->b.format = ABFT_CUDA_TF32;
        }
    }
    return compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC ||
           compute == CUBLAS_COMPUTE_32F_FAST_TF32;
}

abft_cuda_scalar abft_cublas_scalar(const void *address, bool on_device) {
    return on_device ? (abft_cuda_scalar){1, {address}}
                     : (abft_cuda_scalar){.value = *(const float *)address};
}

// Hands on what the devices have counted since the last time.
static void collect(void) {
    if (!plugin.guard) {
        return;
    }
    pthread_mutex_lock(&plugin.lock);
    for (abft_cuda_format format = 0; format < ABFT_CUDA_FORMATS; format++) {
        abft_cuda_counts now = plugin.counts(plugin.guard, format), more = now;
        abft_cuda_add_counts(&more, &plugin.collected[format], -1);
        plugin.collected[format] = now;
        abft_account_gpu(format, &more);
    }
    pthread_mutex_unlock(&plugin.lock);
}

// A program that replays graphs makes no calls, and one that is killed runs no exit hooks.
static void *keep_collecting(void *unused) {
    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = COLLECTION_NANOSECONDS}, NULL);
        collect();
    }
    return unused;
}

// CUDA does not survive a fork, and the counts are the parent's.
static void forget_guard(void) {
    plugin.guard = NULL;
}

// The program may change its directory before its first product.
__attribute__((constructor)) static void find_folder(void) {
    Dl_info info;
    if (!plugin.folder[0] && dladdr(&plugin, &info) && realpath(info.dli_fname, plugin.folder)) {
        *strrchr(plugin.folder, '/') = '\0';
    }
}

static void load_guard(void) {
    char path[PATH_MAX + 32];
    find_folder();
    snprintf(path, sizeof path, "%s/libabft_blas_cuda.so", plugin.folder);
    void *library = dlopen(path, RTLD_NOW);
    if (!library) {
        fprintf(stderr, "libabft_blas: cuBLAS runs without checks: %s\n", dlerror());
        return;
    }
    __typeof__(&abft_cuda_guard_create) create =
        (__typeof__(create))dlsym(library, "abft_cuda_guard_create");
    plugin.run = (__typeof__(plugin.run))dlsym(library, "abft_cuda_guard_run");
    plugin.counts = (__typeof__(plugin.counts))dlsym(library, "abft_cuda_guard_counts");
    plugin.memory = dlsym(library, "abft_cuda_memory");
    if (!create || !plugin.run || !plugin.counts || !plugin.memory || atexit(collect) != 0 ||
        pthread_atfork(NULL, NULL, forget_guard) != 0) {
        return;
    }
    abft_handle *settings = abft_borrow_handle();
    if (!settings) {
        return;
    }
    plugin.guard = create(settings);
    abft_return_handle(settings);
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, keep_collecting, NULL) == 0) {
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

typedef struct {
    abft_fault_plan *plan;
    abft_queued_product queued;
    int (*multiply)(void *context);
    void *context;
} struck_call;

static int multiply_with_faults(void *context) {
    const struck_call *call = context;
    int status = 0;
    if (!abft_run_with_dot_faults(call->plan, &call->queued, call->multiply, call->context,
                                  &status)) {
        abft_abandon_faults();
    }
    return status;
}

// Under `lineflip inject` the fault falls between the product and its checks. Without protection
// the guard still counts, since only it sees the replays of a graph.
static int run_guarded(cudaStream_t stream, const abft_cuda_product *product,
                       int (*multiply)(void *context), void *context) {
    abft_fault_plan *plan = abft_planned_faults();
    if (!plan) {
        return plugin.run(plugin.guard, stream, product, multiply, context);
    }
    abft_cuda_product guarded = *product;
    guarded.d.data = plan->unprotected ? NULL : product->d.data;
    struck_call call = {plan, {product, plugin.memory, stream}, multiply, context};
    return plugin.run(plugin.guard, stream, &guarded, multiply_with_faults, &call);
}

cublasStatus_t abft_cublas_serve(cudaStream_t stream, const abft_cuda_product *product,
                                 int (*multiply)(void *context), void *context) {
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    static _Thread_local bool serving; // cuBLAS calls its own functions, and cuBLASLt's
    if (serving) {
        return (cublasStatus_t)multiply(context);
    }
    pthread_once(&loaded, load_guard);
    serving = true;
    int status = plugin.guard ? run_guarded(stream, product, multiply, context) : multiply(context);
    serving = false;
    if (!plugin.guard && status == 0) {
        abft_cuda_counts one = abft_cuda_passed_on(product);
        abft_account_gpu(product->a.format, &one);
    }
    return (cublasStatus_t)status;
}
