#include "reports/export.h"

#include "reports/escape.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const lf_export_format_names[] = {"csv", "jsonl"};

static const struct {
    const char *name;
    const char *kind; // of the campaigns that fill it
    const char *query;
} tables[LF_EXPORT_TABLE_COUNT] = {
    {"runs", "characterize", "SELECT * FROM runs ORDER BY run_id"},
    {"sites", "characterize",
     "SELECT run_id, op, site, module, injections, masked, state, value, hang FROM site_details"
     " ORDER BY run_id, site_id"},
    {"injections", "characterize",
     "SELECT run_id, op, a, b, c, site, cycle, outcome, golden, result FROM numbered_injections"
     " ORDER BY run_id, operand, strike"},
    {"thresholds", "tune", "SELECT * FROM thresholds ORDER BY tuning_id"},
    {"site_details", "characterize", "SELECT * FROM site_details ORDER BY run_id, site_id"},
    {"cycles", "characterize", "SELECT * FROM cycles ORDER BY run_id, module, cycle"},
    {"histograms", "characterize", "SELECT * FROM histograms ORDER BY run_id, kind, bin"},
    {"sample", "characterize", "SELECT * FROM sample ORDER BY run_id, priority, operand, site_id"},
    {"threshold_sweep", "tune", "SELECT * FROM threshold_sweep ORDER BY tuning_id, scheme, rung"},
    {"missed_sites", "tune", "SELECT * FROM missed_sites ORDER BY tuning_id, scheme, site"},
    {"comparisons", "compare", "SELECT * FROM comparisons ORDER BY campaign_id, position"},
};

const char *lf_export_table_name(unsigned table) {
    return tables[table].name;
}

// With the fewest digits that read back as the same number.
static void write_real(FILE *stream, double value) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    fputs_unlocked(text, stream);
}

static void write_cell(const lf_query *row, int column, bool json, FILE *stream) {
    int type = sqlite3_column_type(row->statement, column);
    if (type == SQLITE_NULL || (json && type == SQLITE_FLOAT && isinf(lf_query_real(row, column))))
        fputs_unlocked(json ? "null" : "", stream);
    else if (type == SQLITE_FLOAT)
        write_real(stream, lf_query_real(row, column));
    else if (type == SQLITE_INTEGER)
        fputs_unlocked(lf_query_text(row, column), stream);
    else
        (json ? lf_write_json_text : lf_write_csv_text)(stream, lf_query_text(row, column));
}

static void write_row(const lf_query *row, int columns, bool json, FILE *stream) {
    for (int column = 0; column < columns; column++) {
        if (json || column > 0)
            putc_unlocked(column > 0 ? ',' : '{', stream);
        if (json) {
            lf_write_json_text(stream, sqlite3_column_name(row->statement, column));
            putc_unlocked(':', stream);
        }
        write_cell(row, column, json, stream);
    }
    fputs_unlocked(json ? "}\n" : "\n", stream);
}

static bool tell_of_unfinished(lf_store *store, const char *kind, lf_notify notify, lf_error *err) {
    lf_query query = lf_query_start(
        store, "SELECT command FROM campaigns WHERE kind = ? AND NOT finished ORDER BY campaign_id",
        LF_VALUES(LF_TEXT(kind)), err);
    while (lf_query_next(&query))
        lf_notifyf(notify, "warning: %s has only part of an unfinished campaign: %s",
                   lf_store_path(store), lf_query_text(&query, 0));
    return lf_query_end(&query);
}

bool lf_export(lf_store *store, unsigned table, lf_export_format format, FILE *stream,
               lf_notify notify, lf_error *err) {
    if (!tell_of_unfinished(store, tables[table].kind, notify, err))
        return false;
    lf_query rows = lf_query_start(store, tables[table].query, NULL, err);
    int columns = sqlite3_column_count(rows.statement);
    for (int column = 0; format == LF_EXPORT_CSV && column < columns; column++)
        fprintf(stream, "%s%c", sqlite3_column_name(rows.statement, column),
                column + 1 < columns ? ',' : '\n');
    bool any = false;
    for (; !ferror_unlocked(stream) && lf_query_next(&rows); any = true)
        write_row(&rows, columns, format == LF_EXPORT_JSONL, stream);
    int cause = errno;
    if (!lf_query_end(&rows))
        return false;
    if (ferror(stream))
        return LF_FAIL(err, "cannot write the rows: %s", strerror(cause));
    if (!any)
        lf_notifyf(notify, "%s has no %s; they come from lineflip %s%s", lf_store_path(store),
                   tables[table].name, tables[table].kind,
                   strcmp(tables[table].name, "injections") == 0 ? " --keep errors or all" : "");
    return true;
}
