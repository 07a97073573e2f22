#include "cli/options/tune_options.h"

#include "base/base.h"
#include "reports/reports.h"

#include <float.h>
#include <inttypes.h>

enum {
    KEY_SIZE = 0x100,
    KEY_MATRIX_A,
    KEY_MATRIX_B,
    KEY_RECORDING,
    KEY_INPUTS,
    KEY_FORMAT,
    KEY_RESULT_FORMAT,
    KEY_CALIBRATE,
    KEY_CLEAN_RUNS,
    KEY_THRESHOLD,
    KEY_TOLERANCE,
    KEY_TRIALS,
    KEY_PRODUCTS,
    KEY_ERRORS,
    KEY_STUDY,
    KEY_SOURCE,
    KEY_FMA,
    KEY_PARTITION,
    KEY_RATE,
    KEY_KIND,
    KEY_PROFILE,
    KEY_SWEEP,
    KEY_DETAILS,
};

enum { PAPER_TRIALS = 78126, PAPER_CALIBRATION = 100 };

static const char *const format_names[] = {"binary64", "binary32", "binary16", "bfloat16"};

static const struct argp_option option_list[] = {
    {NULL, 0, NULL, 0, "Matrices:", 1},
    {"size", KEY_SIZE, "N,...", 0,
     "Sizes of square matrices (default 4,6,8,16,24,32; for a dot unit 128)", 0},
    {"inputs", KEY_INPUTS, "KIND", 0, "uniform (default), signed, normal or scaled", 0},
    {"matrix-a", KEY_MATRIX_A, "FILE", 0, "Your own A: Matrix Market, .npy or CSV", 0},
    {"matrix-b", KEY_MATRIX_B, "FILE", 0, "Your own B", 0},
    {"recording", KEY_RECORDING, "FOLDER", 0, "Every product that 'lineflip run --record' kept", 0},
    {"format", KEY_FORMAT, "FORMAT", 0,
     "binary64, binary32, binary16 or bfloat16 (default: the recording's or the design's)", 0},
    {"result-format", KEY_RESULT_FORMAT, "FORMAT", 0,
     "Round a dot unit's C to binary32, binary16 or bfloat16 (default: its accumulator's)", 0},
    {NULL, 0, NULL, 0, "Thresholds:", 2},
    {"calibrate", KEY_CALIBRATE, "RUNS", 0, "Clean runs that set the threshold (default 100)", 0},
    {"clean-runs", KEY_CLEAN_RUNS, "RUNS", 0,
     "Further clean runs that count false alarms (default 10000, fewer for large matrices)", 0},
    {"threshold", KEY_THRESHOLD, "X", 0, "Use this threshold for the paper's scheme", 0},
    {"tolerance", KEY_TOLERANCE, "X", 0,
     "The absolute error in an element that you accept (default: that threshold)", 0},
    {"details", KEY_DETAILS, NULL, 0, "Show every scheme, and the modules that errors come from",
     0},
    {"sweep", KEY_SWEEP, NULL, 0, "List every threshold that was tried", 0},
    {NULL, 0, NULL, 0, "Errors:", 3},
    {"trials", KEY_TRIALS, "N|all", 0,
     "Trials for each size (default 78126); all: every operation, site and cycle", 0},
    {"products", KEY_PRODUCTS, "N", 0, "Spread the trials over N pairs of matrices (default 1)", 0},
    {"errors", KEY_ERRORS, "DB", 0, "Take errors from a database of lineflip characterize", 0},
    {"study", KEY_STUDY, "ID", 0, "With --errors: the study to take them from, where several fit",
     0},
    {"source", KEY_SOURCE, "SOURCE", 0,
     "netlist (default), database (with --errors) or bitflip: one bit of a result", 0},
    {NULL, 0, NULL, 0, "For libabft:", 4},
    {"fma", KEY_FMA, NULL, 0, "Compute the product with fused multiply-adds", 0},
    {"partition", KEY_PARTITION, "N", 0,
     "Elements under one checksum (default: the library's; 0 for whole rows and columns)", 0},
    {"false-alarm-rate", KEY_RATE, "RATE", 0, "Wanted false alarms per product (default 0.1%)", 0},
    {"kind", KEY_KIND, "KIND", 0,
     "Threshold to recommend: adaptive (default), constant or rigorous", 0},
    {"profile", KEY_PROFILE, "FILE", 0,
     "Try the recommendation on the real BLAS, or in a dot unit's other shapes, and write it as a "
     "profile",
     0},
    {0}};

