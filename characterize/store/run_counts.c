#include "characterize/store/run_counts.h"

#include "characterize/campaign/histogram.h"
#include "characterize/store/sql.h"

#define COUNTS(counts)                                                                             \
    LF_INTEGER((counts)[LF_MASKED]), LF_INTEGER((counts)[LF_STATE]),                               \
        LF_INTEGER((counts)[LF_VALUE]), LF_INTEGER((counts)[LF_HANG])
#define ENDS(interval) LF_REAL((interval).low), LF_REAL((interval).high)

static bool publish_totals(lf_store *store, int64_t run, const lf_rates *rates,
                           const lf_run_sums *sums, uint64_t histogram_errors, lf_error *err) {
    const lf_interval *intervals = rates->intervals;
    return lf_store_execute(
        store, "REPLACE INTO main.run_totals VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
        LF_VALUES(LF_INTEGER(run), COUNTS(rates->counts), ENDS(intervals[LF_MASKED]),
                  ENDS(intervals[LF_STATE]), ENDS(intervals[LF_VALUE]), ENDS(intervals[LF_HANG]),
                  LF_INTEGER(sums->histogram_operands), LF_INTEGER(histogram_errors),
                  LF_INTEGER(sums->ieee_checked), LF_INTEGER(sums->ieee_wrong)),
        err);
}

bool lf_publish_nothing(lf_store *store, int64_t run, lf_error *err) {
    lf_rates unknown = {.intervals = {{0, 1}, {0, 1}, {0, 1}, {0, 1}}};
    return publish_totals(store, run, &unknown, &(lf_run_sums){0}, 0, err);
}

static bool publish_modules(lf_store *store, int64_t run, const lf_tally *tally, const lf_job *job,
                            lf_error *err) {
    lf_group_rates *modules = lf_tally_group_rates(tally, tally->modules, job, err);
    if (!modules)
        return false;
    lf_bulk insert = {.store = store, .err = err, .head = "REPLACE INTO main.module_intervals"};
    for (size_t i = 0; i < tally->modules->count; i++)
        lf_bulk_add(&insert, LF_VALUES(LF_INTEGER(run), LF_TEXT(modules[i].name),
                                       ENDS(modules[i].value_interval)));
    free(modules);
    return lf_bulk_end(&insert);
}

static bool has_only_hung(const lf_tally *tally, size_t site) {
    return ~tally->examples[site] >> LF_CYCLE_BITS == LF_EXAMPLE_OF_HANG;
}

static bool publish_sites(lf_store *store, int64_t run, const lf_tally *tally,
                          const lf_site_list *sites, lf_error *err) {
    // Unlike REPLACE, OR FAIL spares each statement a journal of its own.
    if (!lf_store_execute(store, "DELETE FROM main.site_counts WHERE run_id = ?",
                          LF_VALUES(LF_INTEGER(run)), err))
        return false;
    lf_bulk insert = {.store = store, .err = err, .head = "INSERT OR FAIL INTO main.site_counts"};
    for (size_t i = 0; i < sites->count; i++) {
        uint64_t example = ~tally->examples[i];
        bool found = tally->examples[i] != 0 && !has_only_hung(tally, i);
        lf_bulk_add(
            &insert,
            LF_VALUES(
                LF_INTEGER(run), LF_INTEGER(sites->items[i]), COUNTS(tally->by_site[i]),
                found && !tally->of_waveform ? LF_INTEGER(example >> LF_CYCLE_BITS) : LF_NULL,
                found ? LF_INTEGER(tally->of_waveform ? example : example % (1 << LF_CYCLE_BITS))
                      : LF_NULL));
    }
    return lf_bulk_end(&insert);
}

