#include "reports/text/tune_tables.h"

#include "abft/tune/tune.h"
#include "base/base.h"
#include "reports/text/paragraph.h"
#include "reports/text/table.h"

#include <inttypes.h>

enum { MODULES_SHOWN = 5 };

static bool print_paper_table(FILE *stream, const lf_tuning *tunings, size_t count, lf_error *err) {
    fputs("\nThe paper's scheme. Below the threshold: C differs and no check fires, so DWC or TMR\n"
          "would recompute where ABFT does not.\n",
          stream);
    lf_table table = {.alignment = "rrrrrrrrrrr"};
    lf_table_heading(&table, "n|threshold|false alarms|trials|value errors|hang|detected|below|"
                             "of trials|of visible|of value");
    for (const lf_tuning *tuning = tunings; tuning < tunings + count; tuning++) {
        const uint64_t *outcomes = tuning->trial_counts.schemes[LF_PAPER].outcomes;
        uint64_t trials = lf_trials_counted(&tuning->trial_counts, LF_PAPER);
        lf_threshold_counts point = lf_tuning_counts(tuning, LF_PAPER);
        uint64_t below = point.tolerated + point.missed;
        lf_table_cell(&table, "%zu", tuning->workload.shape.inner);
        lf_table_cell(&table, "%.2e", lf_tuning_value(tuning, LF_PAPER));
        lf_table_cell(&table, "%" PRIu64 "/%" PRIu64, lf_tuning_false_alarms(tuning, LF_PAPER),
                      tuning->clean_runs);
        lf_table_count(&table, trials);
        lf_table_count(&table, outcomes[LF_VALUE]);
        lf_table_count(&table, outcomes[LF_HANG]);
        lf_table_count(&table, point.detected);
        lf_table_count(&table, below);
        lf_table_share(&table, below, trials);
        lf_table_share(&table, below, trials - outcomes[LF_MASKED]);
        lf_table_share(&table, below, outcomes[LF_VALUE]);
    }
    return lf_table_print(&table, stream, err);
}

static lf_table point_table(void) {
    lf_table table = {.alignment = "rlrrrrrrrr"};
    lf_table_heading(&table, "n|scheme|threshold|false alarms|detected|absorbed|tolerated|missed|"
                             "95 % interval|worst");
    return table;
}

bool lf_print_blocking(FILE *stream, const lf_blocking *blocking, lf_error *err) {
    if (!lf_is_blocked(blocking))
        return true;
    char formats[LF_FORMATS_TEXT_SIZE];
    lf_formats_text(blocking, blocking->dot.element, formats);
    return lf_print_paragraph(stream, err,
                              "Product: %s, in blocks of %u terms; its checksums are never struck.",
                              formats, blocking->dot.terms);
}

void lf_add_threshold(lf_table *table, const lf_tuning *tuning, lf_scheme scheme,
                      unsigned grid_index) {
    if (scheme == LF_PAPER || scheme == LF_CONSTANT)
        lf_table_cell(table, "%.2e", lf_grid_value(&tuning->grid, scheme, grid_index));
    else
        lf_table_cell(table, "x %.4g", lf_grid_scales[grid_index]);
}

void lf_add_missed(lf_table *table, const lf_tuning *tuning, const lf_threshold_counts *point,
                   uint64_t errors) {
    lf_table_share(table, point->missed, errors);
    if (lf_tuning_is_exact(tuning))
        lf_table_cell(table, "exact");
    else
        lf_table_interval(table, lf_share_interval(point->missed, errors, false));
    if (point->missed)
        lf_table_cell(table, "%.2e", point->worst_missed);
    else
        lf_table_cell(table, "-");
}

