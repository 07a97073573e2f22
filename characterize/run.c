#include "characterize/run.h"

#include "base/clock.h"
#include "base/memory.h"
#include "characterize/checkpoint.h"
#include "characterize/ieee.h"
#include "characterize/observer.h"
#include "characterize/row_writer.h"
#include "characterize/run_tables.h"
#include "characterize/slices.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    // For the operand sets of one sweep and their results; a GPU needs more to keep busy.
    SWEEP_BYTES = 32 << 20,
    GPU_SWEEP_BYTES = 128 << 20,
    ROWS_IN_A_BATCH = 16 << 20,
    IEEE_CHECKED_SETS = 8192, // of drawn ones; on a GPU, checking all would take most of the time
    MARGIN_STEP = 256,
    SETS_IN_A_PIECE = 1024,
    SLICE_TO_OVERHEAD = 10,
};

typedef struct {
    const lf_campaign *plan;
    const lf_run_plan *run;
    lf_work *work;
    lf_store *store;
    int64_t id;
    lf_tally tally;
    lf_unit *unit;
    lf_observer *observer;          // NULL without a database
    lf_row_writer *writer;          // NULL without a store
    double done_before, done_after; // the share of `compute` done at either end of this sweep
    bool warned;
    lf_checkpoint checkpoint; // its `sets` are empty unless the batch is swept in slices
    double seconds_per_set;   // in the last batch; 0 if unknown
} run_state;

// Operand sets that are swept together.
typedef struct {
    uint64_t first;
    size_t count;
    uint64_t *operands, *golden;
    lf_counts *counts;
    bool observed;
} batch;

static bool report_progress(void *context, double done) {
    const run_state *state = context;
    return lf_work_progress(state->work,
                            state->done_before + done * (state->done_after - state->done_before));
}

// Beside a sweep on many cores or a GPU, even drawing the operands would show if it ran on one.
static unsigned threads_for(const run_state *state, size_t sets) {
    return sets > SETS_IN_A_PIECE ? lf_unit_settings(state->unit)->threads : 1;
}

static void fill_operands(const run_state *state, const batch *sets) {
    size_t words = lf_operand_set_words(state->run->operation);
#pragma omp parallel for num_threads(threads_for(state, sets->count))
    for (size_t at = 0; at < sets->count; at += SETS_IN_A_PIECE)
        lf_campaign_operands(state->plan, state->run, sets->first + at,
                             LF_MIN(sets->count - at, SETS_IN_A_PIECE),
                             sets->operands + at * words);
}

static size_t sets_to_check(const run_state *state, const batch *sets) {
    uint64_t limit = state->run->file_operands ? UINT64_MAX : IEEE_CHECKED_SETS;
    if (!lf_ieee_applies(state->run->operation) || sets->first >= limit)
        return 0;
    return LF_MIN(sets->count, limit - sets->first);
}

static void check_ieee(run_state *state, const batch *sets, size_t count) {
    const lf_operation *operation = state->run->operation;
    uint64_t wrong = 0, earliest = *state->tally.first_ieee_wrong;
#pragma omp parallel for num_threads(threads_for(state, count)) reduction(+ : wrong) reduction(max : earliest)
    for (size_t i = 0; i < count; i++) {
        uint64_t expected = lf_ieee_result(operation, state->plan->request->rounding,
                                           sets->operands + i * LF_MAX_OPERANDS, NULL);
        if (!lf_ieee_agrees(operation->format, expected, sets->golden[i])) {
            wrong++;
            earliest = LF_MAX(earliest, ~(sets->first + i));
        }
    }
    state->tally.sums->ieee_checked += count;
    state->tally.sums->ieee_wrong += wrong;
    *state->tally.first_ieee_wrong = earliest;
}

