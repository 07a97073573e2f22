#include "abft/inject/campaign.h"

#include "abft/inject/store.h"

#include <omp.h>

enum { REVISION = 1, COUNTS = LF_SHIELD_COUNT * LF_FATE_COUNT, MOST_OUTPUT = 1 << 30 };

// The totals are the fates, each module's silent trials, and as maxima the complements of the first
// silent trials' numbers.
typedef struct {
    lf_inject_campaign *campaign;
    lf_work *work;
    const char **modules; // in order of name
    size_t module_count;
    lf_program_trial *drawn;
    lf_range drawn_items;
    atomic_bool stop;
    atomic_size_t finished;
    double share_of_each;
} injection;

static bool begin(lf_inject_campaign *campaign, lf_notify notify, lf_error *err) {
    const lf_inject_options *options = &campaign->options;
    bool ok = LF_NEW(campaign->runners, options->design.threads, err);
    for (unsigned i = 0; ok && i < options->design.threads; i++)
        ok =
            lf_program_open(&campaign->runners[i].program, options->command, options->profile, err);
    return ok &&
           lf_subject_open(&campaign->subject, options, &campaign->runners->program, notify, err);
}

static int by_name(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static bool list_modules(injection *self, lf_error *err) {
    size_t count = 0, capacity = 0;
    if (self->campaign->options.bit_flips) {
        if (!LF_NEW(self->modules, 1, err))
            return false;
        self->modules[self->module_count++] = "";
        return true;
    }
    for (unsigned kind = 0; kind < ABFT_UNIT_KINDS; kind++) {
        const lf_injector *injector = &self->campaign->subject.units[kind].injector;
        for (size_t i = 0; i < injector->site_count; i++) {
            if (!LF_RESERVE(self->modules, capacity, count + 1, err))
                return false;
            self->modules[count++] = lf_injector_site(injector, injector->sites[i]).module;
        }
    }
    if (count > 0)
        qsort(self->modules, count, sizeof *self->modules, by_name);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || by_name(&self->modules[i], &self->modules[self->module_count - 1]) != 0)
            self->modules[self->module_count++] = self->modules[i];
    return true;
}

static bool goes_on(void *context) {
    injection *self = context;
    if (omp_get_thread_num() == 0 &&
        !lf_work_progress(self->work, self->share_of_each * (double)self->finished))
        self->stop = true;
    return !self->stop;
}

static bool run_drawn(injection *self, lf_program_trial *trials, size_t count, lf_error *err) {
    const lf_inject_campaign *campaign = self->campaign;
    bool ok = true;
#pragma omp parallel for num_threads(campaign->options.design.threads) schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        lf_error own;
        lf_trial_runner *runner = &campaign->runners[omp_get_thread_num()];
        if (!self->stop && !lf_settle_trial(&campaign->subject, runner, &trials[i], &own)) {
#pragma omp critical(inject_failure)
            {
                *err = ok ? own : *err;
                ok = false;
            }
            self->stop = true;
        }
        self->finished++;
    }
    return ok && (goes_on(self) || LF_FAIL(err, "interrupted"));
}

static bool count_trial(const injection *self, lf_job *job, const lf_program_trial *trial,
                        lf_error *err) {
    bool masked = true;
    for (lf_shield shield = 0; shield < LF_SHIELD_COUNT; shield++) {
        lf_fate fate = trial->fates[shield];
        job->totals[shield * LF_FATE_COUNT + fate] += self->campaign->options.shields[shield];
        masked &= fate == LF_FATE_MASKED;
        if (fate != LF_FATE_SILENT)
            continue;
        const char *module = lf_trial_site(&self->campaign->subject, trial).module;
        const char **found =
            bsearch(&module, self->modules, self->module_count, sizeof module, by_name);
        job->totals[COUNTS + (size_t)(found - self->modules) * LF_SHIELD_COUNT + shield]++;
        uint64_t *first = &job->totals[job->sum_count + shield];
        *first = LF_MAX(*first, ~trial->number);
    }
    return masked || lf_work_emit(self->work, trial, sizeof *trial, err);
}

// Drawing takes a run of the program, so it is done for many trials ahead.
static bool compute(lf_job *job, uint64_t first, uint64_t count, lf_error *err) {
    injection *self = job->context;
    lf_range *drawn = &self->drawn_items;
    self->finished = 0;
    self->share_of_each = 1 / (double)count;
    bool ok = true;
    for (uint64_t stop = first + count; ok && first < stop; first += count) {
        if (first < drawn->first || first >= drawn->stop) {
            *drawn = (lf_range){first, LF_MIN(first + ABFT_MOST_AIMS, job->items)};
            ok = lf_draw_trials(&self->campaign->subject, self->campaign->runners, first + 1,
                                self->drawn, drawn->stop - first, err) &&
                 lf_rehearse_trials(&self->campaign->subject, self->campaign->runners, self->drawn,
                                    drawn->stop - first, err);
        }
        lf_program_trial *trials = self->drawn + (first - drawn->first);
        count = LF_MIN(stop, drawn->stop) - first;
        ok = ok && run_drawn(self, trials, count, err);
        for (size_t i = 0; ok && i < count; i++)
            ok = count_trial(self, job, &trials[i], err);
    }
    return ok;
}

