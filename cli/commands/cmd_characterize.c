// lineflip characterize: strikes every gate, and counts the outcomes.
#include "cli/options/campaign.h"
#include "cli/options/options.h"
#include "cli/progress.h"
#include "reports/reports.h"

enum { KEY_DETAILS = 0x100 };

typedef struct {
    lf_request request;
    cli_campaign_options campaign;
    bool details;
} options;

static error_t parse(int key, char *text, struct argp_state *state) {
    options *given = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->request;
        state->child_inputs[1] = &given->request.common;
        state->child_inputs[2] = &given->request.fault;
        state->child_inputs[3] = &given->campaign;
        state->child_inputs[4] = &given->request;
        return 0;
    case KEY_DETAILS:
        given->details = true;
        return 0;
    case ARGP_KEY_ARG:
        argp_error(state, "unexpected argument '%s'; a design goes after --design", text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option own_options[] = {
    {"details", KEY_DETAILS, NULL, 0, "Print every count and interval, and whole names", 0}, {0}};

static const struct argp_child children[] = {
    {.argp = &cli_request_argp},  {.argp = &cli_design_argp},   {.argp = &cli_fault_argp},
    {.argp = &cli_campaign_argp}, {.argp = &cli_scenario_argp}, {0}};

static const struct argp argp = {
    .options = own_options,
    .parser = parse,
    .children = children,
    .doc =
        "Strike every gate of a design in every cycle, and count the outcomes."
        "\vExample:\n  lineflip characterize --op add,mul --keep errors --operands 64 -o fpu.db"};

static bool print_results(const options *given, const lf_results *results, lf_error *err) {
    cli_progress_clear();
    if (!cli_campaign_prints(&given->campaign))
        return true;
    if (!given->campaign.json)
        return lf_print_summary(&given->request, &given->campaign.work, results, given->details,
                                stdout, err);
    return cli_print_result(lf_summary_json(&given->request, results), err);
}

static int run(int argc, char **argv) {
    options given = {0};
    cli_parse(&argp, argc, argv, &given);
    lf_error err;
    lf_design design = {0};
    lf_results results = {0};
    lf_request *request = &given.request;
    const lf_work_options *work = &given.campaign.work;
    bool ok = cli_campaign_start(&given.campaign, &request->common.threads, &err) &&
              lf_request_load(request, work->notify, &design, &err) &&
              lf_characterize(request, work, &results, &err) &&
              print_results(&given, &results, &err);
    lf_results_free(&results);
    lf_design_free(&design);
    lf_request_free(request);
    return cli_campaign_end(&given.campaign, ok ? NULL : &err);
}

const cli_command cli_command_characterize = {
    "characterize", "Strike every gate of a design and count the outcomes", &argp, run};
