// Turns a run's tally into its result.
#ifndef CHARACTERIZE_CAMPAIGN_DESCRIBE_H
#define CHARACTERIZE_CAMPAIGN_DESCRIBE_H

#include "characterize/campaign/results.h"
#include "characterize/campaign/run_state.h"

bool lf_describe_run(const run_state *state, const lf_job *job, lf_run_result *result,
                     lf_error *err);

#endif