static bool publish_detection(lf_store *store, int64_t run, const lf_tally *tally,
                              const lf_site_list *sites, lf_error *err) {
    lf_bulk insert = {.store = store, .err = err, .head = "REPLACE INTO main.site_detection"};
    for (size_t i = 0; !tally->detection && i < sites->count; i++)
        if (has_only_hung(tally, i))
            lf_bulk_add(&insert, LF_VALUES(LF_INTEGER(run), LF_INTEGER(sites->items[i]),
                                           LF_INTEGER(0), LF_INTEGER(0), LF_INTEGER(0),
                                           LF_INTEGER(~tally->examples[i] % (1 << LF_CYCLE_BITS))));
    for (size_t i = 0; tally->detection && i < sites->count; i++) {
        const uint64_t *counts = tally->detection[i];
        if (counts[LF_DANGEROUS_DETECTED] || counts[LF_SAFE_DETECTED] || counts[LF_LATENT] ||
            tally->undetected[i])
            lf_bulk_add(
                &insert,
                LF_VALUES(LF_INTEGER(run), LF_INTEGER(sites->items[i]),
                          LF_INTEGER(counts[LF_DANGEROUS_DETECTED]),
                          LF_INTEGER(counts[LF_SAFE_DETECTED]), LF_INTEGER(counts[LF_LATENT]),
                          tally->undetected[i] ? LF_INTEGER(~tally->undetected[i]) : LF_NULL));
    }
    return lf_bulk_end(&insert);
}

static bool publish_masking(lf_store *store, int64_t run, const lf_tally *tally,
                            const lf_site_list *sites, lf_error *err) {
    lf_bulk insert = {.store = store, .err = err, .head = "REPLACE INTO main.site_masking"};
    for (size_t i = 0; tally->harmful && i < sites->count; i++)
        if (tally->dangerous_flips[i] || tally->harmful[i])
            lf_bulk_add(&insert, LF_VALUES(LF_INTEGER(run), LF_INTEGER(sites->items[i]),
                                           LF_INTEGER(tally->dangerous_flips[i]),
                                           LF_INTEGER(tally->harmful[i])));
    return lf_bulk_end(&insert);
}

// Counts only grow, so no row that was written before needs removing.
static bool publish_cycles(lf_store *store, int64_t run, const lf_tally *tally, lf_error *err) {
    const lf_site_groups *modules = tally->modules;
    lf_query insert =
        lf_query_start(store, "REPLACE INTO main.cycle_counts VALUES (?,?,?,?,?,?,?)", NULL, err);
    for (size_t i = 0; i < tally->classes * tally->cycles && !insert.failed; i++) {
        const char *module =
            tally->classes == modules->count ? modules->names[i / tally->cycles] : "";
        if (lf_injections(tally->by_class[i]) > 0)
            lf_query_run(&insert, LF_VALUES(LF_INTEGER(run), LF_TEXT(module),
                                            LF_INTEGER(i % tally->cycles * tally->cycle_span),
                                            COUNTS(tally->by_class[i])));
    }
    return lf_query_end(&insert);
}

static bool publish_histograms(lf_store *store, int64_t run, const lf_tally *tally, lf_error *err) {
    lf_query insert =
        lf_query_start(store, "REPLACE INTO main.histogram_bins VALUES (?,?,?,?)", NULL, err);
    for (size_t i = 0; i < lf_histogram_size(tally->result_bits) && !insert.failed; i++) {
        lf_bin bin = lf_histogram_bin(tally->result_bits, i);
        if (tally->histograms[i] > 0)
            lf_query_run(&insert, LF_VALUES(LF_INTEGER(run), LF_TEXT(bin.kind), LF_INTEGER(bin.bin),
                                            LF_INTEGER(tally->histograms[i])));
    }
    return lf_query_end(&insert);
}

bool lf_publish_run(lf_store *store, int64_t run, const lf_tally *tally, const lf_job *job,
                    const lf_site_list *sites, lf_error *err) {
    lf_rates rates = lf_tally_rates(tally, job);
    uint64_t errors = lf_histogram_errors(tally->result_bits, tally->histograms);
    return publish_totals(store, run, &rates, tally->sums, errors, err) &&
           publish_sites(store, run, tally, sites, err) &&
           publish_modules(store, run, tally, job, err) &&
           publish_detection(store, run, tally, sites, err) &&
           publish_masking(store, run, tally, sites, err) &&
           publish_cycles(store, run, tally, err) && publish_histograms(store, run, tally, err);
}
