// y = 2x + y on three executors, one of them a GPU where there is one: first replicated, with
// faults that force a retry, then partitioned for speed.
#include "check.h"

enum { N = 1 << 16 };

static float x[N], y[N];

#ifdef WITH_CUDA
lfr_kernel saxpy_cuda;
#else
static lfr_kernel *const saxpy_cuda = NULL;
#endif

static int saxpy_cpu(const lfr_task *task) {
    const float *own_x = task->parts[0].data;
    float *own_y = task->parts[1].data;
    for (size_t i = 0; i < task->parts[1].count; i++)
        own_y[i] = 2 * own_x[i] + own_y[i];
    if (task->executor < *(const unsigned *)task->user)
        own_y[7] += 1.0f + (float)task->executor; // a soft error
    return 0;
}

// `faulty` executors go wrong in the first attempt, and one fewer in each retry.
static void saxpy(lfr_group *group, lfr_layout layout, unsigned faulty) {
    lfr_buffer *buffers[2];
    check(lfr_buffer_create(group, layout, N, sizeof(float), &buffers[0]));
    check(lfr_buffer_create(group, layout, N, sizeof(float), &buffers[1]));
    lfr_status status;
    do {
        lfr_tally tally;
        check(lfr_write(buffers[0], x));
        check(lfr_write(buffers[1], y)); // a failed vote has left y as it was
        check(lfr_run(group, saxpy_cpu, saxpy_cuda, buffers, 2, &faulty));
        status = lfr_read(buffers[1], NULL, y, &tally);
        printf("%s: y[7] = %g, faults in replica 0: %lu\n", status ? lfr_last_error() : "done",
               y[7], (unsigned long)tally.faults[0]);
    } while (status == LFR_NO_MAJORITY && faulty--);
    check(status);
    lfr_buffer_destroy(buffers[0]);
    lfr_buffer_destroy(buffers[1]);
}

int main(void) {
    for (int i = 0; i < N; i++)
        x[i] = y[i] = (float)i;
    lfr_executor executors[] = {
        {.kind = LFR_CPU}, {.kind = LFR_CPU}, {.kind = LFR_CUDA, .weight = 6}};
    lfr_group *group = NULL;
#ifdef WITH_CUDA
    if (lfr_group_create(executors, 3, &group) == LFR_OK)
        puts("two CPU threads and a CUDA stream");
#endif
    if (!group) {
        executors[2] = executors[0];
        check(lfr_group_create(executors, 3, &group));
        puts("three CPU threads");
    }
    saxpy(group, LFR_REPLICATED, 2);
    saxpy(group, LFR_PARTITIONED, 0);
    lfr_group_destroy(group);
    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += y[i] != 5 * x[i];
    printf("%d wrong elements\n", wrong);
    return wrong != 0;
}
