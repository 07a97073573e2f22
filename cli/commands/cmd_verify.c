// lineflip verify: compares an engine with Verilator on a sample of injections.
#include "cli/options/options.h"
#include "cli/progress.h"
#include "reports/reports.h"

enum { KEY_OP = 0x100, KEY_INJECTIONS, KEY_FROM, KEY_FAULT, KEY_WIDTH, KEY_JSON };
enum { MISMATCHES_SHOWN = 10 };

typedef struct {
    lf_design_verification verification;
    bool json;
} options;

static const struct argp_option own_options[] = {
    {"op", KEY_OP, "OP,...", 0, "Operations to sample (default: all)", 0},
    {"injections", KEY_INJECTIONS, "N", 0,
     "Injections to compare, in all (default 10000; fewer of pulses, or in a long waveform)", 0},
    {"cycle", KEY_FROM, "T", 0,
     "The first cycle in which a --stimulus must have the design's outputs", 0},
    {"fault", KEY_FAULT, "pulse", 0,
     "Compare pulses with Icarus Verilog, in place of the other kinds", 0},
    {"width", KEY_WIDTH, "PS", 0, "Picoseconds that those pulses last", 0},
    {"json", KEY_JSON, NULL, 0, "Print one JSON object", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state) {
    options *given = state->input;
    lf_request *request = &given->verification.request;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->common;
        state->child_inputs[1] = request;
        request->fault = (lf_fault_options){.last_cycle = LF_FOREVER, .duration = 1};
        return 0;
    case KEY_OP:
        request->operations = text;
        return 0;
    case KEY_INJECTIONS:
        given->verification.injections = cli_count(state, "--injections", text, 1, INT64_MAX);
        return 0;
    case KEY_FROM:
        request->fault.first_cycle =
            (uint32_t)cli_count(state, "--cycle", text, 0, LF_MOST_WAVEFORM_CYCLES);
        return 0;
    case KEY_FAULT:
        request->fault.kind =
            LF_PULSE + cli_choice(state, "--fault", text, &lf_fault_names[LF_PULSE], 1);
        request->fault.kind_given = true;
        return 0;
    case KEY_WIDTH:
        request->fault.kind = LF_PULSE;
        request->fault.kind_given = true;
        request->fault.widths = text;
        request->fault.width = (uint32_t)cli_count(state, "--width", text, 1, LF_MOST_PICOSECONDS);
        return 0;
    case KEY_JSON:
        given->json = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_child children[] = {
    {.argp = &cli_design_argp}, {.argp = &cli_scenario_argp}, {0}};

static const struct argp argp = {
    .options = own_options,
    .parser = parse,
    .doc = "Rebuild a design in Verilator with injection hooks, and compare a sample of injections "
           "of every fault kind and duration with the engine. Operands are a mix of kinds unless "
           "--inputs names one. Exits with 1 on any mismatch."
           "\vExample:\n  lineflip verify --design fpu16 --injections 20000",
    .children = children};

static void report(const lf_request *request, const lf_disagreement *mismatch, const char *target) {
    static unsigned shown;
    if (++shown > MISMATCHES_SHOWN)
        return;
    cli_progress_clear();
    fprintf(stderr, "lineflip: mismatch: %s\n  ", mismatch->difference);
    lf_write_trace_command(stderr, request, &mismatch->injection, target);
    fputc('\n', stderr);
}

static int run(int argc, char **argv) {
    options given = {.verification = {.report = report,
                                      .notices = {.notify = cli_notify, .progress = cli_progress}}};
    lf_design_verification *verification = &given.verification;
    cli_parse(&argp, argc, argv, &given);
    lf_error err;
    bool ok = lf_verify_design(verification, &err);
    cli_progress_clear();
    ok = ok && (given.json || lf_print_verification(stdout, verification, &err));
    int status = !ok          ? cli_fail(&err)
                 : given.json ? cli_print_json(lf_verification_json(verification))
                              : CLI_DONE;
    lf_design_verification_free(verification);
    return status == CLI_DONE && verification->mismatches ? CLI_FAILED : status;
}

const cli_command cli_command_verify = {
    "verify", "Compare the engine with Verilator or Icarus Verilog", &argp, run};
