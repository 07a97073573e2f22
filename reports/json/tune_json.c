#include "reports/json/tune_json.h"

#include "reports/json/json.h"

static json_t *share_json(const lf_tuning *tuning, uint64_t part, uint64_t whole) {
    return lf_json_interval(lf_share_interval(part, whole, lf_tuning_is_exact(tuning)));
}

static json_t *point_json(const lf_tuning *tuning, lf_scheme scheme, unsigned grid_index) {
    lf_threshold_counts point = lf_counts_at(&tuning->trial_counts, scheme, grid_index);
    uint64_t errors = tuning->trial_counts.schemes[scheme].outcomes[LF_VALUE];
    uint64_t alarms = lf_false_alarms(tuning->clean_levels[scheme], grid_index);
    return json_pack("{sf sf so so so so so so so so so so}", "scale", lf_grid_scales[grid_index],
                     "value", lf_grid_value(&tuning->grid, scheme, grid_index), "false_alarms",
                     lf_json_count(alarms), "detected", lf_json_count(point.detected), "needless",
                     lf_json_count(point.needless), "tolerated", lf_json_count(point.tolerated),
                     "missed", lf_json_count(point.missed), "worst_missed",
                     lf_json_real(point.worst_missed), "false_alarms_interval",
                     lf_json_interval(lf_clopper_pearson_interval(alarms, tuning->clean_runs)),
                     "detected_interval", share_json(tuning, point.detected, errors),
                     "tolerated_interval", share_json(tuning, point.tolerated, errors),
                     "missed_interval", share_json(tuning, point.missed, errors));
}

static json_t *modules_json(const lf_tuning *tuning, lf_scheme scheme) {
    lf_error err;
    size_t count = 0;
    lf_missed_module *modules = lf_missed_modules(tuning, 1, scheme, &count, &err);
    json_t *array = modules ? json_array() : NULL;
    for (size_t i = 0; array && i < count; i++)
        lf_json_append(&array, json_pack("{so so}", "module", lf_json_text(modules[i].module),
                                         "missed", lf_json_count(modules[i].missed)));
    free(modules);
    return array;
}

static json_t *scheme_json(const lf_tuning *tuning, lf_scheme scheme, bool sweep) {
    const lf_scheme_counts *counts = &tuning->trial_counts.schemes[scheme];
    json_t *object = json_pack(
        "{ss so so so so sf sb}", "scheme", lf_scheme_names[scheme], "trials",
        lf_json_count(lf_trials_counted(&tuning->trial_counts, scheme)), "value_errors",
        lf_json_count(counts->outcomes[LF_VALUE]), "hang", lf_json_count(counts->outcomes[LF_HANG]),
        "nonconforming", lf_json_count(counts->nonconforming), "exposure", tuning->exposure[scheme],
        "supported", tuning->choices[scheme].supported);
    lf_json_merge(&object, point_json(tuning, scheme, tuning->choices[scheme].grid_index));
    lf_json_put(&object, "missed_by_module", modules_json(tuning, scheme));
    if (!sweep)
        return object;
    json_t *points = json_array();
    for (unsigned grid_index = 0; grid_index < LF_GRID_SIZE; grid_index++)
        lf_json_append(&points, point_json(tuning, scheme, grid_index));
    lf_json_put(&object, "sweep", points);
    return object;
}

static json_t *recommendation_json(const lf_tuning *tuning) {
    lf_scheme scheme = tuning->recommended;
    if (scheme == LF_PAPER)
        return json_null();
    double wanted = tuning->options->false_alarm_rate;
    return json_pack("{ss sf so sf sb so}", "kind", lf_scheme_names[scheme], "value",
                     lf_tuning_value(tuning, scheme), "partition",
                     lf_json_count(tuning->grid.partition), "wanted_false_alarm_rate", wanted,
                     "supported", tuning->choices[scheme].supported, "clean_runs_needed",
                     lf_json_count(scheme == LF_RIGOROUS ? 0 : lf_clean_runs_needed(wanted)));
}

static json_t *tuning_json(const lf_tuning *tuning, bool sweep) {
    const uint64_t *outcomes = tuning->trial_counts.schemes[LF_PAPER].outcomes;
    lf_shape shape = tuning->workload.shape;
    lf_threshold_counts point = lf_tuning_counts(tuning, LF_PAPER);
    uint64_t trials = lf_trials_counted(&tuning->trial_counts, LF_PAPER);
    uint64_t below = point.tolerated + point.missed;
    json_t *object = json_pack(
        "{so sf so so so so so so so so}", "n", lf_json_count(shape.inner), "threshold",
        lf_tuning_value(tuning, LF_PAPER), "clean_runs", lf_json_count(tuning->clean_runs),
        "false_alarms", lf_json_count(lf_tuning_false_alarms(tuning, LF_PAPER)), "trials",
        lf_json_count(trials), "value_errors", lf_json_count(outcomes[LF_VALUE]), "detected",
        lf_json_count(point.detected), "below_threshold", lf_json_count(below), "hang",
        lf_json_count(outcomes[LF_HANG]), "visible", lf_json_count(trials - outcomes[LF_MASKED]));
    json_t *schemes = json_array();
    for (lf_scheme scheme = 0; scheme < LF_SCHEME_COUNT;
         scheme = lf_next_scheme(tuning->schemes, scheme))
        lf_json_append(&schemes, scheme_json(tuning, scheme, sweep));
    lf_json_merge(&object,
                  json_pack("{so so so sf sb sb so so}", "below_threshold_interval",
                            share_json(tuning, below, outcomes[LF_VALUE]), "rows",
                            lf_json_count(shape.rows), "columns", lf_json_count(shape.columns),
                            "tolerance", tuning->tolerance, "finished", tuning->whole,
                            "approximate", lf_tuning_is_approximate(tuning), "recommendation",
                            recommendation_json(tuning), "schemes", schemes));
    return object;
}

