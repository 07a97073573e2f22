#include "reports/text/compare_table.h"

#include "reports/text/paragraph.h"
#include "reports/text/table.h"
#include "reports/text/tune_tables.h"

#include <inttypes.h>

#define COSTS "memory|exposure|silent|95 % interval|recomputed|95 % interval"

static bool print_endings(FILE *stream, const lf_comparison *comparison, lf_error *err) {
    static const lf_ending shown[] = {LF_CORRECT, LF_TOLERATED, LF_CORRECTED, LF_RECOMPUTED,
                                      LF_GAVE_UP, LF_HUNG,      LF_SILENT};
    fputs("\nShares of the struck products. Rerun: a second run gave the result. Failed: it did "
          "not.\n",
          stream);
    lf_table table = {.alignment = "lrrrrrrrr"};
    lf_table_heading(&table,
                     "scheme|correct|tolerated|corrected|rerun|failed|hang|silent|95 % interval");
    for (lf_protection protection = 0; protection < LF_PROTECTION_COUNT; protection++) {
        const uint64_t *counts = comparison->totals.endings[protection];
        lf_table_cell(&table, "%s", lf_protection_names[protection]);
        for (size_t i = 0; i < LF_COUNT_OF(shown); i++)
            lf_table_share(&table, counts[shown[i]], comparison->trials);
        lf_table_interval(&table,
                          lf_clopper_pearson_interval(counts[LF_SILENT], comparison->trials));
    }
    return lf_table_print(&table, stream, err);
}

static void add_weighted(lf_table *table, uint64_t count, uint64_t trials, double exposure) {
    lf_interval interval = lf_clopper_pearson_interval(count, trials);
    double events = trials ? 100 * exposure * (double)count / (double)trials : 0;
    if (events > 0 && events < 0.01)
        lf_table_cell(table, "%.1g", events);
    else
        lf_table_cell(table, "%.2f", events);
    lf_table_interval(table, (lf_interval){interval.low * exposure, interval.high * exposure});
}

static bool print_costs(FILE *stream, const lf_comparison *comparison, bool timed, lf_error *err) {
    fputs("\nCosts of a fault-free run, and events in the time that 100 unprotected products are "
          "struck.\n",
          stream);
    lf_table table = {.alignment = "lrrrrrrr"};
    lf_table_heading(&table, timed ? "scheme|time|" COSTS : "scheme|arithmetic|" COSTS);
    for (lf_protection protection = 0; protection < LF_PROTECTION_COUNT; protection++) {
        const lf_cost *cost = &comparison->costs[protection];
        const uint64_t *counts = comparison->totals.endings[protection];
        lf_table_cell(&table, "%s", lf_protection_names[protection]);
        lf_table_cell(&table, "%.2f x", cost->time);
        lf_table_cell(&table, "%.2f x", cost->memory);
        lf_table_cell(&table, "%.2f x", cost->exposure);
        add_weighted(&table, counts[LF_SILENT], comparison->trials, cost->exposure);
        add_weighted(&table, lf_reruns(counts), comparison->trials, cost->exposure);
    }
    return lf_table_print(&table, stream, err);
}

static double percent(const lf_comparison *comparison, uint64_t count) {
    return 100 * (double)count / (double)comparison->trials;
}

static bool print_answer(FILE *stream, const lf_comparison *comparison, bool timed, lf_error *err) {
    uint64_t unprotected = comparison->totals.endings[LF_UNPROTECTED][LF_SILENT];
    if (!unprotected)
        return lf_print_paragraph(stream, err,
                                  "No fault left the unprotected product silently wrong, so these "
                                  "trials cannot rank the schemes.");
    lf_protection best = lf_best_protection(comparison);
    const uint64_t *counts = comparison->totals.endings[best];
    fprintf(stream, "Unprotected, %.3g %% of the struck products are silently wrong.\n",
            percent(comparison, unprotected));
    if (best == LF_UNPROTECTED)
        return lf_print_paragraph(stream, err, "No scheme does better.");
    return lf_print_paragraph(
        stream, err,
        "'%s' does best here: %.3g %% are silently wrong (at most %.3g %%) and %.3g %% give no "
        "result, for %.2f times the %s.",
        lf_protection_names[best], percent(comparison, counts[LF_SILENT]),
        100 * lf_clopper_pearson_interval(counts[LF_SILENT], comparison->trials).high,
        percent(comparison, counts[LF_GAVE_UP] + counts[LF_HUNG]), comparison->costs[best].time,
        timed ? "time" : "arithmetic");
}

bool lf_print_comparison(FILE *stream, const lf_compare_options *options,
                         const lf_comparison *comparison, bool details, lf_error *err) {
    char setting[LF_SETTING_TEXT_SIZE];
    lf_compare_describe(options, setting);
    if (!comparison->whole)
        fputs("UNFINISHED: these are one shard's trials; lineflip merge joins the shards.\n",
              stream);
    bool timed = !lf_is_blocked(&options->workload.blocking);
    bool guarded = lf_guard_covers(&options->workload.blocking);
    return print_answer(stream, comparison, timed, err) && print_endings(stream, comparison, err) &&
           (!details || print_costs(stream, comparison, timed, err)) &&
           fputc('\n', stream) != EOF &&
           lf_print_blocking(stream, &options->workload.blocking, err) &&
           lf_print_paragraph(
               stream, err,
               "%s, n = %zu, %s inputs, %" PRIu64 " trials: %s.\n%s threshold is "
               "%.2e; an error above %.2e in an element is silent.\nNext: %s'lineflip "
               "tune' finds a threshold%s.",
               options->injector.fpu->design->name, options->workload.shape.inner,
               lf_workload_inputs(&options->workload), comparison->trials, setting,
               guarded ? "For abft_multi's plain checksums, the" : "ABFT's", comparison->threshold,
               comparison->tolerance, details ? "" : "--details shows what each scheme costs; ",
               timed || guarded ? " for libabft" : "");
}
