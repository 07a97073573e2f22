// A request, checked and resolved into runs.
#ifndef CHARACTERIZE_CAMPAIGN_PLAN_H
#define CHARACTERIZE_CAMPAIGN_PLAN_H

#include "characterize/campaign/request.h"
#include "characterize/campaign/tally.h"
#include "characterize/jobs/work.h"
#include "characterize/stimulus/fault_sets.h"
#include "characterize/stimulus/workload.h"

typedef struct {
    const lf_operation *operation;
    uint64_t *file_operands; // NULL where they are drawn
    bool shares_file_operands;
    uint64_t most_operands;
    lf_unit *checked; // left by the IEEE 754 check, until lf_campaign_unit takes it over
} lf_run_plan;

typedef struct {
    const lf_request *request;
    const lf_work_options *options;
    lf_stimulus stimulus;
    const lf_waveform
        *waveform; // the stimulus's, if there is one; its operation is then the one run's
    lf_fault_list list;
    const lf_netlist *labels; // whose sites the results are of: the design's, or a list's entries
    lf_site_list sites;
    lf_site_groups modules, ranked;
    char operands_hash[LF_HASH_TEXT_SIZE]; // of the operands file or the VCD; empty for none, or a
                                           // pipe
    char waveform_hash[LF_HASH_TEXT_SIZE]; // of its cycles, which one file can hold several sets of
    lf_run_plan *runs;
    size_t run_count;
} lf_campaign;

// Start from the request and the options, and free it whether or not this succeeds.
bool lf_campaign_make(lf_campaign *plan, lf_error *err);
// The same for those that only look at injections, and so take any design, IEEE 754 or not.
bool lf_campaign_resolve(lf_campaign *plan, lf_error *err);
void lf_campaign_free(lf_campaign *plan);
bool lf_campaign_hash(const lf_campaign *plan, lf_hash *hash, lf_error *err);

// What the run's tally is like.
lf_tally_shape lf_campaign_shape(const lf_campaign *plan, const lf_run_plan *run);

// A waveform's items are 64 start cycles each; or where it has few of those, this many sites. 0 for
// the former.
size_t lf_campaign_sites_per_item(const lf_campaign *plan);

// The run's job with only its name and first number of items.
lf_job lf_campaign_job(const lf_campaign *plan, const lf_run_plan *run);

// Sets first .. first + count - 1, drawn or from the file.
void lf_campaign_operands(const lf_campaign *plan, const lf_run_plan *run, uint64_t first,
                          size_t count, uint64_t *operands);
// `operand_sets` guides the choice of engine.
lf_unit *lf_campaign_unit(const lf_campaign *plan, const lf_run_plan *run, uint64_t operand_sets,
                          lf_error *err);

// With the sites and faults filled in. It points to `scenario` if it needs one.
lf_sweep lf_campaign_sweep(const lf_campaign *plan, lf_scenario *scenario);

// At least as many injections as one operand set has, not counting a pulse's strike times.
double lf_campaign_most_injections(const lf_campaign *plan, const lf_run_plan *run);

// Fails if the rows that --keep asks for would not fit beside the database. `left` has the
// operand sets still to do of each of `count` runs.
bool lf_campaign_check_space(const lf_campaign *plan, const lf_run_plan *runs, const uint64_t *left,
                             size_t count, lf_error *err);

#endif
