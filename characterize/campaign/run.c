#include "characterize/campaign/run.h"

#include "characterize/campaign/describe.h"
#include "characterize/campaign/run_batch.h"

#include <math.h>

enum {
    // For the operand sets of one sweep and their results; a GPU needs more to keep busy.
    SWEEP_BYTES = 32 << 20,
    GPU_SWEEP_BYTES = 512 << 20,
    ROWS_IN_A_BATCH = 16 << 20,
    MARGIN_STEP = 256,
};

// The operand sets of the histograms get a sweep of their own, so that the rest are only counted.
static bool compute(lf_job *job, uint64_t first, uint64_t count, lf_error *err) {
    run_state *state = job->context;
    uint64_t limit = state->plan->request->histogram_operands;
    uint64_t early = state->observer && first < limit ? LF_MIN(count, limit - first) : 0;
    bool resumed = state->checkpoint.strikes_done > 0;
    double start = lf_seconds();
    state->done_before = 0;
    state->done_after = (double)early / (double)count;
    if (!lf_run_sweep_sets(state, first, early, err))
        return false;
    state->done_before = state->done_after;
    state->done_after = 1;
    if (!lf_run_sweep_sets(state, first + early, count - early, err))
        return false;
    state->seconds_per_set = resumed ? 0 : (lf_seconds() - start) / (double)count;
    // Another rank's rows leave with its totals, right after this.
    return state->store || lf_run_catch_up(state, err);
}

// A batch goes in slices unless the last one shows that it will be quick. It must then be a single
// sweep, and so ends where the histograms do.
static bool plan_slow_batch(lf_job *job, lf_range open, uint64_t usual, uint64_t *slow,
                            lf_error *err) {
    run_state *state = job->context;
    lf_checkpoint *checkpoint = &state->checkpoint;
    *checkpoint = (lf_checkpoint){.store = state->store,
                                  .run = state->id,
                                  .job = job,
                                  .words_per_set = LF_OUTCOME_COUNT + state->tally.part_count};
    double expected = state->seconds_per_set * (double)usual;
    if (expected > 0 && expected <= 2 * state->plan->options->checkpoint_seconds)
        return true;
    uint64_t limit = state->plan->request->histogram_operands;
    if (open.first < limit)
        open.stop = LF_MIN(open.stop, limit);
    checkpoint->sets = (lf_range){open.first, LF_MIN(open.stop, open.first + usual)};
    if (!lf_checkpoint_find(checkpoint, open, err))
        return false;
    *slow = checkpoint->sets.stop - checkpoint->sets.first;
    return true;
}

// Where rows are kept, writing those of a full batch could put off the commit for long.
static void size_batches(const run_state *state, lf_job *job) {
    const lf_operation *operation = state->run->operation;
    lf_keep keep = state->observer ? state->plan->request->keep : LF_KEEP_SUMMARY;
    size_t words = lf_operand_set_words(operation) + lf_words(operation->result_bits) +
                   state->tally.part_count;
    size_t bytes =
        lf_unit_settings(state->unit)->engine == LF_ENGINE_CUDA ? GPU_SWEEP_BYTES : SWEEP_BYTES;
    job->largest = LF_MAX(bytes / (words * sizeof(uint64_t) + sizeof(lf_counts)), 1);
    job->batch = LF_MIN(LF_MAX(lf_unit_batch(state->unit), 1), job->largest);
    if (state->plan->request->fault.kind == LF_PULSE) {
        job->batch = LF_MIN(lf_unit_settings(state->unit)->threads, job->largest);
    } else if (keep != LF_KEEP_SUMMARY) {
        // Some three tenths of the sites matter, each in about one cycle.
        double rows = keep == LF_KEEP_ALL ? lf_campaign_most_injections(state->plan, state->run)
                                          : 0.3 * (double)state->plan->sites.count;
        while (job->batch > 1 && (double)job->batch * rows > ROWS_IN_A_BATCH)
            job->batch /= 2;
    }
    job->largest -= job->largest % job->batch;
}

static bool prepare(lf_job *job, lf_error *err) {
    run_state *state = job->context;
    const lf_campaign *plan = state->plan;
    const lf_operation *operation = state->run->operation;
    // A margin of m takes some 1 / m^2 operand sets where they differ widely, and 4 / m at least.
    uint64_t sets = plan->request->margin > 0 ? (uint64_t)fmin((double)state->run->most_operands,
                                                               4 / plan->request->margin)
                                              : job->items - job->done;
    uint64_t parts = (uint64_t)plan->options->shard.count * lf_cluster_size(plan->options->cluster);
    state->unit = lf_campaign_unit(plan, state->run, (sets + parts - 1) / parts, err);
    if (!state->unit)
        return false;
    unsigned threads = lf_unit_settings(state->unit)->threads;
    if (plan->options->database) {
        state->observer =
            lf_observer_open(plan->request, operation, threads, &state->tally, state->work, err);
        if (!state->observer)
            return false;
    }
    size_batches(state, job);
    if (state->store)
        state->writer = lf_row_writer_open(state->store, state->id, operation, err);
    return !state->store || state->writer;
}

// The margin is looked at only here, and each next stop follows from the exact totals at this one,
// so the last stop does not depend on how the work was split.
static bool extend_to_margin(lf_job *job, lf_error *err) {
    const run_state *state = job->context;
    lf_rates rates = lf_tally_rates(&state->tally, job);
    double excess = lf_rates_margin(&rates) / state->plan->request->margin;
    if (excess <= 1 || lf_injections(rates.counts) == 0)
        return true;
    double steps = ceil((double)job->done * fmin(1.05 * excess * excess, 4) / MARGIN_STEP);
    job->items = LF_MIN((uint64_t)steps * MARGIN_STEP, state->run->most_operands);
    return !state->store || lf_campaign_check_space(state->plan, state->run,
                                                    &(uint64_t){job->items - job->done}, 1, err);
}

bool lf_run(const lf_campaign *plan, const lf_run_plan *run, lf_work *work, lf_run_result *result,
            lf_error *err) {
    run_state state = {.plan = plan, .run = run, .work = work};
    lf_job job = lf_campaign_job(plan, run);
    job.prepare = prepare;
    job.compute = compute;
    job.plan_slow_batch =
        plan->request->keep == LF_KEEP_SUMMARY && plan->request->fault.kind != LF_PULSE
            ? plan_slow_batch
            : NULL;
    job.extend = plan->request->margin > 0 ? extend_to_margin : NULL;
    bool ok = lf_run_work(&state, &job, err) && lf_run_warn_of_ieee(&state, err) &&
              lf_describe_run(&state, &job, result, err);
    lf_run_state_free(&state);
    return ok;
}
