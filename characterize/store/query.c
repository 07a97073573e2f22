#include "characterize/store/sql.h"

#include <string.h>

bool lf_store_fail(const lf_store *store, lf_error *err) {
    int code = sqlite3_errcode(store->connection) & 0xff;
    int cause = sqlite3_system_errno(store->connection);
    const char *message = sqlite3_errmsg(store->connection);
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0)
        return LF_FAIL(err, "%s: %s (%s)", store->path, message, strerror(cause));
    return LF_FAIL(err, "%s: %s", store->path, message);
}

bool lf_store_script(lf_store *store, const char *sql, lf_error *err) {
    return sqlite3_exec(store->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           lf_store_fail(store, err);
}

static int bind_value(sqlite3_stmt *statement, int index, const lf_value *value) {
    switch (value->type) {
    case LF_IS_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case LF_IS_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case LF_IS_TEXT:
        return sqlite3_bind_text(statement, index, value->bytes, -1, SQLITE_STATIC);
    case LF_IS_BLOB:
        return sqlite3_bind_blob64(statement, index, value->bytes, (sqlite3_uint64)value->integer,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

static bool fail(lf_query *query) {
    query->failed = true;
    return lf_store_fail(query->store, query->err);
}

void lf_query_bind(lf_query *query, int parameter, lf_value value) {
    if (!query->failed && bind_value(query->statement, parameter, &value) != SQLITE_OK)
        fail(query);
}

static void bind_values(lf_query *query, const lf_value *values) {
    for (int i = 0; values && values[i].type != 0; i++)
        lf_query_bind(query, i + 1, values[i]);
}

lf_query lf_query_start(lf_store *store, const char *sql, const lf_value *values, lf_error *err) {
    lf_query query = {.store = store, .err = err};
    if (sqlite3_prepare_v2(store->connection, sql, -1, &query.statement, NULL))
        fail(&query);
    bind_values(&query, values);
    return query;
}

bool lf_query_next(lf_query *query) {
    if (query->failed)
        return false;
    int code = sqlite3_step(query->statement);
    return code == SQLITE_ROW || (code != SQLITE_DONE && fail(query));
}

bool lf_query_run(lf_query *query, const lf_value *values) {
    bind_values(query, values);
    while (lf_query_next(query))
        continue;
    sqlite3_reset(query->statement);
    return !query->failed;
}

bool lf_query_end(lf_query *query) {
    if (sqlite3_finalize(query->statement) != SQLITE_OK && !query->failed)
        fail(query);
    query->statement = NULL;
    return !query->failed;
}

bool lf_query_is_null(const lf_query *query, int column) {
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

int64_t lf_query_integer(const lf_query *query, int column) {
    return sqlite3_column_int64(query->statement, column);
}

double lf_query_real(const lf_query *query, int column) {
    return sqlite3_column_double(query->statement, column);
}

const char *lf_query_text(const lf_query *query, int column) {
    const unsigned char *text = sqlite3_column_text(query->statement, column);
    return text ? (const char *)text : "";
}

bool lf_store_execute(lf_store *store, const char *sql, const lf_value *values, lf_error *err) {
    lf_query query = lf_query_start(store, sql, NULL, err);
    lf_query_run(&query, values);
    return lf_query_end(&query);
}

bool lf_store_integer(lf_store *store, const char *sql, const lf_value *values, int64_t *number,
                      lf_error *err) {
    lf_query query = lf_query_start(store, sql, values, err);
    if (lf_query_next(&query) && !lf_query_is_null(&query, 0))
        *number = lf_query_integer(&query, 0);
    return lf_query_end(&query);
}

static void prepare_bulk(lf_bulk *bulk) {
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "%s VALUES (?", bulk->head);
    for (size_t i = 1; i < bulk->count; i++)
        sqlite3_str_appendall(text, i % (bulk->count / bulk->rows) ? ",?" : "),(?");
    sqlite3_str_appendall(text, ")");
    char *sql = sqlite3_str_finish(text);
    bulk->values[bulk->count] = (lf_value){0};
    if (sql)
        bulk->query = lf_query_start(bulk->store, sql, bulk->values, bulk->err);
    else
        bulk->query.failed = !LF_FAIL(bulk->err, "out of memory");
    sqlite3_free(sql);
}

static void run_bulk(lf_bulk *bulk) {
    if (!bulk->query.statement && !bulk->query.failed)
        prepare_bulk(bulk);
    lf_query_run(&bulk->query, NULL);
    bulk->rows = bulk->count = 0;
}

static bool is_same(const lf_value *a, const lf_value *b) {
    return a->type == b->type && a->integer == b->integer && a->bytes == b->bytes &&
           a->type != LF_IS_REAL;
}

// The first rows wait in `values` for their statement. Later ones are bound at once, and only where
// they differ from the row that had their place.
void lf_bulk_add(lf_bulk *bulk, const lf_value *row) {
    for (size_t column = 0; column < LF_BULK_COLUMNS && row[column].type != 0; column++) {
        lf_value *slot = &bulk->values[bulk->count++];
        if (is_same(slot, &row[column]))
            continue;
        *slot = row[column];
        if (bulk->query.statement &&
            bind_value(bulk->query.statement, (int)bulk->count, slot) != SQLITE_OK)
            fail(&bulk->query);
    }
    if (++bulk->rows == LF_BULK_ROWS)
        run_bulk(bulk);
}

// The last rows, being fewer, need a statement of their own.
bool lf_bulk_end(lf_bulk *bulk) {
    if (lf_query_end(&bulk->query) && bulk->rows > 0)
        run_bulk(bulk);
    return lf_query_end(&bulk->query);
}
