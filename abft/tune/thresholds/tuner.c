#include "abft/tune/thresholds/tuner.h"

#include "abft/tune/thresholds/recommend.h"
#include "abft/tune/thresholds/trials_job.h"
#include "abft/tune/tuning_store.h"
#include "base/base.h"

static const char *job_name(const lf_tuning *tuning, const char *phase,
                            char text[LF_JOB_NAME_SIZE]) {
    snprintf(text, LF_JOB_NAME_SIZE, "%s %s", tuning->name, phase);
    return text;
}

static void set_grid(lf_tuning *tuning, const lf_calibration *found) {
    const lf_tune_options *options = tuning->options;
    double *units = tuning->grid.units;
    units[LF_PAPER] = isnan(options->threshold) ? found->paper_residual : options->threshold;
    // Where calibration saw no rounding at all, the sweep starts from half a last place of C.
    int digits = (int)lf_fraction_bits(tuning->workload.format) + 1;
    units[LF_CONSTANT] =
        found->library_residual > 0 ? found->library_residual : ldexp(found->element, -digits);
    units[LF_RIGOROUS] = units[LF_ADAPTIVE] = 1;
    tuning->tolerance = isnan(options->tolerance) ? units[LF_PAPER] : options->tolerance;
}

static bool run_clean(lf_tuning *tuning, lf_work *work, lf_error *err) {
    const lf_tune_options *options = tuning->options;
    lf_clean_runs runs = {.workload = &tuning->workload,
                          .library = tuning->schemes != LF_PAPER_ALONE,
                          .fused = options->fused,
                          .grid = tuning->grid,
                          .threads = options->threads};
    char name[LF_JOB_NAME_SIZE];
    lf_calibration found;
    if (!lf_calibrate(&runs, work, job_name(tuning, "calibration", name), options->calibration_runs,
                      &found, err))
        return false;
    set_grid(tuning, &found);
    runs.grid = tuning->grid;
    lf_clean_levels first_run;
    if (!lf_count_false_alarms(&runs, work, job_name(tuning, "clean runs", name),
                               options->calibration_runs, tuning->clean_runs, tuning->clean_levels,
                               err) ||
        !lf_first_run_levels(&runs, first_run, err))
        return false;
    lf_recommend(tuning, first_run);
    tuning->struck_run_alarms = lf_false_alarms(first_run[LF_PAPER], LF_GRID_UNIT) > 0;
    return true;
}

bool lf_tune_workload(lf_tuning *tuning, lf_work *work, lf_error *err) {
    const lf_tune_options *options = tuning->options;
    const lf_workload *workload = &tuning->workload;
    if (workload->sample)
        snprintf(tuning->name, sizeof tuning->name, "n=%zu #%zu", workload->shape.inner,
                 workload->sample);
    else
        snprintf(tuning->name, sizeof tuning->name, "n=%zu", workload->shape.inner);
    bool blocked = lf_is_blocked(&workload->blocking);
    if (blocked)
        tuning->schemes =
            lf_guard_covers(&workload->blocking) ? LF_PAPER_AND_GUARD : LF_PAPER_ALONE;
    else
        tuning->schemes = lf_library_has_format(workload->format) ? LF_ALL_SCHEMES : LF_PAPER_ALONE;
    tuning->grid = (lf_threshold_grid){.format = lf_library_format(workload->format),
                                       .partition = blocked ? 0 : options->partition};
    if (tuning->schemes == LF_PAPER_AND_GUARD) {
        tuning->grid.guarded_input = lf_guard_format(workload->blocking.dot.element);
        tuning->grid.guarded_result = lf_guard_format(workload->blocking.result);
    }
    tuning->clean_runs =
        options->clean_runs ? options->clean_runs : lf_default_clean_runs(workload);
    char name[LF_JOB_NAME_SIZE];
    lf_trials_job job;
    // The job opens first, so that a source with nothing to strike is refused before the long part.
    bool ok = lf_trials_job_open(&job, tuning, work, err) && run_clean(tuning, work, err) &&
              lf_tuning_store_begin(work, tuning, err) &&
              lf_trials_job_run(&job, job_name(tuning, "trials", name), err);
    lf_trials_job_close(&job);
    return ok;
}
