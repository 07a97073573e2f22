// Products on a GPU: unprotected, under TMR and under ABFT. The ways take turns; times are medians
// between two events, so ABFT's includes its wait for the verdict.
//   OPENBLAS_NUM_THREADS=1 bench_abft_gpu [table|cpu|variants|once]
#include "abft/lib/cblas.h"
#include "tests/abft/on_device.h"
#include "tests/bench/abft/median.h"

#include <string.h>

cudaError_t queue_vote(void *const copies[3], size_t count);

enum { PLAIN, ABFT, TMR, WAYS, MOST_ROUNDS = 101 };

static const int sizes[] = {32, 64, 128, 256, 512, 1024, 2048, 3072, 4096, 8192};
static abft_cuda *gpu;
static cudaEvent_t start, stop;

static problem square(int n, abft_format format) {
    lf_random random = lf_random_stream(1, 0, 0);
    abft_call call = plain_call(n, n, n);
    call.format = format;
    return problem_new(call, 0, SIGNED, &random);
}

static double time_once(int way, abft_call call, void *const copies[3]) {
    float milliseconds = 0;
    bool ok = true;
    must(cudaEventRecord(start, NULL));
    if (way == ABFT) {
        ok = protected_on_device(gpu, NULL, &call) == ABFT_CLEAN;
    } else if (way == PLAIN) {
        ok = abft_cuda_multiply(gpu, &call);
    } else {
        for (int i = 0; i < 3; i++) {
            call.c = copies[i];
            ok &= abft_cuda_multiply(gpu, &call);
        }
        must(queue_vote(copies, (size_t)call.m * (size_t)call.n));
    }
    must(cudaEventRecord(stop, NULL));
    must(cudaEventSynchronize(stop));
    must(cudaEventElapsedTime(&milliseconds, start, stop));
    if (!ok) {
        fprintf(stderr, "not clean: %s\n", abft_message(gpu->handle));
        abort();
    }
    return milliseconds;
}

// With copies of C, TMR is timed too.
static void measure(const char *label, const abft_call *call, void *const copies[3]) {
    double times[WAYS][MOST_ROUNDS], medians[WAYS] = {0}, extra[MOST_ROUNDS];
    size_t rounds = call->n > 4096 ? 21 : call->n > 2048 ? 51 : MOST_ROUNDS;
    int ways = copies ? WAYS : TMR;
    for (size_t round = 0; round <= rounds; round++) {
        for (int way = 0; way < ways; way++) {
            times[way][round ? round - 1 : 0] = time_once(way, *call, copies);
        }
    }
    // The card's clock drifts under load, so each round is compared with itself.
    for (size_t round = 0; round < rounds; round++) {
        extra[round] = times[ABFT][round] / times[PLAIN][round] - 1;
    }
    for (int way = 0; way < ways; way++) {
        medians[way] = median(times[way], rounds);
    }
    printf("| %s | %d | %.4g | %.4g | %.4g | %.1f %% | %zu |\n", label, call->n, medians[PLAIN],
           medians[TMR], medians[ABFT], 100 * median(extra, rounds), gpu->handle->report.suspected);
    fflush(stdout);
}

static void variants(abft_call call) {
    char label[64];
    for (size_t partition = 128; partition <= 1024; partition *= 8) {
        abft_set_partition(gpu->handle, partition);
        snprintf(label, sizeof label, "partition %zu", partition);
        measure(label, &call, NULL);
    }
    abft_set_partition(gpu->handle, ABFT_DEFAULT_PARTITION);
    call.trans_b = ABFT_TRANS;
    measure("B transposed", &call, NULL);
    call.trans_b = ABFT_NO_TRANS;
    call.beta = 0.5;
    measure("beta 0.5", &call, NULL);
    problem single = square(call.n, ABFT_BINARY32);
    call = on_device(&single);
    measure("SGEMM", &call, NULL);
    free_on_device(&call);
    problem_free(&single);
}

static void on_the_gpu(const char *mode, int n) {
    problem p = square(n, ABFT_BINARY64);
    abft_call call = on_device(&p);
    void *copies[3] = {call.c, upload(p.call.c, p.c_size), upload(p.call.c, p.c_size)};
    if (strcmp(mode, "once") == 0) {
        time_once(ABFT, call, NULL); // for a profiler
    } else {
        measure("DGEMM", &call, copies);
    }
    if (strcmp(mode, "variants") == 0 && n >= 2048 && n != 3072) {
        variants(call);
    }
    must(cudaFree(copies[1]));
    must(cudaFree(copies[2]));
    free_on_device(&call);
    problem_free(&p);
}

static void on_one_core(int n) {
    problem p = square(n, ABFT_BINARY64);
    double times[MOST_ROUNDS];
    size_t rounds = n > 2048 ? 1 : n > 256 ? 3 : MOST_ROUNDS;
    for (size_t round = 0; round < rounds; round++) {
        double begun = lf_seconds();
        abft_cblas_gemm(&p.call);
        times[round] = lf_seconds() - begun;
    }
    printf("| CPU | %d | %.4g ms |\n", n, 1e3 * median(times, rounds));
    fflush(stdout);
    problem_free(&p);
}

static bool open_gpu(void) {
    abft_handle *handle = abft_create();
    struct cudaDeviceProp card;
    if (!(gpu = abft_cuda_create(handle))) {
        fprintf(stderr, "no GPU: %s\n", abft_message(handle));
        return false;
    }
    must(cudaGetDeviceProperties(&card, gpu->device));
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    printf("%s\n| Case | n | Unprotected, ms | TMR, ms | ABFT, ms | Overhead | Raw alarms |\n"
           "|---|---|---|---|---|---|---|\n",
           card.name);
    return true;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "table";
    bool cpu = strcmp(mode, "cpu") == 0;
    if (!cpu && !open_gpu()) {
        return 1;
    }
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (cpu) {
            on_one_core(sizes[i]);
        } else if (strcmp(mode, "once") != 0 || sizes[i] == 2048 || sizes[i] == 4096) {
            on_the_gpu(mode, sizes[i]);
        }
    }
    return 0;
}
