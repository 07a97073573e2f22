#include "characterize/campaign/run_state.h"

#include "characterize/store/run_counts.h"
#include "characterize/store/run_tables.h"

bool lf_run_catch_up(run_state *state, lf_error *err) {
    const lf_campaign *plan = state->plan;
    if (state->store && !state->sites_stored) {
        state->sites_stored = true;
        if (!lf_store_sites(state->store, state->id, plan->labels, &plan->sites, err))
            return false;
    }
    return !state->observer || lf_observer_emit_sample(state->observer, err);
}

static bool absorb(lf_job *job, const void *bytes, size_t size, lf_error *err) {
    run_state *state = job->context;
    if (!lf_row_writer_add(state->writer, bytes, size, err))
        return false;
    if (state->observer)
        lf_observer_limit_sample(state->observer, lf_row_writer_sample_limit(state->writer));
    return true;
}

static bool save(lf_job *job, lf_error *err) {
    run_state *state = job->context;
    return lf_run_catch_up(state, err) &&
           (!state->writer || lf_row_writer_flush(state->writer, err)) &&
           lf_checkpoint_drop(state->store, state->id, err) &&
           lf_publish_run(state->store, state->id, &state->tally, job, &state->plan->sites, err) &&
           lf_store_engine(state->store, state->id, lf_unit_settings(state->unit), err);
}

bool lf_run_work(run_state *state, lf_job *job, lf_error *err) {
    const lf_campaign *plan = state->plan;
    state->store = lf_work_store(state->work);
    job->context = state;
    job->absorb = absorb;
    job->save = save;
    return (!state->store ||
            lf_find_run(state->store, lf_work_campaign(state->work), job->name, &state->id, err)) &&
           lf_tally_create(&state->tally, job, lf_campaign_shape(plan, state->run), &plan->modules,
                           err) &&
           lf_work_run(state->work, job, err);
}

void lf_run_state_free(run_state *state) {
    for (unsigned i = 0; i < state->row_buffers; i++)
        free(state->rows[i].words);
    free(state->rows);
    lf_row_writer_close(state->writer);
    lf_observer_close(state->observer);
    lf_unit_close(state->unit);
    lf_tally_free(&state->tally);
}
