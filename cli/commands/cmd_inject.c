// lineflip inject: what gate-level faults do to an unchanged program.
#include "abft/inject/inject.h"
#include "cli/options/campaign.h"
#include "cli/options/product_options.h"
#include "cli/progress.h"
#include "reports/reports.h"

#include <inttypes.h>

enum {
    KEY_TRIALS = 0x100,
    KEY_PROTECT,
    KEY_CHECK,
    KEY_UNITS,
    KEY_TIMEOUT,
    KEY_PROFILE,
    KEY_BIT_FLIPS,
    KEY_TRIAL,
    KEY_DETAILS
};
enum {
    DEFAULT_TRIALS = 1000,
    DEFAULT_UNITS = 16,
    MOST_UNITS = 1000000000,
    LONGEST_TIMEOUT = 1000000
};
enum { PROTECT_OFF, PROTECT_ON, PROTECT_BOTH, PROTECT_COUNT };

static const char *const protect_names[PROTECT_COUNT] = {"off", "on", "both"};

typedef struct {
    lf_design_options design;
    lf_fault_options fault;
    cli_campaign_options campaign;
    lf_inject_options inject;
    unsigned protect;
    uint64_t trial; // to repeat, or 0
    bool details;
} arguments;

static const struct argp_option option_list[] = {
    {"trials", KEY_TRIALS, "N", 0, "Faults to try (default 1000)", 0},
    {"protect", KEY_PROTECT, "WHEN", 0, "Run with ABFT: off, on or both (default)", 0},
    {"check", KEY_CHECK, "COMMAND", 0,
     "A shell command that reads the program's output, and exits with 0 if it is good enough", 0},
    {"units", KEY_UNITS, "N", 0,
     "Units that share the work, of which a stuck-at is in one (default 16)", 0},
    {"timeout", KEY_TIMEOUT, "SECONDS", 0,
     "When a run counts as hung (default: 10 times a fault-free run, and 3 more)", 0},
    {"profile", KEY_PROFILE, "FILE", 0, "Use the thresholds that 'lineflip tune' wrote", 0},
    {"bit-flips", KEY_BIT_FLIPS, NULL, 0,
     "For comparison, flip one bit of the operation's result in place of a gate", 0},
    {"trial", KEY_TRIAL, "N", 0, "Repeat only this trial, and show it", 0},
    {"details", KEY_DETAILS, NULL, 0, "List every module; with --trial, print the whole output", 0},
    {0}};

static void check_arguments(struct argp_state *state, arguments *given) {
    lf_inject_options *inject = &given->inject;
    const lf_fault_options *fault = &given->fault;
    cli_check_product_fault(state, fault);
    if (fault->kind == LF_PULSE)
        argp_error(state, "inject takes no pulses; tune and compare do");
    bool permanent = (fault->kind == LF_STUCK0 || fault->kind == LF_STUCK1) &&
                     !fault->cycle_given && !fault->duration_given;
    if (!inject->command)
        argp_error(state, "name the command to run, after --");
    if (inject->units && !permanent)
        argp_error(state,
                   "--units is for --fault stuck0 or stuck1, without --cycle and --duration");
    if (inject->bit_flips &&
        (fault->kind != LF_FLIP || fault->cycle_given || fault->duration_given))
        argp_error(state, "--bit-flips takes no --fault, --cycle or --duration");
    if (given->trial && (given->campaign.work.database || given->campaign.work.shard.count > 1))
        argp_error(state, "--trial stores nothing, and takes no -o or --shard");
    inject->units = permanent && !inject->units ? DEFAULT_UNITS : inject->units;
    inject->shields[LF_WITHOUT_ABFT] = given->protect != PROTECT_ON;
    inject->shields[LF_WITH_ABFT] = given->protect != PROTECT_OFF;
    inject->seed = given->design.seed;
    inject->fault_model = cli_fault_model(fault);
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    lf_inject_options *inject = &given->inject;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->design;
        state->child_inputs[1] = &given->fault;
        state->child_inputs[2] = &given->campaign;
        return 0;
    case KEY_TRIALS:
        inject->trials = cli_count(state, "--trials", text, 1, CLI_MAX_RUNS);
        return 0;
    case KEY_PROTECT:
        given->protect = cli_choice(state, "--protect", text, protect_names, PROTECT_COUNT);
        return 0;
    case KEY_CHECK:
        if (!*text)
            argp_error(state, "--check takes a command");
        inject->check = text;
        return 0;
    case KEY_UNITS:
        inject->units = cli_count(state, "--units", text, 1, MOST_UNITS);
        return 0;
    case KEY_TIMEOUT:
        inject->timeout = cli_real(state, "--timeout", text, 0.001, LONGEST_TIMEOUT);
        return 0;
    case KEY_PROFILE:
        inject->profile = text;
        return 0;
    case KEY_BIT_FLIPS:
        inject->bit_flips = true;
        return 0;
    case KEY_TRIAL:
        given->trial = cli_count(state, "--trial", text, 1, CLI_MAX_RUNS);
        return 0;
    case KEY_DETAILS:
        given->details = true;
        return 0;
    case ARGP_KEY_ARGS:
        inject->command = (const char *const *)state->argv + state->next;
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
    .args_doc = "-- COMMAND [ARGUMENT...]",
    .children = children,
    .doc = "Put faults of the netlist into the multiply-adds of an unchanged program that uses a "
           "BLAS or cuBLAS, "
           "and count how often its output is silently wrong, without and with protection. The "
           "default design is the built-in one of each call's format."
           "\vExample:\n  lineflip inject --trials 10000 -o results.db -- ./solver\n"
           "  lineflip inject --fault stuck1 --trials 100 --check 'grep -q PASSED' -- ./solver"};

