// What N replicas of a compute-bound kernel cost, with their copies and the vote, against one.
// Usage: bench_replicas [cuda]. CPU replicas share one core, so that time measures work.
#include "abft/redundancy/examples/check.h"
#include "median.h"
#include "tests/redundancy/churn.h"
#include "tests/redundancy/gpu.h"

#include <sched.h>

enum { N = 1 << 20 };

static uint32_t data[N];
static churn_options options;
static lfr_group *group;

static void replicated(void *buffer) {
    check(lfr_write(buffer, data));
    check(lfr_run(group, churn_cpu, churn_cuda, (lfr_buffer *[]){buffer}, 1, &options));
    check(lfr_read(buffer, NULL, data, NULL));
}

static void bare(void *unused) {
    (void)unused;
    churn_cpu(&(lfr_task){.parts = &(lfr_part){data, 0, N}, .user = &options});
}

static double seconds_for(lfr_executor_kind kind, unsigned count, lfr_layout layout) {
    lfr_executor executors[LFR_MAX_REPLICAS];
    for (unsigned e = 0; e < count; e++)
        executors[e] = (lfr_executor){.kind = kind};
    lfr_buffer *buffer;
    check(lfr_group_create(executors, count, &group));
    check(lfr_buffer_create(group, layout, N, sizeof *data, &buffer));
    double seconds = median_seconds(replicated, buffer);
    lfr_buffer_destroy(buffer);
    lfr_group_destroy(group);
    return seconds;
}

int main(int argc, char **argv) {
    lfr_executor_kind kind = gpu_wanted(argc, argv) ? LFR_CUDA : LFR_CPU;
    options.rounds = kind == LFR_CUDA ? 200000 : 50;
    for (uint32_t i = 0; i < N; i++)
        data[i] = i;
    if (kind == LFR_CPU) {
        double one = median_seconds(bare, NULL);
        printf("3 replicas on separate cores: %.3f times one\n",
               seconds_for(kind, 3, LFR_REPLICATED) / one);
        cpu_set_t core;
        CPU_ZERO(&core);
        CPU_SET((size_t)sched_getcpu(), &core);
        if (sched_setaffinity(0, sizeof core, &core) != 0)
            return 1;
    }
    for (unsigned count = 2; count <= 5; count += count - 1) {
        // On a GPU, one partition is the plain copy, launch and copy back.
        double one =
            kind == LFR_CPU ? median_seconds(bare, NULL) : seconds_for(kind, 1, LFR_PARTITIONED);
        printf("%u replicas: %.3f N times the unprotected %.1f ms\n", count,
               seconds_for(kind, count, LFR_REPLICATED) / one / count, 1e3 * one);
    }
}
