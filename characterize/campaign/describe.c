#include "characterize/campaign/describe.h"

#include "characterize/store/run_tables.h"

#include <string.h>

static uint64_t undetected(const lf_group_rates *group) {
    return lf_dangerous(group->counts) - group->detection[LF_DANGEROUS_DETECTED];
}

static int by_falling_danger(const void *first, const void *second) {
    const lf_group_rates *a = first, *b = second;
    if (undetected(a) != undetected(b))
        return undetected(a) > undetected(b) ? -1 : 1;
    if (lf_dangerous(a->counts) != lf_dangerous(b->counts))
        return lf_dangerous(a->counts) > lf_dangerous(b->counts) ? -1 : 1;
    return strcmp(a->name, b->name);
}

bool lf_describe_run(const run_state *state, const lf_job *job, lf_run_result *result,
                     lf_error *err) {
    const lf_campaign *plan = state->plan;
    const lf_tally *tally = &state->tally;
    const lf_unit *unit = state->unit;
    const lf_site_groups *groups =
        plan->request->rank_by == LF_BY_MODULE ? &plan->modules : &plan->ranked;
    *result = (lf_run_result){.operation = lf_strdup(state->run->operation->name, err),
                              .sites = tally->sites,
                              .operands = plan->waveform ? 1 : job->done,
                              .planned_operands = plan->waveform ? 1 : job->items,
                              .finished = job->done == job->items,
                              .cycles = plan->waveform ? plan->waveform->cycles : 0,
                              .width = plan->request->fault.width,
                              .has_latent = tally->detection != NULL,
                              .rates = lf_tally_rates(tally, job),
                              .ieee_checked = tally->sums->ieee_checked,
                              .ieee_wrong = tally->sums->ieee_wrong,
                              .seconds = job->seconds,
                              .ranking = lf_tally_group_rates(tally, groups, job, err)};
    if (!result->operation || !result->ranking)
        return false;
    qsort(result->ranking, groups->count, sizeof *result->ranking, by_falling_danger);
    // A list's names go with the plan, which the result outlives.
    while (result->rank_count < LF_MIN(groups->count, plan->request->rank_count)) {
        lf_group_rates *group = &result->ranking[result->rank_count++];
        if (!(group->name = lf_strdup(group->name, err)))
            return false;
    }
    if (unit) {
        result->engine = lf_unit_settings(unit)->engine;
        result->threads = lf_unit_settings(unit)->threads;
    }
    return unit || !state->store || lf_recall_engine(state->store, state->id, result, err);
}
