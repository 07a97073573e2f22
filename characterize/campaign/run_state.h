// A run in progress, of operations or of a waveform, and the steps that the two share.
#ifndef CHARACTERIZE_CAMPAIGN_RUN_STATE_H
#define CHARACTERIZE_CAMPAIGN_RUN_STATE_H

#include "characterize/campaign/observer.h"
#include "characterize/campaign/plan.h"
#include "characterize/store/checkpoint.h"
#include "characterize/store/row_writer.h"

typedef struct {
    const lf_campaign *plan;
    const lf_run_plan *run;
    lf_work *work;
    lf_store *store;
    int64_t id;
    lf_tally tally;
    lf_unit *unit;
    lf_row_writer *writer; // NULL where no rows are stored
    size_t first_site;     // of this sweep, among the plan's
    bool sites_stored;

    // Of operations.
    lf_observer *observer;          // NULL without a database
    double done_before, done_after; // the share of `compute` done at either end of this sweep
    bool warned, sought_longer_runs;
    lf_checkpoint checkpoint; // its `sets` are empty unless the batch is swept in slices
    double seconds_per_set;   // in the last batch; 0 if unknown

    // Of a waveform.
    lf_records *rows; // [thread]; NULL where none are kept
    unsigned row_buffers;
} run_state;

// Starts from the state's plan, run and work, and a job with its own `prepare` and `compute`. Their
// context is the state. Free it in any case.
bool lf_run_work(run_state *state, lf_job *job, lf_error *err);
void lf_run_state_free(run_state *state);

// Writes the rows that were put off to be written beside a later sweep.
bool lf_run_catch_up(run_state *state, lf_error *err);

#endif