static bool warn_of_ieee(run_state *state, lf_error *err) {
    const lf_operation *operation = state->run->operation;
    if (state->warned || *state->tally.first_ieee_wrong == 0 || !state->unit)
        return true;
    state->warned = true;
    uint64_t operands[LF_MAX_OPERANDS], golden = 0;
    lf_campaign_operands(state->plan, state->run, ~*state->tally.first_ieee_wrong, 1, operands);
    if (!lf_unit_run(state->unit, &(lf_runs){.count = 1, .operands = operands, .results = &golden},
                     err))
        return false;
    char given[LF_MAX_OPERANDS * 24] = "";
    int digits = (int)operation->format.bits / 4, used = 0;
    for (int i = 0; i < LF_MAX_OPERANDS; i++)
        if (operation->operand_mask >> i & 1)
            used += snprintf(given + used, sizeof given - (size_t)used, " %c=0x%0*" PRIx64, 'a' + i,
                             digits, operands[i]);
    lf_notifyf(state->plan->options->notify,
               "warning: the fault-free %s is not IEEE 754 correct: for%s it gives 0x%0*" PRIx64
               ", not 0x%0*" PRIx64 ". Going on with the netlist's own results as golden; see "
               "lineflip check",
               operation->name, given, digits, golden, digits,
               lf_ieee_result(operation, state->plan->request->rounding, operands, NULL));
    return true;
}

static bool sweep_slice(run_state *state, const batch *sets, const lf_sweep *sweep, lf_error *err) {
    size_t first_site = (size_t)(sweep->sites - state->plan->sites.items);
    return sets->observed ? lf_observer_sweep(state->observer, state->unit, sweep, sets->first,
                                              first_site, err)
                          : lf_unit_sweep(state->unit, sweep, err);
}

static bool resume_slices(run_state *state, lf_slicer *slicer, lf_error *err) {
    const lf_checkpoint *checkpoint = &state->checkpoint;
    if (checkpoint->strikes_done == 0 || checkpoint->strikes_done >= slicer->strikes)
        return true;
    slicer->done = checkpoint->strikes_done;
    checkpoint->job->seconds += checkpoint->seconds;
    lf_notifyf(state->plan->options->notify,
               "resuming %s within a batch of %" PRIu64 " operand sets, %.0f %% through",
               checkpoint->job->name, checkpoint->sets.stop - checkpoint->sets.first,
               floor(100 * (double)slicer->done / (double)slicer->strikes));
    return lf_checkpoint_load(checkpoint, err);
}

// Nothing is emitted before the last slice, so a commit here holds the checkpoint alone.
static bool sweep_in_slices(run_state *state, const batch *sets, const lf_sweep *whole,
                            lf_error *err) {
    double interval = state->plan->options->checkpoint_seconds, overhead = 0;
    lf_slicer slicer = lf_slicer_start(state->unit, whole, interval);
    lf_checkpoint *checkpoint = &state->checkpoint;
    checkpoint->by_operand = sets->counts;
    checkpoint->sample = lf_observer_candidates(state->observer);
    if (!resume_slices(state, &slicer, err))
        return false;
    double began = lf_seconds() - checkpoint->seconds, due = lf_seconds() + interval / 2;
    while (slicer.done < slicer.strikes) {
        lf_sweep slice = *whole;
        uint64_t strikes = lf_slicer_next(&slicer, &slice);
        state->done_before = (double)slicer.done / (double)slicer.strikes;
        state->done_after = (double)(slicer.done + strikes) / (double)slicer.strikes;
        double start = lf_seconds();
        if (!sweep_slice(state, sets, &slice, err))
            return false;
        double end = lf_seconds();
        if (end >= due && slicer.done + strikes < slicer.strikes) {
            checkpoint->strikes_done = slicer.done + strikes;
            checkpoint->seconds = end - began;
            checkpoint->sample = lf_observer_candidates(state->observer);
            if (!lf_checkpoint_commit(checkpoint, err))
                return false;
            due = lf_seconds() + (interval > 0 ? fmax(interval / 2, 9 * (lf_seconds() - end)) : 0);
            if (overhead == 0 && !lf_slice_overhead(state->unit, whole, &overhead, err))
                return false;
        }
        lf_slicer_advance(&slicer, strikes, end - start,
                          fmax(interval, SLICE_TO_OVERHEAD * overhead));
    }
    return true;
}

