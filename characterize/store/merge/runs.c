// Brings a shard's run into the output of `merge`.
#include "characterize/store/checkpoint.h"
#include "characterize/store/ledger.h"
#include "characterize/store/run_counts.h"
#include "characterize/store/run_tables.h"
#include "characterize/store/sql.h"
#include "characterize/store/stored_sample.h"

typedef struct {
    int64_t source, source_design, target, design;
    uint32_t timeout, result_bits;
    lf_site_list sites;
    lf_site_groups modules; // here the names are copies
} run_pair;

static bool read_source_run(const lf_merge_step *step, run_pair *run, lf_error *err) {
    lf_query query =
        lf_query_start(step->store,
                       "SELECT run_id, design_id, timeout, result_bits FROM source.run_settings"
                       " WHERE campaign_id = ? AND op = ?",
                       LF_VALUES(LF_INTEGER(step->source_campaign), LF_TEXT(step->job)), err);
    if (lf_query_next(&query))
        *run = (run_pair){.source = lf_query_integer(&query, 0),
                          .source_design = lf_query_integer(&query, 1),
                          .timeout = (uint32_t)lf_query_integer(&query, 2),
                          .result_bits = (uint32_t)lf_query_integer(&query, 3)};
    return lf_query_end(&query) &&
           (run->source != 0 || LF_FAIL(err, "the run of '%s' is missing", step->job));
}

static bool copy_design(lf_store *store, run_pair *run, lf_error *err) {
    const lf_value *source = LF_VALUES(LF_INTEGER(run->source_design));
    return lf_store_execute(
               store,
               "INSERT OR IGNORE INTO main.designs SELECT NULL, hash, top, synthesizer,"
               " cells, stored_bits FROM source.designs WHERE design_id = ?",
               source, err) &&
           lf_store_integer(store,
                            "SELECT m.design_id FROM main.designs m JOIN source.designs s"
                            " USING (hash) WHERE s.design_id = ?",
                            source, &run->design, err);
}

static bool copy_sites(lf_store *store, const run_pair *run, lf_error *err) {
    return lf_store_execute(
        store,
        "INSERT OR IGNORE INTO main.design_sites SELECT r.design_id, site_id, name, module,"
        " source, cell, type, area, is_storage FROM main.run_settings r, source.design_sites s"
        " WHERE run_id = ? AND s.design_id = ?",
        LF_VALUES(LF_INTEGER(run->target), LF_INTEGER(run->source_design)), err);
}

static bool copy_settings(const lf_merge_step *step, run_pair *run, lf_error *err) {
    return copy_design(step->store, run, err) &&
           lf_store_integer(
               step->store,
               "INSERT INTO main.run_settings SELECT NULL, ?, ?, op, design, format, result_bits,"
               " timeout, fault, first_cycle, last_cycle, duration, rounding, inputs, "
               "operands_file,"
               " seed, keep, histogram_limit, site_filter, margin, sites, engine, threads"
               " FROM source.run_settings WHERE run_id = ? RETURNING run_id",
               LF_VALUES(LF_INTEGER(step->campaign), LF_INTEGER(run->design),
                         LF_INTEGER(run->source)),
               &run->target, err) &&
           lf_publish_nothing(step->store, run->target, err);
}

static bool copy_conditions(lf_store *store, const run_pair *run, lf_error *err) {
    return lf_store_execute(
        store,
        "INSERT OR IGNORE INTO main.run_conditions SELECT ?, revision, interval,"
        " operands_hash, alarms, variant, fault_list, scope, waveform_hash"
        " FROM source.run_conditions WHERE run_id = ?",
        LF_VALUES(LF_INTEGER(run->target), LF_INTEGER(run->source)), err);
}

static bool copy_pulses(lf_store *store, const run_pair *run, lf_error *err) {
    const lf_value *runs = LF_VALUES(LF_INTEGER(run->target), LF_INTEGER(run->source));
    return lf_store_execute(store,
                            "INSERT OR IGNORE INTO main.run_timing SELECT ?, width, period, "
                            "longest_path, delays, timing_hash"
                            " FROM source.run_timing WHERE run_id = ?",
                            runs, err) &&
           lf_store_execute(store,
                            "INSERT OR FAIL INTO main.pulse_spans SELECT ?, site_id, cycle, "
                            "operand, first_time, times, outcome, result"
                            " FROM source.pulse_spans WHERE run_id = ?",
                            runs, err);
}

