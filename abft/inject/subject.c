#include "abft/inject/subject.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const lf_shield_names[] = {"none", "abft"};

// A trial may take so many times the time and the output of a fault-free run, and the slack.
enum { PATIENCE = 10, SLACK_SECONDS = 3, SLACK_BYTES = 64 << 20, QUOTED_BYTES = 600 };

// The most multiply-adds of one run that a faulty unit is simulated for.
#define MOST_SIMULATED UINT64_C(1000000000)

abft_fault_plan *lf_subject_plan(const lf_subject *subject, lf_program *program,
                                 abft_fault_mode mode, lf_shield shield, lf_error *err) {
    abft_fault_plan *plan = lf_program_plan(program, mode, err);
    for (unsigned kind = 0; plan && kind < ABFT_UNIT_KINDS; kind++) {
        plan->unprotected = shield == LF_WITHOUT_ABFT;
        plan->fused[kind] = lf_is_fused(&subject->units[kind].fpu);
    }
    return plan;
}

// Adds the end of the last command's messages to an error; returns false.
static bool quote_log(const lf_program *program, lf_error *err) {
    lf_error cause = *err;
    size_t size = 0;
    char *log = lf_read_file(program->log, SLACK_BYTES, &size, err);
    size -= log && size > 0 && log[size - 1] == '\n';
    size_t shown = log ? LF_MIN(size, QUOTED_BYTES) : 0;
    lf_error_set(err, LF_ERROR_FAILED, "%s%s%.*s", cause.message, shown ? "\n" : "", (int)shown,
                 shown ? log + size - shown : "");
    free(log);
    return false;
}

bool lf_run_faultless(lf_program *program, const lf_supervision *supervision, lf_exit *ended,
                      lf_error *err) {
    if (!lf_program_run(program, supervision, ended, err))
        return false;
    if (ended->hung)
        return LF_FAIL(err, "%s does not finish in time even without a fault; raise --timeout",
                       program->command[0]);
    return ended->status == 0 ||
           LF_FAIL(err, "%s ends with status %d even without a fault", program->command[0],
                   ended->status) ||
           quote_log(program, err);
}

bool lf_output_is_benign(const lf_subject *subject, lf_program *program,
                         const lf_supervision *supervision, bool *changed, bool *benign,
                         lf_error *err) {
    char hash[LF_HASH_TEXT_SIZE];
    lf_exit ended;
    if (!lf_hash_file(program->output, hash, err))
        return false;
    *changed = strcmp(hash, subject->output_hash) != 0;
    *benign = !*changed;
    if (*benign || !subject->options->check)
        return true;
    bool ok = lf_program_check(program, subject->options->check, supervision, &ended, err);
    *benign = ok && !ended.hung && ended.status == 0;
    return ok;
}

// What one fault-free run came to.
typedef struct {
    uint64_t operations[ABFT_UNIT_KINDS], flops[ABFT_UNIT_KINDS], digest, all_flops;
    char output_hash[LF_HASH_TEXT_SIZE];
} survey;

static void allow_for(lf_subject *subject, const lf_exit *ended) {
    lf_supervision *limits = &subject->limits;
    limits->seconds = subject->options->timeout > 0
                          ? subject->options->timeout
                          : LF_MAX(limits->seconds, PATIENCE * ended->seconds + SLACK_SECONDS);
    limits->output_bytes = PATIENCE * ended->output_bytes + SLACK_BYTES;
}

static bool pass_check(lf_subject *subject, lf_program *program, lf_error *err) {
    lf_exit ended;
    if (!lf_program_check(program, subject->options->check, &(lf_supervision){0}, &ended, err))
        return false;
    allow_for(subject, &ended);
    return ended.status == 0 ||
           LF_FAIL(err, "--check rejects the output of a run without a fault (status %d)",
                   ended.status) ||
           quote_log(program, err);
}

static bool take_survey(lf_subject *subject, lf_program *program, lf_shield shield, survey *found,
                        lf_error *err) {
    lf_exit ended;
    const abft_fault_plan *plan = lf_subject_plan(subject, program, ABFT_SURVEY, shield, err);
    if (!plan ||
        !lf_run_faultless(program, &(lf_supervision){.seconds = subject->options->timeout}, &ended,
                          err) ||
        !lf_hash_file(program->output, found->output_hash, err) ||
        (subject->options->check && !pass_check(subject, program, err)))
        return false;
    allow_for(subject, &ended);
    lf_coverage coverage;
    lf_coverage_of(program->preload.tally, ended.seconds, &coverage);
    uint64_t reached_flops = 0;
    found->digest = plan->digest;
    for (unsigned kind = 0; kind < ABFT_UNIT_KINDS; kind++) {
        found->operations[kind] = plan->operations[kind];
        found->flops[kind] = plan->flops[kind];
        reached_flops += found->flops[kind];
    }
    // A process that skips its exit hooks loses the GPU's last counts.
    found->all_flops = LF_MAX(coverage.total.flops, reached_flops);
    return true;
}