static bool sweep_batch(run_state *state, batch *sets, lf_error *err) {
    const lf_campaign *plan = state->plan;
    lf_tally *tally = &state->tally;
    fill_operands(state, sets);
    sets->observed = state->observer && (plan->request->keep != LF_KEEP_SUMMARY ||
                                         sets->first < plan->request->histogram_operands);
    size_t checked = sets_to_check(state, sets);
    lf_runs clean = {.count = sets->observed ? sets->count : checked,
                     .operands = sets->operands,
                     .results = sets->golden};
    if (clean.count > 0 && !lf_unit_run(state->unit, &clean, err))
        return false;

    lf_sweep sweep = lf_campaign_sweep(plan);
    sweep.operands = sets->operands;
    sweep.operand_count = sets->count;
    sweep.by_site = tally->by_site;
    sweep.by_operand = sets->counts;
    sweep.by_class = tally->classes > 0 ? tally->by_class : NULL;
    sweep.classes = tally->classes > 1 ? plan->modules.of_site : NULL;
    sweep.progress = report_progress;
    sweep.context = state;
    bool sliced = state->checkpoint.sets.stop > 0;
    if (!(sliced ? sweep_in_slices : sweep_slice)(state, sets, &sweep, err) ||
        (sets->observed && !lf_observer_finish(state->observer, &sweep, sets->golden, err)))
        return false;
    lf_tally_operand_sets(tally, sets->counts, sets->count);
    if (state->run->operation->done == LF_NET_1)
        tally->sums->sets_that_cannot_hang += sets->count;
    check_ieee(state, sets, checked);
    return warn_of_ieee(state, err);
}

static bool sweep_sets(run_state *state, uint64_t first, size_t count, lf_error *err) {
    const lf_operation *operation = state->run->operation;
    batch sets = {.first = first, .count = count};
    bool ok = count == 0 || (LF_NEW(sets.operands, count * lf_operand_set_words(operation), err) &&
                             LF_NEW(sets.golden, count * lf_words(operation->result_bits), err) &&
                             LF_NEW(sets.counts, count, err) && sweep_batch(state, &sets, err));
    free(sets.operands);
    free(sets.golden);
    free(sets.counts);
    return ok;
}

// The operand sets of the histograms get a sweep of their own, so that the rest are only counted.
static bool compute(lf_job *job, uint64_t first, uint64_t count, lf_error *err) {
    run_state *state = job->context;
    uint64_t limit = state->plan->request->histogram_operands;
    uint64_t early = state->observer && first < limit ? LF_MIN(count, limit - first) : 0;
    bool resumed = state->checkpoint.strikes_done > 0;
    double start = lf_seconds();
    state->done_before = 0;
    state->done_after = (double)early / (double)count;
    if (!sweep_sets(state, first, early, err))
        return false;
    state->done_before = state->done_after;
    state->done_after = 1;
    if (!sweep_sets(state, first + early, count - early, err))
        return false;
    state->seconds_per_set = resumed ? 0 : (lf_seconds() - start) / (double)count;
    return true;
}

