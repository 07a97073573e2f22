#include "abft/inject/trial.h"

#include <inttypes.h>

const char *const lf_fate_names[] = {"masked", "hang", "stopped", "crash", "benign", "silent"};

enum { PURPOSE = 0x696e6a, MOST_DRAWS = 32 };

// A stuck-at is in the kind of unit that computes the multiply-add drawn.
static void aim(const lf_subject *subject, lf_program_trial *trial) {
    lf_struck_step *step = &trial->step;
    trial->index = lf_random_below(&step->random, subject->operations);
    for (trial->kind = 0; trial->index >= subject->units[trial->kind].operations; trial->kind++)
        trial->index -= subject->units[trial->kind].operations;
    const lf_inject_options *options = subject->options;
    if (options->units) {
        step->fault =
            (lf_fault){.site = lf_draw_site(&subject->units[trial->kind].injector, &step->random),
                       .kind = options->fault_model.kind,
                       .duration = LF_FOREVER};
        step->struck = LF_ARITHMETIC_COUNT;
        trial->index = lf_random_below(&step->random, options->units);
    }
}

static int by_index(const void *one, const void *other) {
    const lf_program_trial *first = one, *second = other;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

static int by_number(const void *one, const void *other) {
    const lf_program_trial *first = one, *second = other;
    return (first->number > second->number) - (first->number < second->number);
}

static bool strike_steps(const lf_subject *subject, unsigned kind, lf_fpu *fpu,
                         lf_struck_step *steps, size_t count, lf_error *err) {
    if (subject->options->bit_flips) {
        lf_flip_result_bits(fpu, steps, count);
        return true;
    }
    return lf_draw_transients(&subject->units[kind].injector, fpu, steps, count, err) &&
           lf_simulate_steps(fpu, steps, count, err);
}

// The trials are those of the aims, in their order.
static bool simulate_aims(lf_subject *subject, const abft_aim *aims, lf_program_trial *trials,
                          size_t count, lf_error *err) {
    lf_subject_unit *unit = &subject->units[trials->kind];
    lf_struck_step *steps = NULL;
    bool ok = LF_NEW(steps, count, err);
    for (size_t i = 0; ok && i < count; i++) {
        steps[i] = trials[i].step;
        steps[i].operation = aims[i].operation;
        memcpy(trials[i].routine, aims[i].routine, sizeof aims[i].routine - 1);
    }
    ok = ok && strike_steps(subject, trials->kind, &unit->fpu, steps, count, err);
    // One that the program did not reach this time is left to a run of its own.
    for (size_t i = 0; ok && i < count; i++) {
        trials[i].simulated = aims[i].reached;
        steps[i].random = trials[i].step.random;
        trials[i].step = steps[i];
    }
    free(steps);
    return ok;
}

static bool run_survey(lf_trial_runner *runner, lf_error *err) {
    lf_supervision supervision = {.goes_on = runner->goes_on, .context = runner->context};
    lf_exit ended;
    return lf_run_faultless(&runner->program, &supervision, &ended, err);
}

bool lf_draw_trials(lf_subject *subject, lf_trial_runner *runner, uint64_t first,
                    lf_program_trial *trials, size_t count, lf_error *err) {
    for (size_t i = 0; i < count; i++) {
        trials[i] = (lf_program_trial){
            .number = first + i,
            .step.random = lf_random_stream(subject->options->seed, PURPOSE, first + i)};
        aim(subject, &trials[i]);
    }
    if (subject->options->units || !subject->repeatable)
        return true;
    abft_fault_plan *plan =
        lf_subject_plan(subject, &runner->program, ABFT_SURVEY, LF_WITHOUT_ABFT, err);
    if (!plan)
        return false;
    qsort(trials, count, sizeof *trials, by_index);
    for (size_t i = 0; i < count; i++)
        plan->aims[trials[i].kind][plan->aim_count[trials[i].kind]++].index = trials[i].index;
    size_t counts[ABFT_UNIT_KINDS];
    memcpy(counts, plan->aim_count, sizeof counts);
    bool ok = run_survey(runner, err);
    for (size_t kind = 0, done = 0; ok && done < count; done += counts[kind++])
        ok = !counts[kind] ||
             simulate_aims(subject, plan->aims[kind], trials + done, counts[kind], err);
    qsort(trials, count, sizeof *trials, by_number);
    return ok;
}

static bool has_wrong_dot_step(const lf_program_trial *trial) {
    const abft_operation *operation = &trial->step.operation;
    return trial->kind >= ABFT_FORMATS && trial->simulated && operation->wrong && !operation->hangs;
}

bool lf_rehearse_trials(const lf_subject *subject, lf_trial_runner *runner,
                        lf_program_trial *trials, size_t count, lf_error *err) {
    abft_fault_plan *plan =
        lf_subject_plan(subject, &runner->program, ABFT_SURVEY, LF_WITHOUT_ABFT, err);
    if (!plan)
        return false;
    size_t wrong = 0, done[ABFT_UNIT_KINDS] = {0};
    qsort(trials, count, sizeof *trials, by_index);
    for (const lf_program_trial *trial = trials; trial < trials + count; trial++)
        if (has_wrong_dot_step(trial)) {
            plan->aims[trial->kind][plan->aim_count[trial->kind]++] =
                (abft_aim){trial->index, .operation = trial->step.operation};
            wrong++;
        }
    bool ok = !wrong || run_survey(runner, err);
    for (lf_program_trial *trial = trials; ok && trial < trials + count; trial++)
        if (has_wrong_dot_step(trial)) {
            const abft_aim *rehearsed = &plan->aims[trial->kind][done[trial->kind]++];
            trial->rounded_away = rehearsed->reached && rehearsed->rounded_away;
        }
    qsort(trials, count, sizeof *trials, by_number);
    return ok;
}

typedef struct {
    const lf_subject *subject;
    lf_trial_runner *runner;
    lf_program_trial *trial;
} attempt;

static bool goes_on(void *context) {
    const lf_trial_runner *runner = ((attempt *)context)->runner;
    return !runner->goes_on || runner->goes_on(runner->context);
}

static lf_fpu *own_fpu(const attempt *self, lf_error *err) {
    const lf_fpu *model = &self->subject->units[self->trial->kind].fpu;
    lf_fpu *fpu = &self->runner->fpus[self->trial->kind];
    return fpu->design || lf_fpu_init(fpu, model->design, &model->format, model->engine, 1, err)
               ? fpu
               : NULL;
}

static bool answer_transient(void *context, abft_operation *operation, size_t count,
                             lf_error *err) {
    const attempt *self = context;
    lf_program_trial *trial = self->trial;
    lf_struck_step *step = &trial->step;
    if (!trial->simulated ||
        memcmp(operation->operands, step->operation.operands, sizeof operation->operands) != 0) {
        lf_random random = step->random;
        lf_fpu *fpu = own_fpu(self, err);
        step->operation = *operation;
        if (!fpu || !strike_steps(self->subject, trial->kind, fpu, step, 1, err))
            return false;
        step->random = random;
    }
    *operation = step->operation;
    trial->wrong_steps += operation->wrong ? count : 0;
    return true;
}

// Steps that were asked on a wrong guess may be wrong too, but never the first of a run.
static bool answer_stuck(void *context, abft_operation *operations, size_t count, lf_error *err) {
    const attempt *self = context;
    lf_program_trial *trial = self->trial;
    lf_fpu *fpu = own_fpu(self, err);
    lf_struck_step *steps = NULL;
    bool ok = fpu && LF_NEW(steps, count, err);
    for (size_t i = 0; ok && i < count; i++)
        steps[i] =
            (lf_struck_step){.operation = operations[i], trial->step.fault, trial->step.struck};
    ok = ok && lf_simulate_steps(fpu, steps, count, err);
    for (size_t i = 0; ok && i < count; i++) {
        operations[i] = steps[i].operation;
        if (operations[i].wrong && trial->wrong_steps++ == 0)
            trial->step.operation = operations[i];
    }
    free(steps);
    return ok;
}

static bool judge(const attempt *self, const lf_supervision *supervision, const lf_exit *ended,
                  lf_shield shield, lf_error *err) {
    lf_program *program = &self->runner->program;
    lf_fate *fate = &self->trial->fates[shield];
    bool benign = false, *changed = &self->trial->changed[shield];
    *changed = false;
    if (ended->hung)
        *fate = LF_FATE_HANG;
    else if (!self->trial->wrong_steps)
        *fate = LF_FATE_MASKED;
    else if (program->preload.tally->counts[ABFT_COUNT_FAILED])
        *fate = LF_FATE_STOPPED;
    else if (ended->status != 0)
        *fate = LF_FATE_CRASH;
    else if (lf_output_is_benign(self->subject, program, supervision, changed, &benign, err))
        *fate = benign ? LF_FATE_BENIGN : LF_FATE_SILENT;
    else
        return false;
    return !*changed ||
           lf_program_last_output(program, self->trial->outputs[shield], LF_KEPT_OUTPUT_SIZE, err);
}

static bool run_once(attempt *self, lf_shield shield, bool *reached, lf_error *err) {
    lf_program_trial *trial = self->trial;
    lf_program *program = &self->runner->program;
    uint64_t units = self->subject->options->units;
    abft_fault_plan *plan = lf_subject_plan(self->subject, program,
                                            units ? ABFT_PERMANENT : ABFT_TRANSIENT, shield, err);
    if (!plan)
        return false;
    abft_aim *target = plan->aims[trial->kind];
    plan->faulty_kind = trial->kind;
    plan->units = units;
    plan->faulty_unit = target->index = trial->index;
    plan->aim_count[trial->kind] = !units;
    lf_supervision supervision = self->subject->limits;
    supervision.answer = units ? answer_stuck : answer_transient;
    supervision.goes_on = goes_on;
    supervision.context = self;
    lf_exit ended;
    trial->wrong_steps = 0;
    if (!lf_program_run(program, &supervision, &ended, err))
        return false;
    if (program->preload.tally->faults_lost)
        return LF_FAIL(err,
                       "trial %" PRIu64
                       ": memory was too short to follow the fault, or a GPU's could not be read",
                       trial->number);
    memcpy(trial->routine, target->routine, sizeof target->routine - 1);
    *reached = units || target->reached;
    return judge(self, &supervision, &ended, shield, err);
}

bool lf_trial_must_run(const lf_subject *subject, const lf_program_trial *trial, lf_shield shield) {
    const lf_inject_options *options = subject->options;
    if (trial->simulated)
        return trial->step.operation.wrong && !trial->step.operation.hangs && !trial->rounded_away;
    // Protection changes nothing until there is an error.
    return !(subject->repeatable && shield == LF_WITH_ABFT && options->shields[LF_WITHOUT_ABFT] &&
             trial->fates[LF_WITHOUT_ABFT] == LF_FATE_MASKED);
}

bool lf_run_trial(const lf_subject *subject, lf_trial_runner *runner, lf_program_trial *trial,
                  lf_shield shield, lf_error *err) {
    if (!lf_trial_must_run(subject, trial, shield)) {
        trial->fates[shield] = trial->rounded_away                               ? LF_FATE_BENIGN
                               : trial->simulated && trial->step.operation.hangs ? LF_FATE_HANG
                                                                                 : LF_FATE_MASKED;
        return true;
    }
    // A program may compute less in one run than in another.
    for (unsigned draws = 0; draws < MOST_DRAWS; draws++) {
        bool reached = false;
        if (!run_once(&(attempt){subject, runner, trial}, shield, &reached, err))
            return false;
        if (reached)
            return true;
        trial->simulated = false;
        aim(subject, trial);
    }
    return LF_FAIL(err, "trial %" PRIu64 ": %s keeps ending before the multiply-add that is drawn",
                   trial->number, subject->options->command[0]);
}

// A GPU's checks change nothing without counting an alarm. But a process that skips its exit hooks
// loses its last counts, and with graphs that cannot be told.
static bool protection_stood_by(const abft_tally *tally) {
    uint64_t counted = 0;
    for (unsigned format = 0; format < ABFT_CUDA_FORMATS; format++)
        counted += tally->gpu[format].calls[false] + tally->gpu[format].calls[true];
    return !tally->counts[ABFT_COUNT_ALARMS] && !tally->faults.gpu_graphs &&
           counted == tally->faults.gpu_calls;
}

bool lf_settle_trial(const lf_subject *subject, lf_trial_runner *runner, lf_program_trial *trial,
                     lf_error *err) {
    const bool *shields = subject->options->shields;
    if (!shields[LF_WITHOUT_ABFT] || !shields[LF_WITH_ABFT])
        return lf_run_trial(subject, runner, trial,
                            shields[LF_WITH_ABFT] ? LF_WITH_ABFT : LF_WITHOUT_ABFT, err);
    if (!has_wrong_dot_step(trial) || trial->rounded_away)
        return lf_run_trial(subject, runner, trial, LF_WITHOUT_ABFT, err) &&
               lf_run_trial(subject, runner, trial, LF_WITH_ABFT, err);
    if (!lf_run_trial(subject, runner, trial, LF_WITH_ABFT, err))
        return false;
    lf_fate fate = trial->fates[LF_WITH_ABFT];
    if ((fate != LF_FATE_BENIGN && fate != LF_FATE_SILENT) || !trial->simulated ||
        !protection_stood_by(runner->program.preload.tally))
        return lf_run_trial(subject, runner, trial, LF_WITHOUT_ABFT, err);
    trial->fates[LF_WITHOUT_ABFT] = fate;
    trial->changed[LF_WITHOUT_ABFT] = trial->changed[LF_WITH_ABFT];
    memcpy(trial->outputs[LF_WITHOUT_ABFT], trial->outputs[LF_WITH_ABFT], LF_KEPT_OUTPUT_SIZE);
    return true;
}

lf_site_label lf_trial_site(const lf_subject *subject, const lf_program_trial *trial) {
    if (subject->options->bit_flips)
        return (lf_site_label){subject->bit_names[trial->step.fault.site], .module = "",
                               .cell = ""};
    return lf_injector_site(&subject->units[trial->kind].injector, trial->step.fault.site);
}

void lf_trial_runner_close(lf_trial_runner *runner) {
    lf_program_close(&runner->program);
    for (unsigned kind = 0; kind < ABFT_UNIT_KINDS; kind++)
        lf_fpu_free(&runner->fpus[kind]);
}
