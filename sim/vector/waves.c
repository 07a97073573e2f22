// Spreads a sweep over threads, in waves: each thread records one block of operand sets, works
// through that block's tasks, and then helps with the others'.
#include "sim/vector/waves.h"

#include "base/base.h"
#include "sim/vector/vector.h"

#include <string.h>

// Up to here, filling the lanes with faults is faster than leaving them empty.
enum { MOST_PACKED_OPERANDS = 64 };
// A probe keeps every result bit for a sink, which wide results cannot afford.
enum { MOST_PROBE_LINES = 256 * MAX_LINES };
static const double PROGRESS_SECONDS = 0.05;

// The GPU takes only whole values, and leaves a sink's work to the processor, which is then the
// limit anyway.
static bool is_for_gpu(const sweep_job *job) {
    const lf_vector_engine *engine = job->engine;
    return engine->gpu && !job->layout.sweep->sink && engine->lines == MAX_LINES;
}

static void shape_block(const sweep_job *job, size_t left, recording *block) {
    const lf_vector_engine *engine = job->engine;
    block->lines = engine->lines;
    block->stride = 0;
    block->operand_count = (uint32_t)LF_MIN(left, (size_t)engine->lines * LINE_LANES);
    if (is_for_gpu(job))
        return;
    if (engine->one_at_a_time)
        block->operand_count = 1;
    block->stride = block->operand_count <= MOST_PACKED_OPERANDS;
    while (block->stride && block->stride < block->operand_count)
        block->stride *= 2;
    while (!block->stride && block->operand_count <= block->lines / 2 * LINE_LANES)
        block->lines /= 2;
}

static void lay_out_wave(sweep_job *job) {
    lf_vector_engine *engine = job->engine;
    size_t total = job->layout.sweep->operand_count;
    job->end_operand = job->first_operand;
    for (job->block_count = 0;
         job->block_count < engine->block_count && job->end_operand < total;) {
        recording *block = &engine->blocks[job->block_count++];
        block->first_operand = job->end_operand;
        shape_block(job, total - job->end_operand, block);
        job->end_operand += block->operand_count;
    }
    uint32_t share = (uint32_t)(engine->block_bytes / 64 / LF_MAX(job->block_count, 1U));
    for (uint32_t i = 0; i < job->block_count; i++) {
        engine->blocks[i].first_slot = engine->blocks[i].next_slot = FIRST_FREE_SLOT + i * share;
        engine->blocks[i].end = engine->blocks[i].next_slot + share;
    }
}

// Trades speed for memory, a step at a time.
static void narrow(lf_vector_engine *engine) {
    bool has_spare_blocks = engine->gpu && engine->block_count > 1;
    if (engine->lines > 1 && !has_spare_blocks)
        engine->lines /= 2;
    else if (engine->block_count > 1)
        engine->block_count /= 2;
    else
        engine->one_at_a_time = true;
    for (uint32_t i = 0; i < engine->block_capacity; i++)
        lf_vector_release_frames(&engine->blocks[i]);
}

static size_t stretches(size_t items, size_t per_stretch) {
    return (items + per_stretch - 1) / per_stretch;
}

// Probes pay where each stands for several roots. They get what is left of the block's share.
static bool list_probes(const sweep_job *job, recording *block, lf_error *err) {
    const lf_sweep *sweep = job->layout.sweep;
    const lf_program *program = job->engine->program;
    uint32_t bits = job->engine->graph.state_count;
    size_t size = (2 + (sweep->sink ? (size_t)program->result_bits : 0)) * block->lines;
    block->probe_count = 0;
    block->first_probe_slot = block->next_slot;
    if (size > MOST_PROBE_LINES || block->stride || sweep->duration != 1 || sweep->kind == LF_SEU ||
        job->layout.region_count <= bits / 4 || sweep->first_cycle >= block->clean.last_end)
        return true;
    for (uint32_t cycle = 0; cycle <= block->clean.last_end; cycle++)
        memset(block->clean.frames[cycle].probes, 0, 2 * sizeof(uint32_t) * bits);
    for (uint32_t cycle = LF_MIN(block->clean.last_end - 1, sweep->last_cycle) + 1;
         cycle > sweep->first_cycle; cycle--) {
        const uint8_t *marks = block->clean.frames[cycle].marks + program->first_state;
        for (uint32_t index = 0; index < 2 * bits && block->next_slot + size <= block->end;
             index++) {
            if (!(marks[index / 2] & (index % 2 ? LF_CARRIES : LF_LIVE_VALUE)))
                continue;
            if (!LF_RESERVE(block->probes, block->probe_capacity, block->probe_count + 1, err))
                return false;
            block->probes[block->probe_count++] =
                (lf_task){LF_TASK_PROBE, index, cycle, .slot = block->next_slot};
            block->next_slot += (uint32_t)size - (marks[index / 2] & LF_CONTROL ? 0 : block->lines);
        }
    }
    return true;
}