static void add_point(lf_table *table, const lf_tuning *tuning, lf_scheme scheme,
                      unsigned grid_index, bool marked) {
    uint64_t errors = tuning->trial_counts.schemes[scheme].outcomes[LF_VALUE];
    uint64_t alarms = lf_false_alarms(tuning->clean_levels[scheme], grid_index);
    lf_threshold_counts point = lf_counts_at(&tuning->trial_counts, scheme, grid_index);
    lf_table_cell(table, "%zu", tuning->workload.shape.inner);
    lf_table_cell(table, "%s%s", lf_scheme_names[scheme], marked ? " *" : "");
    lf_add_threshold(table, tuning, scheme, grid_index);
    lf_table_cell(table, "%" PRIu64 "/%" PRIu64, alarms, tuning->clean_runs);
    lf_table_share(table, point.detected, errors);
    lf_table_share(table, errors - point.detected - point.tolerated - point.missed, errors);
    lf_table_share(table, point.tolerated, errors);
    lf_add_missed(table, tuning, &point, errors);
}

static bool print_schemes(FILE *stream, const lf_tuning *tunings, size_t count, lf_error *err) {
    const lf_tune_options *options = tunings->options;
    fputs("\nShares of the value errors. Missed: no check fires, and C is off by more than ",
          stream);
    if (isnan(options->tolerance))
        fputs("the paper's threshold.\n", stream);
    else
        fprintf(stream, "%g.\n", options->tolerance);
    if (tunings->schemes == LF_ALL_SCHEMES)
        fprintf(stream,
                "libabft's thresholds (partition %zu, %s FMA) are set for a false-alarm rate of "
                "%g; * is recommended.\n",
                options->partition, options->fused ? "with" : "no", options->false_alarm_rate);
    lf_table table = point_table();
    for (const lf_tuning *tuning = tunings; tuning < tunings + count; tuning++)
        for (lf_scheme scheme = 0; scheme < LF_SCHEME_COUNT;
             scheme = lf_next_scheme(tuning->schemes, scheme))
            add_point(&table, tuning, scheme, tuning->choices[scheme].grid_index,
                      scheme != LF_PAPER && scheme == tuning->recommended);
    return lf_table_print(&table, stream, err);
}

bool lf_print_tune_sweep(FILE *stream, const lf_tune_campaign *campaign, lf_error *err) {
    const lf_tuning *tunings = campaign->tunings;
    size_t count = campaign->count;
    fputs("\nEvery threshold; * marks the one chosen for its size and scheme.\n", stream);
    lf_table table = point_table();
    for (const lf_tuning *tuning = tunings; tuning < tunings + count; tuning++)
        for (lf_scheme scheme = 0; scheme < LF_SCHEME_COUNT;
             scheme = lf_next_scheme(tuning->schemes, scheme))
            for (unsigned grid_index = 0; grid_index < LF_GRID_SIZE; grid_index++)
                add_point(&table, tuning, scheme, grid_index,
                          grid_index == tuning->choices[scheme].grid_index);
    return lf_table_print(&table, stream, err);
}

static bool print_modules(FILE *stream, const lf_tuning *tunings, size_t count, lf_scheme scheme,
                          lf_error *err) {
    size_t module_count = 0;
    lf_missed_module *modules = lf_missed_modules(tunings, count, scheme, &module_count, err);
    if (!modules || module_count == 0) {
        bool ok = modules != NULL;
        free(modules);
        return ok;
    }
    uint64_t total = 0;
    for (size_t i = 0; i < module_count; i++)
        total += modules[i].missed;
    fprintf(stream, "\nWhere the errors that '%s' misses come from:\n", lf_scheme_names[scheme]);
    lf_table table = {.alignment = "lrr"};
    lf_table_heading(&table, "module|missed|share");
    for (size_t i = 0; i < LF_MIN(module_count, MODULES_SHOWN); i++) {
        lf_table_cell(&table, "%s", modules[i].module);
        lf_table_count(&table, modules[i].missed);
        lf_table_share(&table, modules[i].missed, total);
    }
    free(modules);
    return lf_table_print(&table, stream, err);
}

bool lf_print_tune_details(FILE *stream, const lf_tune_campaign *campaign, lf_error *err) {
    const lf_tuning *tunings = campaign->tunings;
    size_t count = campaign->count;
    lf_scheme recommended = lf_loosest_tuning(tunings, count)->recommended;
    return print_paper_table(stream, tunings, count, err) &&
           print_schemes(stream, tunings, count, err) &&
           print_modules(stream, tunings, count, LF_PAPER, err) &&
           (recommended == LF_PAPER || print_modules(stream, tunings, count, recommended, err));
}
