// lineflip trace: follows one injection, given in full or picked from a database.
#include "cli/options/options.h"
#include "reports/reports.h"

#include <inttypes.h>

enum {
    KEY_OP = 0x100,
    KEY_SITE,
    KEY_ID,
    KEY_RUN,
    KEY_OUTCOME,
    KEY_TIME,
    KEY_VCD,
    KEY_DETAILS,
    KEY_JSON
};

typedef struct {
    lf_retrace retrace;
    const char *vcd;
    bool details, json;
} options;

static const struct argp_option own_options[] = {
    {"op", KEY_OP, "OP", 0, "The operation, if the design has several", 0},
    {"site", KEY_SITE, "NAME", 0, "The line to strike", 0},
    {"id", KEY_ID, "ID", 0, "Or the entry of the fault list", 0},
    {"a", 'a', "X", 0, "First operand: a decimal, a hex float, or raw bits as 0x...", 0},
    {"b", 'b', "Y", 0, "Second operand", 0},
    {"c", 'c', "Z", 0, "Third operand", 0},
    {"run", KEY_RUN, "ID", 0, "Pick from this run of the database", 0},
    {"outcome", KEY_OUTCOME, "OUTCOME", 0, "Pick one that is masked, state, value or hang", 0},
    {"time", KEY_TIME, "PS", 0,
     "When in its cycle a pulse starts (default: the first time that does the most harm)", 0},
    {"vcd", KEY_VCD, "FILE", 0, "Also write the waveforms of both runs", 0},
    {"details", KEY_DETAILS, NULL, 0, "Print every cycle, and more of its registers", 0},
    {"json", KEY_JSON, NULL, 0, "Print one JSON object", 0},
    {0}};

static void check_direct_request(struct argp_state *state, const lf_retrace *retrace) {
    const lf_request *request = &retrace->request;
    if (retrace->run || retrace->outcome)
        argp_error(state, "--run and --outcome pick from a database, and none is named");
    if (!retrace->target)
        argp_error(state, "name a --site or an --id, or a database to pick an injection from");
    if (!request->fault_list && request->fault.first_cycle != request->fault.last_cycle)
        argp_error(state, "name the one cycle in which the fault starts: --cycle T");
}

static error_t parse(int key, char *text, struct argp_state *state) {
    options *given = state->input;
    lf_retrace *retrace = &given->retrace;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &retrace->request.common;
        state->child_inputs[1] = &retrace->request.fault;
        state->child_inputs[2] = &retrace->request;
        return 0;
    case KEY_OP:
        retrace->request.operations = text;
        return 0;
    case KEY_SITE:
    case KEY_ID:
        retrace->target = text;
        return 0;
    case 'a':
    case 'b':
    case 'c':
        retrace->operands[key - 'a'] = text;
        return 0;
    case KEY_RUN:
        retrace->run = cli_count(state, "--run", text, 1, INT64_MAX);
        return 0;
    case KEY_OUTCOME:
        retrace->outcome = lf_outcome_names[cli_choice(state, "--outcome", text, lf_outcome_names,
                                                       LF_OUTCOME_COUNT)];
        return 0;
    case KEY_TIME:
        retrace->time = (uint32_t)cli_count(state, "--time", text, 0, LF_MOST_PICOSECONDS);
        retrace->time_given = true;
        return 0;
    case KEY_VCD:
        given->vcd = text;
        return 0;
    case KEY_DETAILS:
        given->details = true;
        return 0;
    case KEY_JSON:
        given->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (retrace->database)
            return ARGP_ERR_UNKNOWN;
        retrace->database = text;
        return 0;
    case ARGP_KEY_SUCCESS:
        if (retrace->time_given && (retrace->database || retrace->request.fault.kind != LF_PULSE))
            argp_error(state, "--time is for a pulse that is given in full, with its --width");
        if (!retrace->database)
            check_direct_request(state, retrace);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_child children[] = {
    {.argp = &cli_design_argp}, {.argp = &cli_fault_argp}, {.argp = &cli_scenario_argp}, {0}};

static const struct argp argp = {
    .options = own_options,
    .parser = parse,
    .args_doc = "[DB]",
    .doc = "Follow one injection: the registers that differ in each cycle, then the result and its "
           "error. With a database, the options narrow down which stored injection is taken."
           "\vExample:\n  lineflip trace errors.db --op mul --vcd fault.vcd",
    .children = children};

static bool show(const options *given, lf_error *err) {
    const lf_retrace *retrace = &given->retrace;
    if (given->vcd && !lf_write_waveform(given->vcd, &retrace->injection, &retrace->trace, err))
        return false;
    if (given->json)
        return cli_print_result(lf_trace_json(&retrace->injection, &retrace->trace), err);
    if (!lf_print_trace(stdout, &retrace->injection, &retrace->trace, given->details, err))
        return false;
    if (retrace->database) {
        printf("\nFrom run %" PRIu64 ". Without the database:\n  ", retrace->run);
        lf_write_trace_command(stdout, &retrace->request, &retrace->injection, retrace->target);
        putchar('\n');
    }
    return true;
}

static int run(int argc, char **argv) {
    options given = {0};
    cli_parse(&argp, argc, argv, &given);
    lf_error err;
    bool ok = lf_retrace_run(&given.retrace, cli_notify, &err) && show(&given, &err) &&
              lf_retrace_check(&given.retrace, &err);
    lf_retrace_free(&given.retrace);
    return ok ? CLI_DONE : cli_fail(&err);
}

const cli_command cli_command_trace = {"trace", "Follow one injection cycle by cycle", &argp, run};
