#include "base/base.h"
#include "cli/options/campaign.h"
#include "cli/options/product_options.h"
#include "cli/progress.h"

#include "reports/reports.h"

#include <float.h>
#include <inttypes.h>

enum {
    KEY_SIZE = 0x100,
    KEY_INPUTS,
    KEY_RESULT_FORMAT,
    KEY_TRIALS,
    KEY_FAULTS,
    KEY_PERMANENT,
    KEY_REGISTERS,
    KEY_CALIBRATE,
    KEY_THRESHOLD,
    KEY_TOLERANCE,
    KEY_DETAILS,
};

enum { TRANSIENT_TRIALS = 10000, PERMANENT_TRIALS = 1000, CALIBRATION_RUNS = 100 };

typedef struct {
    lf_design_options design;
    lf_fault_options fault;
    cli_campaign_options campaign;
    lf_compare_options compare;
    lf_format result_format;
    bool registers, details;
} arguments;

static const struct argp_option option_list[] = {
    {"size", KEY_SIZE, "N", 0, "Size of the square matrices (default 8; for a dot unit 64)", 0},
    {"inputs", KEY_INPUTS, "KIND", 0, "uniform (default), signed, normal or scaled", 0},
    {"result-format", KEY_RESULT_FORMAT, "FORMAT", 0,
     "Round a dot unit's C to binary32, binary16 or bfloat16 (default: its accumulator's)", 0},
    {"trials", KEY_TRIALS, "N", 0, "Trials (default 10000; 1000 with --permanent)", 0},
    {"faults", KEY_FAULTS, "N", 0, "Transient faults in each protected product (default 1)", 0},
    {"permanent", KEY_PERMANENT, "FPUS", 0,
     "A stuck-at that every operation passes through. shared: all replicas use the faulty FPU; "
     "separate: only one does",
     0},
    {"registers", KEY_REGISTERS, NULL, 0, "Put permanent faults in flip-flops only", 0},
    {"calibrate", KEY_CALIBRATE, "RUNS", 0, "Clean runs that set the threshold (default 100)", 0},
    {"threshold", KEY_THRESHOLD, "X", 0, "Use this threshold for plain checksums", 0},
    {"tolerance", KEY_TOLERANCE, "X", 0,
     "The absolute error in an element above which it is silent (default: the threshold)", 0},
    {"details", KEY_DETAILS, NULL, 0, "Also show costs, and rates weighted by exposure", 0},
    {0}};