// A batch goes in slices unless the last one shows that it will be quick. It must then be a single
// sweep, and so ends where the histograms do.
static bool foresee(lf_job *job, lf_range open, uint64_t usual, uint64_t *slow, lf_error *err) {
    run_state *state = job->context;
    lf_checkpoint *checkpoint = &state->checkpoint;
    *checkpoint = (lf_checkpoint){.store = state->store, .run = state->id, .job = job};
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
    size_t words = lf_operand_set_words(operation) + lf_words(operation->result_bits);
    size_t bytes =
        lf_unit_settings(state->unit)->engine == LF_ENGINE_CUDA ? GPU_SWEEP_BYTES : SWEEP_BYTES;
    job->largest = LF_MAX(bytes / (words * sizeof(uint64_t) + sizeof(lf_counts)), 1);
    job->batch = LF_MIN(LF_MAX(lf_unit_batch(state->unit), 1), job->largest);
    if (keep != LF_KEEP_SUMMARY) {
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

static bool absorb(lf_job *job, const void *bytes, size_t size, lf_error *err) {
    run_state *state = job->context;
    if (!lf_row_writer_add(state->writer, bytes, size, err))
        return false;
    lf_observer_limit_sample(state->observer, lf_row_writer_sample_limit(state->writer));
    return true;
}

static bool save(lf_job *job, lf_error *err) {
    const run_state *state = job->context;
    const lf_unit_options *settings = lf_unit_settings(state->unit);
    return lf_checkpoint_drop(state->store, state->id, err) &&
           lf_publish_run(state->store, state->id, &state->tally, job->done, &state->plan->sites,
                          &state->plan->modules, err) &&
           lf_store_execute(state->store,
                            "UPDATE run_settings SET engine = ?, threads = ? WHERE run_id = ?",
                            LF_VALUES(LF_TEXT(lf_engine_names[settings->engine]),
                                      LF_INTEGER(settings->threads), LF_INTEGER(state->id)),
                            err);
}

// The margin is looked at only here, and each next stop follows from the exact totals at this one,
// so the last stop does not depend on how the work was split.
static bool extend_to_margin(lf_job *job, lf_error *err) {
    const run_state *state = job->context;
    lf_rates rates = lf_tally_rates(&state->tally, job->done);
    double excess = lf_rates_margin(&rates) / state->plan->request->margin;
    if (excess <= 1 || lf_injections(rates.counts) == 0)
        return true;
    double steps = ceil((double)job->done * fmin(1.05 * excess * excess, 4) / MARGIN_STEP);
    job->items = LF_MIN((uint64_t)steps * MARGIN_STEP, state->run->most_operands);
    return !state->store || lf_campaign_check_space(state->plan, state->run,
                                                    &(uint64_t){job->items - job->done}, 1, err);
}

static bool recall_engine(const run_state *state, lf_run_result *result, lf_error *err) {
    lf_query query =
        lf_query_start(state->store, "SELECT engine, threads FROM run_settings WHERE run_id = ?",
                       LF_VALUES(LF_INTEGER(state->id)), err);
    if (lf_query_next(&query)) {
        for (int engine = 0; engine < LF_ENGINE_COUNT; engine++)
            if (strcmp(lf_query_text(&query, 0), lf_engine_names[engine]) == 0)
                result->engine = (lf_engine)engine;
        result->threads = (unsigned)lf_query_integer(&query, 1);
    }
    return lf_query_end(&query);
}

static bool summarize(const run_state *state, const lf_job *job, lf_run_result *result,
                      lf_error *err) {
    *result = (lf_run_result){.operation = state->run->operation,
                              .sites = state->tally.sites,
                              .operands = job->done,
                              .planned_operands = job->items,
                              .rates = lf_tally_rates(&state->tally, job->done),
                              .ieee_checked = state->tally.sums->ieee_checked,
                              .ieee_wrong = state->tally.sums->ieee_wrong,
                              .seconds = job->seconds};
    if (state->unit) {
        result->engine = lf_unit_settings(state->unit)->engine;
        result->threads = lf_unit_settings(state->unit)->threads;
    } else if (state->store && !recall_engine(state, result, err)) {
        return false;
    }
    return lf_rank_groups(state->plan, &state->tally, result, err);
}

bool lf_run(const lf_campaign *plan, const lf_run_plan *run, lf_work *work, lf_run_result *result,
            lf_error *err) {
    const lf_operation *operation = run->operation;
    run_state state = {.plan = plan, .run = run, .work = work, .store = lf_work_store(work)};
    lf_job job = lf_campaign_job(plan, run);
    job.context = &state;
    job.prepare = prepare;
    job.compute = compute;
    job.absorb = absorb;
    job.save = save;
    job.foresee = plan->request->keep == LF_KEEP_SUMMARY ? foresee : NULL;
    job.extend = plan->request->margin > 0 ? extend_to_margin : NULL;
    bool ok = (!state.store ||
               lf_find_run(state.store, lf_work_campaign(work), operation->name, &state.id, err)) &&
              lf_tally_create(&state.tally, &job, plan->sites.count, plan->modules.count,
                              operation->timeout, operation->result_bits, err) &&
              lf_work_run(work, &job, err) && warn_of_ieee(&state, err) &&
              summarize(&state, &job, result, err);
    lf_row_writer_close(state.writer);
    lf_observer_close(state.observer);
    if (state.unit)
        lf_unit_close(state.unit);
    free(job.totals);
    return ok;
}