// Only a fault that is over can leap. The tape counts against the block's share.
static bool build_tape(const sweep_job *job, recording *block, lf_error *err) {
    const lf_vector_engine *engine = job->engine;
    lf_tape_free(&block->clean);
    if (job->layout.sweep->duration >= block->clean.last_end || block->next_slot >= block->end)
        return true;
    size_t line_bytes = LINE_LANES / 8, bytes = (block->end - block->next_slot) * line_bytes;
    bool ok = lf_tape_build(&engine->graph, &engine->network, &bytes, &block->clean, err);
    block->end = block->next_slot + (uint32_t)(bytes / line_bytes);
    return ok;
}

static void record_block(sweep_job *job, sweep_worker *worker, recording *block) {
    const lf_sweep *sweep = job->layout.sweep;
    recording_status status =
        job->engine->kernel->record(worker, block, job->totals.latencies + block->first_operand);
    if (status == RECORDING_FAILED ||
        (status == RECORDED &&
         !(build_tape(job, block, &worker->error) && list_probes(job, block, &worker->error))))
        fail_job(job, &worker->error);
    if (status == RECORDING_TOO_LARGE)
        job->too_large = true;
    uint32_t last_start = LF_MIN(block->clean.last_end, sweep->last_cycle);
    block->stretches_per_cycle = block->stride
                                     ? stretches(sweep->site_count, packed_sites_per_stretch(block))
                                     : lf_stretch_count(&job->layout);
    block->clean.has_probes = block->probe_count > 0;
    block->stretch_count = last_start < sweep->first_cycle
                               ? 0
                               : block->probe_count + block->stretches_per_cycle *
                                                          (last_start - sweep->first_cycle + 1);
    block->next_stretch = 0;
}

static void leave_block(sweep_job *job, sweep_worker *worker, recording *block) {
    for (uint32_t row = 0; row < lf_lane_rows(job->layout.sweep); row++) {
        lane_counter *counter = &worker->counters[row];
        if (!counter->has_sum && !counter->has_waiting)
            continue;
        uint64_t counts[MAX_LANES];
        job->engine->kernel->read_counter(counter, worker->vectors, counts);
        for (uint32_t lane = block->stride; block->stride && lane < block->lines * LINE_LANES;
             lane++)
            counts[lane & (block->stride - 1)] += counts[lane];
        omp_set_lock(&block->counts_lock);
        lf_counters_add_row(job->layout.sweep, row, block->first_operand, block->operand_count,
                            counts);
        omp_unset_lock(&block->counts_lock);
    }
}

// For the calling thread only.
static void report_progress(sweep_job *job) {
    const lf_sweep *sweep = job->layout.sweep;
    if (!sweep->progress || lf_seconds() < job->next_progress)
        return;
    job->next_progress = lf_seconds() + PROGRESS_SECONDS;
    double done = (double)job->first_operand;
    for (uint32_t i = 0; i < job->block_count; i++) {
        const recording *block = &job->engine->blocks[i];
        uint64_t taken = block->next_stretch;
        done += block->operand_count *
                (taken < block->stretch_count ? (double)taken / (double)block->stretch_count : 1);
    }
    if (!sweep->progress(sweep->context, done / (double)sweep->operand_count))
        fail_job(job, &(lf_error){LF_ERROR_FAILED, "interrupted"});
}

static void work_through(sweep_job *job, sweep_worker *worker, recording *block) {
    worker->block = block;
    worker->clean = &block->clean;
    worker->lines = block->lines;
    worker->filled_lines = block->stride ? block->lines : block->operand_count / LINE_LANES;
    worker->vectors = (size_t)block->lines * worker->engine->kernel->line_vectors;
    for (uint64_t next; !job->failed && (next = block->next_stretch++) < block->stretch_count;) {
        if (!job->engine->kernel->run_stretch(worker, next))
            fail_job(job, &worker->error);
        if (worker->thread == 0)
            report_progress(job);
    }
    leave_block(job, worker, block);
}

