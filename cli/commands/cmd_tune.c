#include "abft/tune/tune.h"
#include "base/base.h"
#include "cli/options/tune_options.h"
#include "cli/progress.h"
#include "reports/reports.h"

static void warn(const lf_tune_campaign *campaign) {
    const lf_tune_request *request = &campaign->request;
    unsigned unstruck = 0;
    uint64_t nonconforming = 0;
    for (size_t i = 0; i < campaign->count; i++) {
        const lf_tuning *tuning = &campaign->tunings[i];
        const lf_scheme_counts *schemes = tuning->trial_counts.schemes;
        unstruck |= tuning->unstruck;
        nonconforming += schemes[LF_PAPER].nonconforming;
        nonconforming += request->tune.fused ? schemes[LF_CONSTANT].nonconforming : 0;
        if (tuning->struck_run_alarms)
            lf_notifyf(cli_notify,
                       "%s: the threshold is below the struck product's own rounding, so a check "
                       "fires with or without an error",
                       tuning->name);
    }
    for (lf_arithmetic kind = 0; kind < LF_ARITHMETIC_COUNT; kind++)
        if (unstruck >> kind & 1)
            lf_notifyf(cli_notify, "the %s has no %s: those operations run fault-free",
                       request->errors ? "database" : "design", lf_arithmetic_names[kind]);
    if (request->errors)
        cli_notify("the stored errors come from other operands, so the figures are approximate");
    cli_warn_nonconforming(&campaign->fpu, nonconforming);
}

static bool report(const cli_tune_options *options, const lf_tune_campaign *campaign,
                   lf_error *err) {
    warn(campaign);
    if (options->campaign.json)
        return cli_print_result(lf_tune_json(campaign, options->sweep), err);
    return lf_print_tune_answer(stdout, campaign, options->details, err) &&
           (!options->details || lf_print_tune_details(stdout, campaign, err)) &&
           (!options->sweep || lf_print_tune_sweep(stdout, campaign, err));
}

static int run(int argc, char **argv) {
    cli_tune_options options;
    cli_parse(&cli_tune_argp, argc, argv, &options);
    lf_error err;
    bool ok = cli_campaign_start(&options.campaign, &options.design.threads, &err);
    lf_tune_campaign campaign = {.request = options.request};
    campaign.request.design = cli_design_choice(&options.design);
    campaign.request.fault_model = cli_fault_model(&options.fault);
    campaign.request.seed = options.design.seed;
    ok = ok && lf_tune_campaign_open(&campaign, options.campaign.work.notify, &err);
    memcpy(options.request.sizes, campaign.request.sizes, sizeof options.request.sizes);
    options.request.size_count = campaign.request.size_count;
    char *command = ok ? cli_command_text(cli_write_tune_command, &options, &err) : NULL;
    ok = command && lf_tune_campaign_run(&campaign, &options.campaign.work, command, &err);
    if (ok && cli_campaign_prints(&options.campaign)) {
        cli_progress_clear();
        // A profile that cannot be written must not cost the tuning's result.
        ok = lf_tune_campaign_write_profile(&campaign, &err);
        ok &= report(&options, &campaign, &err);
    }
    free(command);
    lf_tune_campaign_free(&campaign);
    return cli_campaign_end(&options.campaign, ok ? NULL : &err);
}

const cli_command cli_command_tune = {
    "tune", "Find ABFT thresholds by replaying errors into matrix products", &cli_tune_argp, run};