static void write_command(FILE *stream, const void *context) {
    const arguments *given = context;
    const lf_inject_options *inject = &given->inject;
    const char *profile = inject->profile ? inject->profile : getenv("ABFT_PROFILE");
    fputs("lineflip inject", stream);
    cli_write_option(stream, "--design", given->design.design_given ? given->design.design : NULL);
    if (inject->bit_flips)
        fputs(" --bit-flips", stream);
    else if (inject->units)
        fprintf(stream, " --fault %s --units %" PRIu64, lf_fault_names[given->fault.kind],
                inject->units);
    else
        lf_fault_options_spell(&given->fault, stream);
    fprintf(stream, " --trials %" PRIu64 " --protect %s --seed %" PRIu64, inject->trials,
            protect_names[given->protect], inject->seed);
    if (inject->timeout > 0)
        fprintf(stream, " --timeout %.17g", inject->timeout);
    cli_write_option(stream, "--profile", profile && *profile ? profile : NULL);
    cli_write_option(stream, "--check", inject->check);
    fputs(" --", stream);
    for (const char *const *word = inject->command; *word; word++) {
        fputc(' ', stream);
        lf_write_shell_word(stream, *word);
    }
}

static int repeat_trial(const arguments *given) {
    lf_error err;
    lf_inject_campaign campaign = {.options = given->inject};
    campaign.options.design = cli_design_choice(&given->design);
    campaign.options.design.threads = 1;
    lf_repeated_trial repeated;
    bool ok =
        lf_repeat_trial(&campaign, given->trial, cli_notify, &repeated, &err) &&
        (given->campaign.json
             ? cli_print_result(lf_repeated_trial_json(&campaign.subject, &repeated), &err)
             : lf_print_repeated_trial(stdout, &campaign.subject, &repeated, given->details, &err));
    free(repeated.faultless);
    for (lf_shield shield = 0; shield < LF_SHIELD_COUNT; shield++)
        free(repeated.outputs[shield]);
    lf_inject_campaign_free(&campaign);
    return ok ? CLI_DONE : cli_fail(&err);
}

static bool report(const arguments *given, const lf_inject_campaign *campaign, lf_error *err) {
    cli_progress_clear();
    return given->campaign.json ? cli_print_result(lf_program_faults_json(campaign), err)
                                : lf_print_program_faults(stdout, campaign, given->details, err);
}

static int run(int argc, char **argv) {
    arguments given = {.inject.trials = DEFAULT_TRIALS, .protect = PROTECT_BOTH};
    cli_parse(&parser, argc, argv, &given);
    if (given.trial)
        return repeat_trial(&given);
    lf_error err;
    lf_inject_campaign campaign = {.options = given.inject};
    bool ok = cli_campaign_start(&given.campaign, &given.design.threads, &err);
    campaign.options.design = cli_design_choice(&given.design);
    char *command = ok ? cli_command_text(write_command, &given, &err) : NULL;
    ok = command && lf_inject_campaign_run(&campaign, &given.campaign.work, command, &err) &&
         (!cli_campaign_prints(&given.campaign) || report(&given, &campaign, &err));
    free(command);
    lf_inject_campaign_free(&campaign);
    return cli_campaign_end(&given.campaign, ok ? NULL : &err);
}

const cli_command cli_command_inject = {
    "inject", "See whether an unchanged program survives gate-level faults", &parser, run};