static bool absorb(lf_job *job, const void *bytes, size_t size, lf_error *err) {
    const injection *self = job->context;
    lf_store *store = lf_work_store(self->work);
    lf_program_trial trial;
    memcpy(&trial, bytes, LF_MIN(size, sizeof trial));
    return !store || lf_store_trial(store, lf_work_campaign(self->work), &self->campaign->subject,
                                    &trial, err);
}

static bool save(lf_job *job, lf_error *err) {
    const injection *self = job->context;
    return lf_store_fates(lf_work_store(self->work), lf_work_campaign(self->work), job->done, err);
}

static int by_silence(const void *one, const void *other) {
    const lf_module_silence *first = one, *second = other;
    for (lf_shield shield = 0; shield < LF_SHIELD_COUNT; shield++)
        if (first->silent[shield] != second->silent[shield])
            return first->silent[shield] < second->silent[shield] ? 1 : -1;
    return strcmp(first->name, second->name);
}

static bool take_totals(const injection *self, const lf_job *job, lf_error *err) {
    lf_inject_campaign *campaign = self->campaign;
    campaign->trials = job->done;
    memcpy(campaign->fates, job->totals, sizeof campaign->fates);
    for (lf_shield shield = 0; shield < LF_SHIELD_COUNT; shield++) {
        uint64_t complement = job->totals[job->sum_count + shield];
        campaign->first_silent[shield] = complement ? ~complement : 0;
    }
    if (!LF_NEW(campaign->modules, self->module_count, err))
        return false;
    for (size_t i = 0; i < self->module_count; i++) {
        const uint64_t *silent = &job->totals[COUNTS + i * LF_SHIELD_COUNT];
        if (silent[0] || silent[1])
            campaign->modules[campaign->module_count++] =
                (lf_module_silence){self->modules[i], {silent[0], silent[1]}};
    }
    qsort(campaign->modules, campaign->module_count, sizeof *campaign->modules, by_silence);
    return true;
}

static bool run_job(injection *self, lf_error *err) {
    lf_inject_campaign *campaign = self->campaign;
    const lf_inject_options *options = &campaign->options;
    // Enough for a few runs on each thread; most transients need none.
    bool all_run = options->units || options->bit_flips || !campaign->subject.repeatable;
    lf_job job = {.name = "trials",
                  .items = options->trials,
                  .sum_count = COUNTS + self->module_count * LF_SHIELD_COUNT,
                  .max_count = LF_SHIELD_COUNT,
                  .batch = (all_run ? 4U : 64U) * options->design.threads,
                  .largest = ABFT_MOST_AIMS,
                  .context = self,
                  .compute = compute,
                  .absorb = absorb,
                  .save = save};
    for (unsigned i = 0; i < options->design.threads; i++) {
        campaign->runners[i].goes_on = goes_on;
        campaign->runners[i].context = self;
    }
    bool ok = LF_NEW(job.totals, job.sum_count + job.max_count, err) &&
              lf_work_run(self->work, &job, err) && take_totals(self, &job, err);
    free(job.totals);
    return ok;
}

bool lf_inject_campaign_run(lf_inject_campaign *campaign, const lf_work_options *where,
                            const char *command, lf_error *err) {
    injection self = {.campaign = campaign};
    bool ok = begin(campaign, where->notify, err) && list_modules(&self, err) &&
              LF_NEW(self.drawn, LF_MIN(campaign->options.trials, ABFT_MOST_AIMS), err);
    lf_identity identity = {"inject", campaign->subject.hash, REVISION, command};
    ok = ok && (self.work = lf_work_open(where, &identity, err)) &&
         lf_store_subject(self.work, &campaign->subject, err) && run_job(&self, err) &&
         lf_work_finish(self.work, err);
    lf_work_close(self.work);
    free(self.drawn);
    free(self.modules);
    return ok;
}

bool lf_repeat_trial(lf_inject_campaign *campaign, uint64_t number, lf_notify notify,
                     lf_repeated_trial *repeated, lf_error *err) {
    size_t size = 0;
    *repeated = (lf_repeated_trial){0};
    if (!begin(campaign, notify, err))
        return false;
    const char *output = campaign->runners->program.output;
    bool ok =
        (repeated->faultless = lf_read_file(output, MOST_OUTPUT, &size, err)) &&
        lf_draw_trials(&campaign->subject, campaign->runners, number, &repeated->trial, 1, err);
    for (lf_shield shield = 0; ok && shield < LF_SHIELD_COUNT; shield++) {
        bool runs = lf_trial_must_run(&campaign->subject, &repeated->trial, shield);
        ok = !campaign->options.shields[shield] ||
             (lf_run_trial(&campaign->subject, campaign->runners, &repeated->trial, shield, err) &&
              (!runs ||
               (repeated->outputs[shield] = lf_read_file(output, MOST_OUTPUT, &size, err))));
    }
    return ok;
}

void lf_inject_campaign_free(lf_inject_campaign *campaign) {
    for (unsigned i = 0; campaign->runners && i < campaign->options.design.threads; i++)
        lf_trial_runner_close(&campaign->runners[i]);
    free(campaign->runners);
    free(campaign->modules);
    lf_subject_close(&campaign->subject);
}
