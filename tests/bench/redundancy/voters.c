// The voters' speed against the memory's. Usage: bench_voters [THREADS [MEBIBYTES]]
#include "abft/redundancy/examples/check.h"
#include "median.h"

#include <string.h>

static uint64_t *buffers[4];
static size_t words;
static int threads;

static void copy(void *unused) {
    (void)unused;
    size_t share = words / (size_t)threads;
#pragma omp parallel for num_threads(threads)
    for (size_t first = 0; first < share * (size_t)threads; first += share)
        memcpy(buffers[3] + first, buffers[0] + first, share * sizeof(uint64_t));
}

#ifdef __x86_64__
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

WIDE static void mix_share(size_t first, size_t end) {
    uint64_t *a = buffers[0], *b = buffers[1], *c = buffers[2], *out = buffers[3];
#pragma omp simd
    for (size_t i = first; i < end; i++)
        out[i] = a[i] ^ b[i] ^ c[i];
}

// The voter's traffic with none of its work.
static void mix(void *unused) {
    (void)unused;
#pragma omp parallel for num_threads(threads)
    for (size_t t = 0; t < (size_t)threads; t++)
        mix_share(words * t / (size_t)threads, words * (t + 1) / (size_t)threads);
}

static void vote(void *voter) {
    check(lfr_vote(voter, (const void *const *)buffers, 3, words * sizeof(uint64_t), buffers[3],
                   NULL));
}

// Bytes read plus bytes written, as STREAM counts them.
static double gigabytes_per_second(void (*work)(void *), void *argument, int streams) {
    return 1e-9 * streams * (double)(words * sizeof(uint64_t)) / median_seconds(work, argument);
}

static void fill(uint64_t *buffer, uint64_t flips) {
#pragma omp parallel for num_threads(threads)
    for (size_t i = 0; i < words; i++)
        buffer[i] = i * 0x9e3779b97f4a7c15u ^ flips;
}

static void measure_voters(const char *replicas, double memory) {
    static const lfr_voter voters[] = {
        {0}, {.element_size = 8}, {.hardened = true}, {.element_size = 8, .hardened = true}};
    for (int v = 0; v < 4; v++) {
        lfr_voter voter = voters[v];
        voter.threads = (unsigned)threads;
        double speed = gigabytes_per_second(vote, &voter, 4);
        printf("%-9s %-8s %-10s %6.1f GB/s %4.0f %%\n", voter.element_size ? "8-byte" : "bitwise",
               voter.hardened ? "hardened" : "", replicas, speed, 100 * speed / memory);
    }
}

int main(int argc, char **argv) {
    threads = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    words = (argc > 2 ? strtoul(argv[2], NULL, 10) : 256) << 17;
    if (threads < 1 || words < (size_t)threads) {
        fputs("usage: bench_voters [THREADS [MEBIBYTES]]\n", stderr);
        return 2;
    }
    for (int b = 0; b < 4; b++) {
        if (!(buffers[b] = malloc(words * sizeof(uint64_t))))
            return 1;
        fill(buffers[b], 0);
    }
    double copied = gigabytes_per_second(copy, NULL, 2), mixed = gigabytes_per_second(mix, NULL, 4);
    printf("%d threads: memcpy %.1f GB/s, a ^ b ^ c %.1f GB/s; the faster is 100 %%\n", threads,
           copied, mixed);
    measure_voters("agree", copied > mixed ? copied : mixed);
    fill(buffers[0], UINT64_MAX);
    measure_voters("one wrong", copied > mixed ? copied : mixed);
}
