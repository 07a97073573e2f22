#include "characterize/campaign/waveform_run.h"

#include "characterize/campaign/describe.h"
#include "characterize/campaign/pulses.h"

// Each batch follows its last faults to their ends, so there should be few, and none tiny.
enum { MOST_BATCHES = 256, LEAST_ITEMS_PER_THREAD = 4 };

// A block's lanes are start cycles here, and it has no results.
static bool keep_rows(void *context, unsigned thread, const lf_cycle_masks *masks, lf_error *err) {
    run_state *state = context;
    lf_records *rows = &state->rows[thread];
    uint32_t site = state->plan->sites.items[state->first_site + masks->position];
    for (lf_outcome outcome = state->plan->request->keep == LF_KEEP_ALL ? LF_MASKED : LF_VALUE;
         outcome < LF_OUTCOME_COUNT; outcome++) {
        uint64_t cycles = masks->outcomes[outcome];
        if (cycles == 0)
            continue;
        uint64_t skipped = (uint64_t)__builtin_ctzll(cycles);
        uint64_t block[] = {lf_block_key(site, 0, outcome), masks->first_cycle + skipped,
                            cycles >> skipped};
        if (rows->count + LF_COUNT_OF(block) > rows->capacity &&
            !lf_records_emit(rows, state->work, err))
            return false;
        for (size_t i = 0; i < LF_COUNT_OF(block); i++)
            *lf_record(rows, rows->count++) = block[i];
    }
    return true;
}

static bool keep_spans(void *context, const lf_group *group, lf_error *err) {
    run_state *state = context;
    return lf_keep_span(&state->rows[group->thread], state->work, group,
                        state->plan->sites.items[state->first_site + *group->sites], 0, err);
}

static bool sweep_pulses(run_state *state, lf_sweep sweep, lf_first_cycles firsts, lf_error *err) {
    lf_scenario scenario = *sweep.scenario;
    scenario.firsts = firsts;
    scenario.harmful = state->tally.harmful + state->first_site;
    sweep.scenario = &scenario;
    sweep.sink = state->rows ? keep_spans : NULL;
    sweep.sink_all = state->plan->request->keep == LF_KEEP_ALL;
    return lf_unit_sweep(state->unit, &sweep, err) &&
           lf_count_dangerous_flips(state->unit, &sweep,
                                    state->tally.dangerous_flips + state->first_site, err);
}

static bool report_progress(void *context, double done) {
    return lf_work_progress(((run_state *)context)->work, done);
}

static bool compute(lf_job *job, uint64_t first, uint64_t count, lf_error *err) {
    run_state *state = job->context;
    const lf_campaign *plan = state->plan;
    lf_tally *tally = &state->tally;
    lf_scenario scenario;
    lf_sweep sweep = lf_campaign_sweep(plan, &scenario);
    size_t sites = lf_campaign_sites_per_item(plan);
    state->first_site = first * sites;
    if (sites > 0) {
        sweep.site_count = LF_MIN(count * sites, sweep.site_count - state->first_site);
    } else {
        uint64_t start = 64 * (sweep.first_cycle / 64 + first);
        sweep.first_cycle = (uint32_t)LF_MAX(start, sweep.first_cycle);
        sweep.last_cycle = (uint32_t)LF_MIN(start + 64 * count - 1, sweep.last_cycle);
    }
    sweep.operand_count = 1;
    sweep.sites += state->first_site;
    sweep.by_site = tally->by_site + state->first_site;
    sweep.by_class = tally->by_class;
    sweep.classes = tally->classes > 1 ? plan->modules.of_site + state->first_site : NULL;
    sweep.progress = report_progress;
    sweep.context = state;
    scenario.detection = tally->detection + state->first_site;
    scenario.cycle_span = tally->cycle_span;
    scenario.cycle_rows = (uint32_t)tally->cycles;
    scenario.sink = state->rows ? keep_rows : NULL;
    lf_first_cycles firsts = {tally->examples + state->first_site,
                              tally->undetected + state->first_site};
    bool ok = sweep.kind == LF_PULSE ? sweep_pulses(state, sweep, firsts, err)
                                     : lf_sweep_waveform(state->unit, &sweep, firsts, err);
    for (unsigned i = 0; ok && i < state->row_buffers; i++)
        ok = lf_records_emit(&state->rows[i], state->work, err);
    return ok;
}

static bool prepare(lf_job *job, lf_error *err) {
    run_state *state = job->context;
    const lf_campaign *plan = state->plan;
    state->unit = lf_campaign_unit(plan, state->run, 1, err);
    if (!state->unit)
        return false;
    unsigned threads = lf_unit_settings(state->unit)->threads;
    uint64_t items_per_thread =
        lf_campaign_sites_per_item(plan)
            ? LEAST_ITEMS_PER_THREAD
            : LF_MAX(LF_MIN(state->tally.cycle_span / 64, 64), LEAST_ITEMS_PER_THREAD);
    job->batch =
        items_per_thread * threads * (job->items / MOST_BATCHES / items_per_thread / threads + 1);
    // Even one item of pulses keeps every thread busy.
    job->batch = state->tally.harmful ? 1 : job->batch;
    job->largest = plan->options->database ? 0 : job->items;
    if (!plan->options->database || plan->request->keep == LF_KEEP_SUMMARY)
        return true;
    bool ok = LF_NEW(state->rows, threads, err);
    while (ok && state->row_buffers < threads)
        ok = lf_records_create(&state->rows[state->row_buffers++],
                               state->tally.harmful ? LF_RECORD_SPAN : LF_RECORD_BLOCK,
                               state->run->operation, 0, err);
    return ok &&
           (!state->store || (state->writer = lf_row_writer_open(
                                  state->store, state->id, state->run->operation, err)) != NULL);
}

bool lf_run_waveform(const lf_campaign *plan, const lf_run_plan *run, lf_work *work,
                     lf_run_result *result, lf_error *err) {
    run_state state = {.plan = plan, .run = run, .work = work};
    lf_job job = lf_campaign_job(plan, run);
    job.prepare = prepare;
    job.compute = compute;
    bool ok = lf_run_work(&state, &job, err) && lf_describe_run(&state, &job, result, err);
    lf_run_state_free(&state);
    return ok;
}
