#include "characterize/campaign/run_batch.h"

#include "base/base.h"
#include "characterize/campaign/pulses.h"
#include "characterize/campaign/slices.h"
#include "characterize/check/ieee.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    IEEE_CHECKED_SETS = 8192, // of drawn ones; on a GPU, checking all would take most of the time
    SETS_IN_A_PIECE = 1024,
    SLICE_TO_OVERHEAD = 10,
    TIMED_SETS_PER_SET = 16,
    MOST_TIMED_SETS = 65536,
};

// Operand sets that are swept together.
typedef struct {
    uint64_t first;
    size_t count;
    uint64_t *operands, *golden;
    uint64_t *counts; // the sweep's `by_operand`, and then its `value_by_part`
    bool observed;
} batch;

static bool report_progress(void *context, double done) {
    const run_state *state = context;
    return lf_work_progress(state->work,
                            state->done_before + done * (state->done_after - state->done_before));
}

static bool catch_up_beside_sweep(void *context, lf_error *err) {
    return lf_run_catch_up(context, err);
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
        uint64_t expected = lf_ieee_result(operation, state->plan->request->fault.rounding,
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

bool lf_run_warn_of_ieee(run_state *state, lf_error *err) {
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
               lf_ieee_result(operation, state->plan->request->fault.rounding, operands, NULL));
    return true;
}

static bool note_undetected(void *context, unsigned thread, const lf_cycle_masks *masks,
                            lf_error *err) {
    (void)thread, (void)err;
    run_state *state = context;
    lf_note_first_cycles(
        (lf_first_cycles){.undetected = state->tally.undetected + state->first_site}, masks);
    return true;
}

// What alarms notice is a scenario, and so a sweep of its own after the far quicker one of the
// outcomes.
static bool sweep_alarms(run_state *state, const lf_sweep *outcomes, lf_error *err) {
    lf_scenario scenario;
    lf_sweep sweep = lf_campaign_sweep(state->plan, &scenario);
    scenario.detection = state->tally.detection + state->first_site;
    scenario.sink = note_undetected;
    sweep.scenario = &scenario;
    sweep.operands = outcomes->operands;
    sweep.operand_count = outcomes->operand_count;
    sweep.sites = outcomes->sites;
    sweep.site_count = outcomes->site_count;
    sweep.first_cycle = outcomes->first_cycle;
    sweep.last_cycle = outcomes->last_cycle;
    sweep.progress = report_progress;
    sweep.context = state;
    return lf_unit_sweep(state->unit, &sweep, err);
}

static bool sweep_slice(run_state *state, const batch *sets, const lf_sweep *sweep, lf_error *err) {
    static const double share_of_outcomes = 0.1; // of the time, where there are alarms too
    double before = state->done_before, after = state->done_after;
    state->first_site = (size_t)(sweep->sites - state->plan->sites.items);
    state->done_after =
        state->tally.detection ? before + share_of_outcomes * (after - before) : after;
    bool ok = sets->observed ? lf_observer_sweep(state->observer, state->unit, sweep, sets->first,
                                                 state->first_site, err)
                             : lf_unit_sweep(state->unit, sweep, err);
    state->done_before = state->done_after;
    state->done_after = after;
    return ok && (!state->tally.detection || sweep_alarms(state, sweep, err));
}

// A batch of pulses is a few operand sets, and one sweep counts its alarms too.
static bool sweep_pulses(run_state *state, const batch *sets, const lf_sweep *whole,
                         lf_error *err) {
    lf_scenario scenario = *whole->scenario;
    lf_sweep sweep = *whole;
    scenario.detection = state->tally.detection;
    scenario.harmful = state->tally.harmful;
    scenario.firsts.undetected = state->tally.detection ? state->tally.undetected : NULL;
    sweep.scenario = &scenario;
    return (sets->observed
                ? lf_observer_sweep(state->observer, state->unit, &sweep, sets->first, 0, err)
                : lf_unit_sweep(state->unit, &sweep, err)) &&
           lf_count_dangerous_flips(state->unit, &sweep, state->tally.dangerous_flips, err);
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

static uint64_t injections_up_to(const lf_campaign *plan, uint32_t end) {
    uint32_t first = plan->request->fault.first_cycle,
             last = LF_MIN(plan->request->fault.last_cycle, end);
    uint64_t times =
        plan->request->fault.kind == LF_PULSE ? plan->request->design->timing->period : 1;
    return last < first ? 0 : plan->sites.count * times * (last - first + 1);
}

// A rare slow operand set would weigh more in a rate than the others, and the interval must allow
// for it. Fault-free runs are cheap, so many more sets are timed than are struck.
static bool seek_longer_runs(run_state *state, lf_error *err) {
    const lf_campaign *plan = state->plan;
    uint64_t *most = state->tally.most_injections;
    uint32_t latest = 0;
    if (state->sought_longer_runs || state->run->file_operands || plan->request->fault_list)
        return true;
    state->sought_longer_runs = true;
    if (!lf_unit_latest_end(state->unit, &latest, err))
        return false;
    if (*most == injections_up_to(plan, latest))
        return true;
    batch sets = {.count = LF_MIN(state->run->most_operands * TIMED_SETS_PER_SET, MOST_TIMED_SETS)};
    uint32_t *ends = NULL;
    bool ok =
        LF_NEW(sets.operands, sets.count * lf_operand_set_words(state->run->operation), err) &&
        LF_NEW(ends, sets.count, err);
    if (ok)
        fill_operands(state, &sets);
    ok = ok &&
         lf_unit_run(
             state->unit,
             &(lf_runs){.count = sets.count, .operands = sets.operands, .done_cycles = ends}, err);
    for (size_t i = 0; ok && i < sets.count; i++)
        *most = LF_MAX(*most, injections_up_to(plan, LF_MIN(ends[i], latest)));
    free(sets.operands);
    free(ends);
    return ok;
}

static bool sweep_batch(run_state *state, batch *sets, lf_error *err) {
    const lf_campaign *plan = state->plan;
    lf_tally *tally = &state->tally;
    fill_operands(state, sets);
    sets->observed = state->observer && (plan->request->keep != LF_KEEP_SUMMARY ||
                                         sets->first < plan->request->histogram_operands);
    if (sets->observed && !lf_observer_emit_sample(state->observer, err))
        return false;
    size_t checked = sets_to_check(state, sets);
    lf_runs clean = {.count = sets->observed ? sets->count : checked,
                     .operands = sets->operands,
                     .results = sets->golden};
    if (clean.count > 0 && !lf_unit_run(state->unit, &clean, err))
        return false;

    lf_scenario scenario;
    lf_sweep sweep = lf_campaign_sweep(plan, &scenario);
    sweep.operands = sets->operands;
    sweep.operand_count = sets->count;
    sweep.by_site = tally->by_site;
    sweep.by_operand = (lf_counts *)sets->counts;
    // A list's entries start in different cycles, so its modules have no fixed share of a set.
    sweep.value_by_part =
        plan->request->fault_list ? NULL : sets->counts + sets->count * LF_OUTCOME_COUNT;
    sweep.parts = tally->part_of_site;
    sweep.part_count = tally->part_count;
    sweep.by_class = tally->by_class;
    sweep.classes = tally->classes > 1 ? plan->modules.of_site : NULL;
    sweep.progress = report_progress;
    // Where rows are kept, the other threads write to the database too.
    sweep.side_job = plan->request->keep == LF_KEEP_SUMMARY ? catch_up_beside_sweep : NULL;
    sweep.context = state;
    bool sliced = state->checkpoint.sets.stop > 0;
    if (!(sweep.kind == LF_PULSE ? sweep_pulses
          : sliced               ? sweep_in_slices
                                 : sweep_slice)(state, sets, &sweep, err) ||
        (sets->observed && !lf_observer_finish(state->observer, &sweep, sets->golden, err)))
        return false;
    lf_tally_operand_sets(tally, &sweep, threads_for(state, sets->count));
    if (state->run->operation->done == LF_NET_1)
        tally->sums->sets_that_cannot_hang += sets->count;
    check_ieee(state, sets, checked);
    return seek_longer_runs(state, err) && lf_run_warn_of_ieee(state, err);
}

bool lf_run_sweep_sets(run_state *state, uint64_t first, size_t count, lf_error *err) {
    const lf_operation *operation = state->run->operation;
    batch sets = {.first = first, .count = count};
    // Not cleared, as that would show beside the sweep of a small design.
    size_t operand_room = 0, golden_room = 0;
    bool ok =
        count == 0 ||
        (LF_RESERVE(sets.operands, operand_room, count * lf_operand_set_words(operation), err) &&
         LF_RESERVE(sets.golden, golden_room, count * lf_words(operation->result_bits), err) &&
         LF_NEW(sets.counts, count * (LF_OUTCOME_COUNT + state->tally.part_count), err) &&
         sweep_batch(state, &sets, err));
    free(sets.operands);
    free(sets.golden);
    free(sets.counts);
    return ok;
}