static bool uses_gpu(const survey *found) {
    uint64_t operations = 0;
    for (unsigned kind = ABFT_FORMATS; kind < ABFT_UNIT_KINDS; kind++)
        operations += found->operations[kind];
    return operations > 0;
}

// These two fail with a usage error if the design does not serve the kind.
static bool load_scalar_unit(lf_subject_unit *unit, const lf_inject_options *options, unsigned kind,
                             const survey *found, lf_notify notify, lf_error *err) {
    lf_format format = kind == ABFT_BINARY64 ? LF_BINARY64 : LF_BINARY32;
    bool loaded = lf_fpu_load(&unit->fpu, &unit->design, &options->design, &format, notify, err);
    if (!lf_fpu_is_dot(&unit->fpu))
        return loaded;
    lf_error_set(err, uses_gpu(found) ? LF_ERROR_USAGE : LF_ERROR_FAILED,
                 "%s is a dot unit, and a BLAS needs add, mul or fma; 'lineflip tune' and "
                 "'compare' take it",
                 unit->design.name);
    return false;
}

static bool load_dot_unit(lf_subject_unit *unit, const lf_inject_options *options, unsigned kind,
                          lf_notify notify, lf_error *err) {
    const struct {
        const char *design;
        lf_format format;
    } built_in[ABFT_UNIT_KINDS] = {[ABFT_DOT_BFLOAT16] = {"dotbf16", LF_BFLOAT16},
                                   [ABFT_DOT_BINARY16] = {"dotfp16", LF_BINARY16},
                                   [ABFT_DOT_E4M3] = {"dote4m3", LF_E4M3},
                                   [ABFT_DOT_E5M2] = {"dote5m2", LF_E5M2}};
    lf_design_choice choice = options->design;
    choice.name = choice.given ? choice.name : built_in[kind].design;
    choice.given = true;
    if (!lf_fpu_load(&unit->fpu, &unit->design, &choice, &built_in[kind].format, notify, err))
        return false;
    const lf_operation *dot = unit->fpu.operations[LF_DOT];
    return (dot && dot->is_h100) ||
           LF_FAIL_USAGE(err, "%s does not compute dot products with 'arithmetic: h100'",
                         unit->design.name);
}

// A design that is named may lack a format; the calls of that format are then left alone.
static bool open_unit(lf_subject *subject, unsigned kind, const survey *found, lf_notify notify,
                      lf_error *err) {
    const lf_inject_options *options = subject->options;
    lf_subject_unit *unit = &subject->units[kind];
    bool on_gpu = kind >= ABFT_FORMATS;
    if (!(on_gpu ? load_dot_unit(unit, options, kind, notify, err)
                 : load_scalar_unit(unit, options, kind, found, notify, err)))
        return err->kind == LF_ERROR_USAGE && unit->design.name;
    if (on_gpu && options->units)
        return LF_FAIL_USAGE(err, "a permanent stuck-at cannot be put into products on a GPU; "
                                  "--cycle or --duration makes it transient");
    unit->injector =
        (lf_injector){LF_FROM_NETLIST, &unit->fpu, .fault_model = options->fault_model};
    unit->operations = found->operations[kind];
    subject->operations += unit->operations;
    subject->reach += (double)found->flops[kind] / (double)LF_MAX(found->all_flops, 1);
    if (options->units && unit->operations / options->units > MOST_SIMULATED)
        return LF_FAIL_USAGE(err,
                             "a stuck-at would have to be simulated in %" PRIu64
                             " multiply-adds of "
                             "each run, and %" PRIu64 " is the limit; raise --units, or give the "
                             "program a smaller problem",
                             unit->operations / options->units, MOST_SIMULATED);
    return lf_fpu_require_ieee(&unit->fpu, true, err) && lf_injector_open(&unit->injector, err);
}

static bool open_units(lf_subject *subject, const survey *found, lf_notify notify, lf_error *err) {
    if (!found->operations[ABFT_BINARY64] && !found->operations[ABFT_BINARY32] && !uses_gpu(found))
        return LF_FAIL(
            err,
            "%s makes no multiply-add that can be struck: it does not call a BLAS, or it "
            "links its BLAS statically or looks the routines up itself. On a GPU, only cuBLAS's "
            "products of 8 or 16 bits outside graphs are struck",
            subject->options->command[0]);
    lf_error refusal = {0};
    for (unsigned kind = 0; kind < ABFT_UNIT_KINDS; kind++) {
        if (found->operations[kind] && !open_unit(subject, kind, found, notify, err))
            return false;
        if (found->operations[kind] && !subject->units[kind].operations)
            refusal = *err;
    }
    return subject->operations > 0 ||
           LF_FAIL_USAGE(err, "%s, as the program does", refusal.message);
}

