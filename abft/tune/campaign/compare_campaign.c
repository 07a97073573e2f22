#include "abft/tune/campaign/compare_campaign.h"

#include "abft/tune/compare/comparer.h"
#include "abft/tune/thresholds/tuning.h"

enum { SCALAR_SIZE = 8, DOT_SIZE = 64 };

bool lf_compare_campaign_open(lf_compare_campaign *campaign, const lf_design_choice *design,
                              lf_notify notify, lf_error *err) {
    lf_compare_options *options = &campaign->options;
    if (!lf_fpu_load(&campaign->fpu, &campaign->design, design, NULL, notify, err) ||
        (options->injector.fault_model.kind == LF_PULSE &&
         !lf_design_time(&campaign->design, notify, err)) ||
        !lf_fpu_round_results(&campaign->fpu, campaign->result_format, err) ||
        !lf_fpu_require_ieee(&campaign->fpu, false, err))
        return false;
    options->workload.format = lf_fpu_input_format(&campaign->fpu);
    options->workload.blocking = campaign->fpu.blocking;
    options->injector.fpu = &campaign->fpu;
    size_t size = lf_is_blocked(&campaign->fpu.blocking) ? DOT_SIZE : SCALAR_SIZE;
    if (!options->workload.shape.inner)
        options->workload.shape = (lf_shape){size, size, size};
    return lf_injector_open(&options->injector, err);
}

bool lf_compare_campaign_run(lf_compare_campaign *campaign, const lf_work_options *where,
                             const char *command, lf_error *err) {
    const lf_compare_options *options = &campaign->options;
    lf_identity identity = {.kind = "compare", .revision = LF_TUNE_REVISION, .command = command};
    lf_compare_hash(options, &identity.hash);
    lf_work *work = lf_work_open(where, &identity, err);
    bool ok =
        work && lf_compare(options, work, &campaign->comparison, err) && lf_work_finish(work, err);
    lf_work_close(work);
    return ok;
}

void lf_compare_campaign_free(lf_compare_campaign *campaign) {
    lf_injector_close(&campaign->options.injector);
    lf_fpu_free(&campaign->fpu);
    lf_design_free(&campaign->design);
}