static bool copy_rows(lf_store *store, const run_pair *run, lf_error *err) {
    static const char *const statements[] = {
        "INSERT INTO main.operand_sets SELECT ?1, operand, a, b, c, golden"
        " FROM source.operand_sets WHERE run_id = ?2",
        "INSERT OR FAIL INTO main.injection_blocks SELECT ?1, strike, first_operand, lanes, results"
        " FROM source.injection_blocks WHERE run_id = ?2",
        "UPDATE main.run_settings SET (engine, threads) = (SELECT engine, threads"
        " FROM source.run_settings WHERE run_id = ?2) WHERE run_id = ?1 AND engine IS NULL"};
    for (size_t i = 0; i < LF_COUNT_OF(statements); i++)
        if (!lf_store_execute(store, statements[i],
                              LF_VALUES(LF_INTEGER(run->target), LF_INTEGER(run->source)), err))
            return false;
    return true;
}

static bool merge_sample(const lf_merge_step *step, const run_pair *run, lf_error *err) {
    lf_stored_sample sample = {step->store, run->target, .result_bits = run->result_bits};
    bool ok = lf_stored_sample_merge(&sample, run->source, step->source_version, err) &&
              lf_stored_sample_write(&sample, err);
    free(sample.entries);
    return ok;
}

// Empty if the shard has done nothing of this run.
static bool read_sites(lf_store *store, run_pair *run, lf_error *err) {
    lf_site_groups *modules = &run->modules;
    lf_query query = lf_query_start(
        store,
        "SELECT site_id, module, dense_rank() OVER names - 1, count(*) OVER ()"
        " FROM source.site_counts JOIN source.design_sites USING (site_id)"
        " WHERE run_id = ? AND design_id = ? WINDOW names AS (ORDER BY module) ORDER BY site_id",
        LF_VALUES(LF_INTEGER(run->source), LF_INTEGER(run->source_design)), err);
    bool ok = true;
    while (ok && lf_query_next(&query)) {
        size_t module = (size_t)lf_query_integer(&query, 2),
               sites = (size_t)lf_query_integer(&query, 3);
        ok = modules->names ||
             (LF_NEW(run->sites.items, sites, err) && LF_NEW(modules->of_site, sites, err) &&
              LF_NEW(modules->names, sites, err));
        if (!ok)
            break;
        modules->of_site[run->sites.count] = (uint32_t)module;
        run->sites.items[run->sites.count++] = (uint32_t)lf_query_integer(&query, 0);
        modules->count = LF_MAX(modules->count, module + 1);
        if (!modules->names[module])
            ok = (modules->names[module] = lf_strdup(lf_query_text(&query, 1), err)) != NULL;
    }
    return lf_query_end(&query) && ok;
}

static bool publish(const lf_merge_step *step, const run_pair *run, lf_error *err) {
    lf_job job = {.name = step->job};
    lf_tally tally;
    int64_t alarms = 0, width = 0;
    if (!lf_store_integer(step->store, "SELECT alarms FROM main.run_conditions WHERE run_id = ?",
                          LF_VALUES(LF_INTEGER(run->target)), &alarms, err) ||
        !lf_store_integer(step->store, "SELECT width FROM main.run_timing WHERE run_id = ?",
                          LF_VALUES(LF_INTEGER(run->target)), &width, err))
        return false;
    // Only a waveform has no result.
    lf_tally_shape shape = {run->sites.count,      run->timeout, run->result_bits,
                            run->result_bits == 0, alarms > 0,   width > 0};
    bool ok = lf_tally_create(&tally, &job, shape, &run->modules, err) &&
              lf_ledger_totals(step->store, step->campaign, &job, err) &&
              lf_publish_run(step->store, run->target, &tally, &job, &run->sites, err);
    lf_tally_free(&tally);
    return ok;
}

bool lf_merge_run(const lf_merge_step *step, lf_error *err) {
    run_pair run = {0};
    bool ok = read_source_run(step, &run, err) &&
              lf_find_run(step->store, step->campaign, step->job, &run.target, err) &&
              (run.target != 0 || copy_settings(step, &run, err)) &&
              (step->source_version < 2 ||
               (copy_conditions(step->store, &run, err) && copy_pulses(step->store, &run, err))) &&
              read_sites(step->store, &run, err);
    if (ok && run.sites.count > 0)
        ok = copy_sites(step->store, &run, err) && copy_rows(step->store, &run, err) &&
             merge_sample(step, &run, err) && lf_checkpoint_drop(step->store, run.target, err) &&
             publish(step, &run, err);
    for (size_t i = 0; i < run.modules.count; i++)
        free((char *)run.modules.names[i]);
    lf_site_groups_free(&run.modules);
    free(run.sites.items);
    return ok;
}
