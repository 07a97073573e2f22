// Hands recorded blocks to the GPU, which counts by itself while the next wave is recorded.
#include "base/base.h"
#include "sim/vector/waves.h"

typedef struct {
    lf_gpu_block *sent;
    size_t capacity;
    lf_error error;
} task_list;

static bool add_task(void *context, const lf_task *task) {
    task_list *list = context;
    if (!LF_RESERVE(list->sent->tasks, list->capacity, list->sent->task_count + 1, &list->error))
        return false;
    list->sent->tasks[list->sent->task_count++] = *task;
    return true;
}

static void describe_block(sweep_job *job, const recording *block, lf_gpu_block *sent) {
    const lf_layout *layout = &job->layout;
    *sent = (lf_gpu_block){.first_operand = block->first_operand,
                           .operand_count = block->operand_count,
                           .values = job->engine->arena + (size_t)block->first_slot * LINE_WORDS,
                           .first_slot = block->first_slot,
                           .first_probe_slot = block->first_probe_slot,
                           .end_slot = block->next_slot,
                           .clean = block->clean,
                           .probe_count = block->probe_count};
    task_list list = {.sent = sent};
    bool ok = true;
    for (size_t i = 0; ok && i < block->probe_count; i++)
        ok = add_task(&list, &block->probes[i]);
    uint32_t last = LF_MIN(block->clean.last_end, layout->sweep->last_cycle);
    for (uint32_t cycle = layout->sweep->first_cycle; cycle <= last; cycle++)
        for (size_t stretch = 0; ok && stretch < block->stretches_per_cycle; stretch++)
            ok = lf_visit_tasks(layout, &block->clean, stretch, cycle, add_task, &list);
    if (!ok)
        fail_job(job, &list.error);
}

// With a row for each module this is much work, so all threads share it while the GPU goes on.
static bool collect_wave(sweep_job *job, lf_error *err) {
    lf_gpu *gpu = job->engine->gpu;
    lf_gpu_counts counts;
    if (!gpu->driver->collect(gpu, &counts, err))
        return false;
    size_t sets = counts.operand_count;
#pragma omp parallel for num_threads((int)job->engine->options->threads)
    for (size_t at = 0; at < sets; at += LF_GPU_LANES)
        for (uint32_t row = 0; row < lf_lane_rows(job->layout.sweep); row++)
            lf_counters_add_row(job->layout.sweep, row, counts.first_operand + at,
                                LF_MIN(sets - at, LF_GPU_LANES), counts.rows + row * sets + at);
    return true;
}

void lf_job_offload_wave(sweep_job *job) {
    lf_gpu *gpu = job->engine->gpu;
    const lf_sweep *sweep = job->layout.sweep;
    lf_gpu_block sent[LF_GPU_BLOCKS];
    lf_error error;
#pragma omp parallel for num_threads((int)job->engine->options->threads)
    for (uint32_t i = 0; i < job->block_count; i++)
        describe_block(job, &job->engine->blocks[i], &sent[i]);
    if (!job->failed &&
        !(collect_wave(job, &error) && gpu->driver->count(gpu, sent, job->block_count, &error) &&
          (!sweep->side_job || sweep->side_job(sweep->context, &error))))
        fail_job(job, &error);
    for (uint32_t i = 0; i < job->block_count; i++)
        free(sent[i].tasks);
}

bool lf_job_finish_offload(sweep_job *job) {
    lf_gpu *gpu = job->engine->gpu;
    for (int wave = 0; wave < LF_GPU_WAVES; wave++)
        if (!collect_wave(job, job->err))
            return false;
    return gpu->driver->finish(gpu, &job->totals, job->err);
}