static void parse_sizes(struct argp_state *state, char *text, cli_tune_options *options) {
    options->request.size_count = 0;
    for (char *item = text; item;) {
        char *comma = strchr(item, ',');
        if (comma)
            *comma++ = '\0';
        size_t size = cli_count(state, "--size", item, 1, LF_MAX_MATRIX_SIZE);
        for (size_t i = 0; i < options->request.size_count; i++)
            if (options->request.sizes[i] == size)
                argp_error(state, "--size lists %zu twice", size);
        if (options->request.size_count == LF_MAX_SIZES)
            argp_error(state, "--size takes up to %d sizes", LF_MAX_SIZES);
        else
            options->request.sizes[options->request.size_count++] = size;
        item = comma;
    }
}

static void check_matrices(struct argp_state *state, cli_tune_options *options) {
    lf_tune_request *request = &options->request;
    bool drawn = request->size_count || options->distribution_given;
    if (!request->matrix_a != !request->matrix_b)
        argp_error(state, "--matrix-a and --matrix-b go together");
    if (drawn + (request->matrix_a != NULL) + (request->recording != NULL) > 1)
        argp_error(state, "matrices are drawn (--size, --inputs), given (--matrix-a) or recorded "
                          "(--recording); choose one");
}

static void check_source(struct argp_state *state, cli_tune_options *options) {
    if (options->request.errors && !options->origin_given)
        options->request.origin = LF_FROM_DATABASE;
    if (options->request.study && !options->request.errors)
        argp_error(state, "--study goes with --errors DB");
    if ((options->request.origin == LF_FROM_DATABASE) != (options->request.errors != NULL))
        argp_error(state, "--errors DB goes with --source database, and with no other");
    const lf_fault_options *fault = &options->fault;
    if (options->request.origin != LF_FROM_NETLIST &&
        (fault->kind_given || fault->cycle_given || fault->duration_given))
        argp_error(state, "--fault, --cycle and --duration need the netlist as the source");
    cli_check_product_fault(state, fault);
}

// A database that does not exist yet is not known as one.
static void check_profile(struct argp_state *state, const cli_tune_options *options) {
    const char *profile = options->request.profile, *database = options->campaign.work.database;
    if (profile && database && strcmp(profile, database) == 0)
        argp_error(state, "--profile would overwrite %s", database);
}

static void start(struct argp_state *state, cli_tune_options *options) {
    *options = (cli_tune_options){.request.tune = {.calibration_runs = PAPER_CALIBRATION,
                                                   .trials = PAPER_TRIALS,
                                                   .products = 1,
                                                   .threshold = NAN,
                                                   .tolerance = NAN,
                                                   .partition = ABFT_DEFAULT_PARTITION,
                                                   .false_alarm_rate = 1e-3,
                                                   .preferred = LF_ADAPTIVE}};
    state->child_inputs[0] = &options->design;
    state->child_inputs[1] = &options->fault;
    state->child_inputs[2] = &options->campaign;
}

