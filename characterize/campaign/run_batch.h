// The sweep of one batch of a run's operand sets.
#ifndef CHARACTERIZE_CAMPAIGN_RUN_BATCH_H
#define CHARACTERIZE_CAMPAIGN_RUN_BATCH_H

#include "characterize/campaign/run_state.h"

// Adds the operand sets to the tally. They all lie on one side of the histograms' limit.
bool lf_run_sweep_sets(run_state *state, uint64_t first, size_t count, lf_error *err);

// Warns, once, if the tally has a fault-free result that IEEE 754 does not give.
bool lf_run_warn_of_ieee(run_state *state, lf_error *err);

#endif
