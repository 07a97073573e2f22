#include "abft/lib/cpu/alarms.h"

#include <fenv.h>
#include <stdlib.h>

enum { MOST_RERUNS = 3 };

static size_t count_findings(const abft_inquiry *inquiry, abft_finding finding) {
    size_t count = 0;
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        for (size_t i = 0; i < inquiry->alarms[side].count; i++) {
            count += inquiry->alarms[side].items[i].verdict.finding == finding;
        }
    }
    return count;
}

// The very same call rounds the same way, so this tells small errors from rounding.
static void rerun(abft_inquiry *inquiry) {
    const abft_job *job = inquiry->job;
    job->compute(job, 0, 0, &job->product.c);
    job->handle->report.reruns++;
    job->handle->report.recomputed += job->product.c.rows * job->product.c.columns;
    if (job->finds_factors) {
        abft_checker_close(&inquiry->checker);
        abft_checksums_encode(&job->handle->checksums);
    }
}

static bool is_violated(abft_inquiry *inquiry) {
    return count_findings(inquiry, ABFT_VIOLATED) || abft_audit_suspects(inquiry);
}

static void settle(abft_inquiry *inquiry) {
    abft_find_alarms(inquiry);
    for (unsigned reruns = 0; reruns < MOST_RERUNS && abft_alarm_count(inquiry); reruns++) {
        bool doubt = inquiry->job->finds_factors || abft_repair_locally(inquiry);
        if (inquiry->no_memory || !(doubt || is_violated(inquiry))) {
            return;
        }
        rerun(inquiry);
        if (abft_find_alarms(inquiry)) {
            break;
        }
    }
    if (!count_findings(inquiry, ABFT_VIOLATED)) {
        abft_audit_suspects(inquiry);
    }
}

static abft_status conclude(const abft_inquiry *inquiry) {
    abft_handle *handle = inquiry->job->handle;
    const size_t *bad = inquiry->bad_checksums;
    abft_findings findings = {.confirmed = inquiry->cleared ? inquiry->cleared : inquiry->changed,
                              .suspected = count_findings(inquiry, ABFT_SUSPECT),
                              .violated = count_findings(inquiry, ABFT_VIOLATED),
                              .unchecked = inquiry->unchecked,
                              .bad_checksums = {bad[ABFT_ROWS], bad[ABFT_COLUMNS]}};
    return inquiry->no_memory ? abft_out_of_memory(handle)
                              : abft_conclude(handle, &inquiry->job->product, &findings);
}

static size_t thread_count(const abft_handle *handle) {
    int threads =
        handle->threads || !handle->blas.threads ? handle->threads : handle->blas.threads();
    return threads > 1 ? (size_t)threads : 1;
}

// The caller sees the floating-point flags and traps of the computation alone, not the checksums'.
abft_status abft_protect(const abft_job *job) {
    abft_handle *handle = job->handle;
    abft_inquiry inquiry = {.job = job, .profile = handle->profiles[job->product.c.format]};
    if (!abft_checksums_plan(&handle->checksums, &job->product, inquiry.profile.partition,
                             thread_count(handle))) {
        return abft_out_of_memory(handle);
    }
    fenv_t environment;
    if (!job->finds_factors) {
        feholdexcept(&environment);
        abft_checksums_encode(&handle->checksums);
        fesetenv(&environment);
    }
    job->compute(job, 0, 0, &job->product.c);
    handle->computed = true;

    feholdexcept(&environment);
    if (job->finds_factors) {
        abft_checksums_encode(&handle->checksums);
    }
    if (!job->summation) {
        inquiry.profile.summation = ABFT_SUMMATION_SEQUENTIAL;
    } else if (inquiry.profile.summation == ABFT_SUMMATION_AUTO &&
               inquiry.profile.threshold == ABFT_THRESHOLD_ADAPTIVE) {
        inquiry.profile.summation = job->summation(job);
    }
    settle(&inquiry);
    fesetenv(&environment);

    abft_status status = conclude(&inquiry);
    abft_checker_close(&inquiry.checker);
    free(inquiry.alarms[ABFT_ROWS].items);
    free(inquiry.alarms[ABFT_COLUMNS].items);
    return status;
}