static json_t *side_json(const lf_profile_trial *trial, lf_profile_side side) {
    return json_pack("{so so}", "false_alarms", lf_json_count(trial->false_alarms[side]),
                     "smallest_error", lf_json_real(trial->smallest_error[side]));
}

static json_t *profile_json(const lf_tried_profile *tried) {
    if (!tried)
        return json_null();
    json_t *trials = json_array();
    for (const lf_profile_trial *trial = tried->trials; trial < tried->trials + tried->trial_count;
         trial++)
        lf_json_append(&trials, json_pack("{so so so ss sb so so so}", "rows",
                                          lf_json_count(trial->shape.rows), "n",
                                          lf_json_count(trial->shape.inner), "columns",
                                          lf_json_count(trial->shape.columns), "inputs",
                                          trial->inputs, "update", trial->update, "products",
                                          lf_json_count(trial->products), "with",
                                          side_json(trial, LF_WITH_PROFILE), "without",
                                          side_json(trial, LF_WITHOUT_PROFILE)));
    return json_pack("{ss sf so}", "kind", lf_scheme_names[tried->tuning->recommended], "value",
                     lf_tried_value(tried), "tried", trials);
}

static json_t *dot_json(const lf_blocking *blocking) {
    if (!lf_is_blocked(blocking))
        return json_null();
    char element[LF_FORMAT_NAME_SIZE], accumulator[LF_FORMAT_NAME_SIZE],
        result[LF_FORMAT_NAME_SIZE];
    lf_format_name(blocking->dot.element, element);
    lf_format_name(blocking->dot.accumulator, accumulator);
    lf_format_name(blocking->result, result);
    return json_pack("{so ss ss ss sb}", "terms", lf_json_count(blocking->dot.terms), "format",
                     element, "accumulator", accumulator, "result_format", result, "h100",
                     !blocking->own);
}

json_t *lf_tune_json(const lf_tune_campaign *campaign, bool sweep) {
    const lf_tuning *tunings = campaign->tunings;
    size_t count = campaign->count;
    json_t *sizes = json_array();
    for (size_t i = 0; i < count; i++)
        lf_json_append(&sizes, tuning_json(&tunings[i], sweep));
    char format[LF_FORMAT_NAME_SIZE];
    lf_format_name(tunings->workload.format, format);
    return json_pack("{ss ss so sb so so so}", "source",
                     lf_origin_names[tunings->options->injector->origin], "format", format,
                     "inputs", lf_json_text(lf_workload_inputs(&tunings->workload)), "exhaustive",
                     lf_tune_is_exhaustive(tunings->options), "sizes", sizes, "profile",
                     profile_json(campaign->profile), "dot", dot_json(&tunings->workload.blocking));
}

static json_t *intervals_json(const uint64_t counts[], uint64_t trials, double weight) {
    static const char *const names[] = {"correct",    "tolerated", "corrected",
                                        "recomputed", "silent",    "hang"};
    json_t *object = json_object();
    for (lf_ending ending = 0; ending <= LF_HUNG; ending++) {
        uint64_t count = ending == LF_RECOMPUTED ? lf_reruns(counts) : counts[ending];
        lf_interval interval = lf_clopper_pearson_interval(count, trials);
        lf_json_put(&object, names[ending],
                    json_pack("{sf s[ff]}", "rate",
                              trials ? weight * (double)count / (double)trials : 0, "interval",
                              weight * interval.low, weight * interval.high));
    }
    return object;
}

static json_t *protection_json(const lf_comparison *comparison, lf_protection protection) {
    const uint64_t *counts = comparison->totals.endings[protection];
    const lf_cost *cost = &comparison->costs[protection];
    return json_pack(
        "{ss so so so so so so so so sf sf sf so so}", "scheme", lf_protection_names[protection],
        "trials", lf_json_count(comparison->trials), "correct", lf_json_count(counts[LF_CORRECT]),
        "tolerated", lf_json_count(counts[LF_TOLERATED]), "corrected",
        lf_json_count(counts[LF_CORRECTED]), "recomputed", lf_json_count(lf_reruns(counts)),
        "silent", lf_json_count(counts[LF_SILENT]), "hang", lf_json_count(counts[LF_HUNG]),
        "failed", lf_json_count(counts[LF_GAVE_UP]), "time_factor", cost->time, "memory_factor",
        cost->memory, "exposure", cost->exposure, "per_trial",
        intervals_json(counts, comparison->trials, 1), "weighted",
        intervals_json(counts, comparison->trials, cost->exposure));
}

json_t *lf_comparison_json(const lf_compare_options *options, const lf_comparison *comparison) {
    char setting[LF_SETTING_TEXT_SIZE];
    lf_compare_describe(options, setting);
    json_t *schemes = json_array();
    for (lf_protection protection = 0; protection < LF_PROTECTION_COUNT; protection++)
        lf_json_append(&schemes, protection_json(comparison, protection));
    return json_pack("{so ss sf sf sb sb so sb so}", "n",
                     lf_json_count(options->workload.shape.inner), "setting", setting, "threshold",
                     comparison->threshold, "tolerance", comparison->tolerance, "finished",
                     comparison->whole, "approximate", comparison->totals.nonconforming > 0,
                     "schemes", schemes, "guard", lf_guard_covers(&options->workload.blocking),
                     "dot", dot_json(&options->workload.blocking));
}