static void check_arguments(struct argp_state *state, arguments *given) {
    lf_compare_options *compare = &given->compare;
    const lf_fault_options *fault = &given->fault;
    cli_check_product_fault(state, fault);
    bool permanent = compare->permanence != LF_TRANSIENT;
    if (compare->trials == 0)
        compare->trials = permanent ? PERMANENT_TRIALS : TRANSIENT_TRIALS;
    compare->workload.seed = given->design.seed;
    compare->injector.fault_model = cli_fault_model(fault);
    if (!permanent) {
        if (given->registers)
            argp_error(state, "--registers is for --permanent; --fault seu strikes them briefly");
        return;
    }
    bool stuck = fault->kind == LF_STUCK0 || fault->kind == LF_STUCK1;
    if (compare->faults > 1 || fault->cycle_given || fault->duration_given ||
        (fault->kind_given && !stuck))
        argp_error(state, "--permanent is one fault that never ends: it takes no --faults, --cycle "
                          "or --duration, and no --fault but stuck0 or stuck1");
    compare->stuck = fault->kind;
    // Upsets have just the flip-flops as their sites.
    compare->injector.fault_model = (lf_fault_model){.kind = given->registers ? LF_SEU : LF_FLIP};
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    lf_compare_options *compare = &given->compare;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->design;
        state->child_inputs[1] = &given->fault;
        state->child_inputs[2] = &given->campaign;
        return 0;
    case KEY_SIZE: {
        size_t size = cli_count(state, "--size", text, 1, LF_MAX_MATRIX_SIZE);
        compare->workload.shape = (lf_shape){size, size, size};
        return 0;
    }
    case KEY_INPUTS:
        compare->workload.distribution =
            cli_choice(state, "--inputs", text, lf_distribution_names, LF_DISTRIBUTION_COUNT);
        return 0;
    case KEY_RESULT_FORMAT:
        given->result_format = cli_result_format(state, text);
        return 0;
    case KEY_TRIALS:
        compare->trials = cli_count(state, "--trials", text, 1, CLI_MAX_RUNS);
        return 0;
    case KEY_FAULTS:
        compare->faults = (unsigned)cli_count(state, "--faults", text, 1, LF_MAX_FAULTS);
        return 0;
    case KEY_PERMANENT:
        compare->permanence =
            cli_choice(state, "--permanent", text, lf_permanence_names, LF_TRANSIENT);
        return 0;
    case KEY_REGISTERS:
        given->registers = true;
        return 0;
    case KEY_DETAILS:
        given->details = true;
        return 0;
    case KEY_CALIBRATE:
        compare->calibration_runs = cli_count(state, "--calibrate", text, 1, CLI_MAX_RUNS);
        return 0;
    case KEY_THRESHOLD:
        compare->threshold = fabs(cli_real(state, "--threshold", text, 0, DBL_MAX));
        return 0;
    case KEY_TOLERANCE:
        compare->tolerance = fabs(cli_real(state, "--tolerance", text, 0, DBL_MAX));
        return 0;
    case ARGP_KEY_END:
        check_arguments(state, given);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_child children[] = {{&cli_design_argp, 0, "Design:", 1},
                                             {&cli_fault_argp, 0, "Faults:", 2},
                                             {&cli_campaign_argp, 0, "Output:", 3},
                                             {0}};

static const struct argp parser = {
    .options = option_list,
    .parser = parse,
    .children = children,
    .doc =
        "Run one matrix product unprotected and under DWC, TMR and ABFT, with the same faults of "
        "the netlist."
        "\vExample:\n  lineflip compare --size 16 --trials 100000 -o results.db\n"
        "  lineflip compare --permanent shared"};

static void write_command(FILE *stream, const void *context) {
    const arguments *given = context;
    const lf_compare_options *compare = &given->compare;
    fputs("lineflip compare --design ", stream);
    lf_write_shell_word(stream, given->design.design);
    fprintf(stream, " --size %zu --inputs %s --trials %" PRIu64 " --calibrate %" PRIu64,
            compare->workload.shape.inner, lf_workload_inputs(&compare->workload), compare->trials,
            compare->calibration_runs);
    if (compare->permanence == LF_TRANSIENT) {
        fprintf(stream, " --faults %u", compare->faults);
        lf_fault_options_spell(&given->fault, stream);
    } else {
        fprintf(stream, " --permanent %s%s", lf_permanence_names[compare->permanence],
                given->registers ? " --registers" : "");
        if (compare->stuck != LF_FLIP)
            fprintf(stream, " --fault %s", lf_fault_names[compare->stuck]);
    }
    cli_write_result_format(stream, given->result_format);
    cli_write_limits(stream, compare->threshold, compare->tolerance);
    fprintf(stream, " --seed %" PRIu64, given->design.seed);
}

static bool report(const arguments *given, const lf_compare_campaign *campaign, lf_error *err) {
    const lf_comparison *comparison = &campaign->comparison;
    cli_progress_clear();
    for (lf_arithmetic kind = LF_ADD; kind <= LF_MUL; kind++)
        if (!lf_is_blocked(&campaign->fpu.blocking) &&
            !lf_injector_strikes(&campaign->options.injector, kind))
            lf_notifyf(cli_notify, "the design has no %s: those operations run fault-free",
                       lf_arithmetic_names[kind]);
    cli_warn_nonconforming(&campaign->fpu, comparison->totals.nonconforming);
    if (!given->campaign.json)
        return lf_print_comparison(stdout, &campaign->options, comparison, given->details, err);
    return cli_print_result(lf_comparison_json(&campaign->options, comparison), err);
}

static int run(int argc, char **argv) {
    arguments given = {.compare = {.permanence = LF_TRANSIENT,
                                   .faults = 1,
                                   .calibration_runs = CALIBRATION_RUNS,
                                   .threshold = NAN,
                                   .tolerance = NAN}};
    cli_parse(&parser, argc, argv, &given);
    lf_error err;
    lf_compare_campaign campaign = {.options = given.compare, .result_format = given.result_format};
    bool ok = cli_campaign_start(&given.campaign, &given.design.threads, &err);
    lf_design_choice design = cli_design_choice(&given.design);
    ok = ok && lf_compare_campaign_open(&campaign, &design, given.campaign.work.notify, &err);
    given.compare.workload.shape = campaign.options.workload.shape;
    char *command = ok ? cli_command_text(write_command, &given, &err) : NULL;
    ok = command && lf_compare_campaign_run(&campaign, &given.campaign.work, command, &err) &&
         (!cli_campaign_prints(&given.campaign) || report(&given, &campaign, &err));
    free(command);
    lf_compare_campaign_free(&campaign);
    return cli_campaign_end(&given.campaign, ok ? NULL : &err);
}

const cli_command cli_command_compare = {
    "compare", "Judge DWC, TMR and ABFT under the same gate-level faults", &parser, run};