static void follow_wave(sweep_job *job) {
    lf_vector_engine *engine = job->engine;
    const lf_sweep *sweep = job->layout.sweep;
#pragma omp parallel num_threads((int)engine->options->threads)
    {
        uint32_t thread = (uint32_t)omp_get_thread_num();
        sweep_worker *worker = engine->workers[thread];
        if (thread == 0 && sweep->side_job && !sweep->side_job(sweep->context, &worker->error))
            fail_job(job, &worker->error);
        for (uint32_t i = 0; i < job->block_count; i++)
            work_through(job, worker, &engine->blocks[(thread + i) % job->block_count]);
    }
}

// The frames of a lone operand set have no limit, so one whose `done` never comes could fill the
// memory on its way to a long timeout. A run without frames finds that out first.
static bool check_lone_set(sweep_job *job) {
    lf_vector_engine *engine = job->engine;
    const lf_program *program = engine->program;
    const recording *last = &engine->blocks[job->block_count - 1];
    if (last->operand_count > 1 ||
        program->timeout * lf_frame_bytes(program) / 64 < last->end - last->first_slot)
        return true;
    size_t set = last->first_operand;
    lf_runs runs = {.count = 1,
                    .operands = job->layout.sweep->operands + set * program->operand_words,
                    .done_cycles = job->totals.latencies + set};
    return lf_vector_run(engine, &runs, job->err) &&
           lf_counters_check_latencies(&job->totals, engine->options->operation, set, set + 1,
                                       job->err);
}

static bool run_wave(sweep_job *job) {
    lf_vector_engine *engine = job->engine;

    lay_out_wave(job);
    if (!check_lone_set(job))
        return false;
    job->too_large = false;
#pragma omp parallel for num_threads(engine->options->threads) schedule(static, 1)
    for (uint32_t i = 0; i < job->block_count; i++)
        record_block(job, engine->workers[omp_get_thread_num()], &engine->blocks[i]);
    if (job->failed)
        return false;
    if (job->too_large) {
        narrow(engine);
        return true;
    }
    if (!lf_counters_check_latencies(&job->totals, engine->options->operation, job->first_operand,
                                     job->end_operand, job->err))
        return false;
    report_progress(job);
    for (uint32_t i = 0; i < job->block_count; i++)
        omp_init_lock(&engine->blocks[i].counts_lock);
    if (is_for_gpu(job))
        lf_job_offload_wave(job);
    else
        follow_wave(job);
    for (uint32_t i = 0; i < job->block_count; i++)
        omp_destroy_lock(&engine->blocks[i].counts_lock);
    job->first_operand = job->end_operand;
    return !job->failed;
}

bool lf_vector_sweep(lf_vector_engine *vector, const lf_sweep *sweep, lf_error *err) {
    const lf_unit_options *options = vector->options;
    uint32_t timeout = vector->program->timeout;
    sweep_job job = {vector, .err = err};
    if (!lf_vector_prepare(vector, err))
        return false;
    bool ok = lf_layout_build(&vector->graph, &vector->network, &options->design->netlist, sweep,
                              &job.layout, err) &&
              lf_counters_open(&job.totals, sweep, timeout, false, err);
    for (unsigned thread = 0; ok && thread < options->threads; thread++) {
        vector->workers[thread]->layout = &job.layout;
        vector->workers[thread]->sweep = sweep;
        vector->workers[thread]->failed = false;
        ok = lf_counters_open(&vector->workers[thread]->totals, sweep, timeout, true, err);
    }
    lf_gpu *gpu = ok && is_for_gpu(&job) ? vector->gpu : NULL;
    ok = ok && (!gpu || gpu->driver->begin(gpu, &job.layout, &job.totals, vector->arena,
                                           vector->arena_bytes, err));
    while (ok && job.first_operand < sweep->operand_count)
        ok = run_wave(&job);
    ok = ok && (!gpu || lf_job_finish_offload(&job));
    for (unsigned thread = 0; thread < options->threads; thread++) {
        if (ok)
            lf_counters_merge(&job.totals, &vector->workers[thread]->totals);
        lf_counters_close(&vector->workers[thread]->totals);
    }
    ok = ok && lf_counters_deliver(&job.totals, err);
    lf_counters_close(&job.totals);
    lf_layout_free(&job.layout);
    return ok;
}