// A file that the program has written since `since` is none of its inputs.
static bool hash_if_input(const char *path, const struct timespec *since, lf_hash *hash,
                          lf_error *err) {
    struct stat status;
    char text[LF_HASH_TEXT_SIZE] = "";
    if (stat(path, &status) == 0 && access(path, R_OK) == 0 &&
        (status.st_mtim.tv_sec != since->tv_sec ? status.st_mtim.tv_sec < since->tv_sec
                                                : status.st_mtim.tv_nsec < since->tv_nsec) &&
        !lf_hash_file(path, text, err))
        return false;
    lf_hash_string(hash, text);
    return true;
}

// An argument, and the files that it or its words name.
static bool hash_argument(const char *argument, const struct timespec *since, lf_hash *hash,
                          lf_error *err) {
    lf_hash_string(hash, argument);
    char *words = lf_strdup(argument, err), *rest = words;
    bool ok = words && hash_if_input(argument, since, hash, err);
    for (const char *word; ok && (word = strsep(&rest, " \t\n'\"<>|;&="));)
        ok = !*word || strcmp(word, argument) == 0 || hash_if_input(word, since, hash, err);
    free(words);
    return ok;
}

static bool hash_subject(lf_subject *subject, const survey *found, const struct timespec *since,
                         lf_error *err) {
    const lf_inject_options *options = subject->options;
    lf_hash *hash = &subject->hash;
    const char *profile = options->profile ? options->profile : getenv("ABFT_PROFILE");
    bool ok = hash_argument(options->check ? options->check : "", since, hash, err) &&
              hash_if_input(profile ? profile : "", since, hash, err);
    for (const char *const *argument = options->command; ok && *argument; argument++)
        ok = hash_argument(*argument, since, hash, err);
    for (unsigned kind = 0; kind < ABFT_UNIT_KINDS; kind++)
        if (subject->units[kind].operations)
            lf_injector_hash(&subject->units[kind].injector, hash);
    const uint64_t numbers[] = {options->units, options->trials, options->seed,
                                subject->repeatable ? found->digest : 0,
                                subject->repeatable ? subject->operations : 0};
    if (options->bit_flips)
        lf_hash_string(hash, "bit flips");
    lf_hash_bytes(hash, numbers, sizeof numbers);
    lf_hash_bytes(hash, options->shields, sizeof options->shields);
    lf_hash_bytes(hash, &options->timeout, sizeof options->timeout);
    lf_hash_string(hash, options->check ? "" : subject->output_hash);
    return ok;
}

bool lf_subject_open(lf_subject *subject, const lf_inject_options *options, lf_program *program,
                     lf_notify notify, lf_error *err) {
    *subject = (lf_subject){.options = options};
    for (unsigned bit = 0; bit < LF_COUNT_OF(subject->bit_names); bit++)
        snprintf(subject->bit_names[bit], sizeof *subject->bit_names, "result[%u]", bit);
    survey first = {0}, again = {0};
    // Many trials crash or are stopped.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (!take_survey(subject, program, LF_WITHOUT_ABFT, &first, err) ||
        !open_units(subject, &first, notify, err))
        return false;
    struct timespec since = {0};
    clock_gettime(CLOCK_REALTIME_COARSE, &since);
    memcpy(subject->output_hash, first.output_hash, sizeof first.output_hash);
    subject->repeatable = true;
    for (lf_shield shield = 0; shield <= options->shields[LF_WITH_ABFT]; shield++) {
        if (!take_survey(subject, program, shield, &again, err))
            return false;
        if (!options->check && strcmp(first.output_hash, again.output_hash) != 0)
            return LF_FAIL(err,
                           "two runs of %s without a fault print different output, so "
                           "--check must say which output is right",
                           options->command[0]);
        subject->repeatable &= memcmp(&first, &again, offsetof(survey, all_flops)) == 0;
    }
    if (!subject->repeatable)
        lf_notifyf(notify,
                   "%s computes with other numbers in each run, so every trial runs it, and "
                   "none can be repeated exactly",
                   options->command[0]);
    return hash_subject(subject, &first, &since, err);
}

void lf_subject_close(lf_subject *subject) {
    for (unsigned kind = 0; kind < ABFT_UNIT_KINDS; kind++) {
        lf_injector_close(&subject->units[kind].injector);
        lf_fpu_free(&subject->units[kind].fpu);
        lf_design_free(&subject->units[kind].design);
    }
}