static error_t parse_tuning(int key, char *text, struct argp_state *state, lf_tune_options *tune) {
    switch (key) {
    case KEY_CALIBRATE:
        tune->calibration_runs = cli_count(state, "--calibrate", text, 1, CLI_MAX_RUNS);
        return 0;
    case KEY_CLEAN_RUNS:
        tune->clean_runs = cli_count(state, "--clean-runs", text, 1, CLI_MAX_RUNS);
        return 0;
    case KEY_THRESHOLD:
        tune->threshold = fabs(cli_real(state, "--threshold", text, 0, DBL_MAX));
        return 0;
    case KEY_TOLERANCE:
        tune->tolerance = fabs(cli_real(state, "--tolerance", text, 0, DBL_MAX));
        return 0;
    case KEY_TRIALS:
        tune->trials = strcmp(text, "all") == 0
                           ? LF_ALL_TRIALS
                           : cli_count(state, "--trials (all or N)", text, 1, CLI_MAX_RUNS);
        return 0;
    case KEY_PRODUCTS:
        tune->products = cli_count(state, "--products", text, 1, 1000000);
        return 0;
    case KEY_FMA:
        tune->fused = true;
        return 0;
    case KEY_PARTITION:
        tune->partition = cli_count(state, "--partition", text, 0, INT32_MAX);
        return 0;
    case KEY_RATE:
        tune->false_alarm_rate = cli_share(state, "--false-alarm-rate", text);
        return 0;
    case KEY_KIND:
        tune->preferred =
            LF_CONSTANT + cli_choice(state, "--kind", text, &lf_scheme_names[LF_CONSTANT],
                                     LF_SCHEME_COUNT - LF_CONSTANT);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t parse(int key, char *text, struct argp_state *state) {
    cli_tune_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        start(state, options);
        return 0;
    case KEY_SIZE:
        parse_sizes(state, text, options);
        return 0;
    case KEY_MATRIX_A:
        options->request.matrix_a = text;
        return 0;
    case KEY_MATRIX_B:
        options->request.matrix_b = text;
        return 0;
    case KEY_RECORDING:
        options->request.recording = text;
        return 0;
    case KEY_INPUTS:
        options->request.distribution =
            cli_choice(state, "--inputs", text, lf_distribution_names, LF_DISTRIBUTION_COUNT);
        options->distribution_given = true;
        return 0;
    case KEY_FORMAT:
        cli_choice(state, "--format", text, format_names, LF_COUNT_OF(format_names));
        options->request.format_given = lf_format_parse(text, &options->request.format);
        return 0;
    case KEY_RESULT_FORMAT:
        options->request.result_format = cli_result_format(state, text);
        return 0;
    case KEY_STUDY:
        options->request.study = (int64_t)cli_count(state, "--study", text, 1, INT32_MAX);
        return 0;
    case KEY_ERRORS:
        options->request.errors = text;
        return 0;
    case KEY_SOURCE:
        options->request.origin =
            cli_choice(state, "--source", text, lf_origin_names, LF_ORIGIN_COUNT);
        options->origin_given = true;
        return 0;
    case KEY_PROFILE:
        options->request.profile = text;
        return 0;
    case KEY_DETAILS:
        options->details = true;
        return 0;
    case KEY_SWEEP:
        options->sweep = true;
        return 0;
    case ARGP_KEY_END:
        check_matrices(state, options);
        check_source(state, options);
        check_profile(state, options);
        return 0;
    default:
        return parse_tuning(key, text, state, &options->request.tune);
    }
}

static const struct argp_child children[] = {{&cli_design_argp, 0, "Design:", 5},
                                             {&cli_fault_argp, 0, "Faults:", 6},
                                             {&cli_campaign_argp, 0, "Output:", 7},
                                             {0}};

const struct argp cli_tune_argp = {
    .options = option_list,
    .parser = parse,
    .children = children,
    .doc = "Replay gate-level errors into a checksum-protected matrix product, and find the "
           "thresholds that tell them from rounding."
           "\vExample:\n  lineflip tune --size 8,32 -o results.db\n"
           "  lineflip tune --recording sample --profile abft.profile"};

static void write_inputs(FILE *stream, const cli_tune_options *options) {
    cli_write_option(stream, "--design",
                     options->design.design_given ? options->design.design : NULL);
    for (size_t i = 0; i < options->request.size_count; i++)
        fprintf(stream, "%s%zu", i ? "," : " --size ", options->request.sizes[i]);
    if (options->request.size_count)
        fprintf(stream, " --inputs %s", lf_distribution_names[options->request.distribution]);
    cli_write_option(stream, "--matrix-a", options->request.matrix_a);
    cli_write_option(stream, "--matrix-b", options->request.matrix_b);
    cli_write_option(stream, "--recording", options->request.recording);
    cli_write_option(stream, "--errors", options->request.errors);
    if (options->request.study)
        fprintf(stream, " --study %" PRId64, options->request.study);
    if (options->request.format_given) {
        char format[LF_FORMAT_NAME_SIZE];
        lf_format_name(options->request.format, format);
        fprintf(stream, " --format %s", format);
    }
    cli_write_result_format(stream, options->request.result_format);
    if (options->request.origin == LF_FROM_NETLIST)
        lf_fault_options_spell(&options->fault, stream);
    else
        fprintf(stream, " --source %s", lf_origin_names[options->request.origin]);
}

static void write_tuning(FILE *stream, const lf_tune_options *tune) {
    fprintf(stream, " --calibrate %" PRIu64, tune->calibration_runs);
    if (tune->clean_runs)
        fprintf(stream, " --clean-runs %" PRIu64, tune->clean_runs);
    cli_write_limits(stream, tune->threshold, tune->tolerance);
    if (tune->trials == LF_ALL_TRIALS)
        fputs(" --trials all", stream);
    else
        fprintf(stream, " --trials %" PRIu64, tune->trials);
    fprintf(stream, " --products %" PRIu64 "%s --partition %zu --false-alarm-rate %.17g --kind %s",
            tune->products, tune->fused ? " --fma" : "", tune->partition, tune->false_alarm_rate,
            lf_scheme_names[tune->preferred]);
}

void cli_write_tune_command(FILE *stream, const void *context) {
    const cli_tune_options *options = context;
    fputs("lineflip tune", stream);
    write_inputs(stream, options);
    write_tuning(stream, &options->request.tune);
    fprintf(stream, " --seed %" PRIu64, options->design.seed);
}
