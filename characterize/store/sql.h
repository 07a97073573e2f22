// Statements given as text, and columns by position. For this folder alone.
#ifndef CHARACTERIZE_STORE_SQL_H
#define CHARACTERIZE_STORE_SQL_H

#include "characterize/store/store.h"

#include <sqlite3.h>

struct lf_store {
    sqlite3 *connection;
    char *path, *uri;
    lf_notify notify;
    int writer_lock; // a descriptor, or -1
    bool accepted, write_ahead, checkpoints;
    bool unsynced; // a new file, of which nothing has been forced to the disk
    double opened;
    lf_query last_put; // kept for the next row of the same kind
};

// Describes the connection's last failure; returns false.
bool lf_store_fail(const lf_store *store, lf_error *err);

// The text of the named statements; the caller frees it.
char *lf_find_statements(const char *name, lf_error *err);

// Any number of statements without parameters.
bool lf_store_script(lf_store *store, const char *sql, lf_error *err);

#define LF_VALUES(...) ((const lf_value[]){__VA_ARGS__, {0}})

// One statement. `values` may be NULL, here and below.
bool lf_store_execute(lf_store *store, const char *sql, const lf_value *values, lf_error *err);
// The first column of the first row; `number` is left alone if there is none, or it is NULL.
bool lf_store_integer(lf_store *store, const char *sql, const lf_value *values, int64_t *number,
                      lf_error *err);

lf_query lf_query_start(lf_store *store, const char *sql, const lf_value *values, lf_error *err);
// Sets a parameter, counted from 1.
void lf_query_bind(lf_query *query, int parameter, lf_value value);
// Runs a statement that gives no rows, with new parameters.
bool lf_query_run(lf_query *query, const lf_value *values);

bool lf_query_is_null(const lf_query *query, int column);
int64_t lf_query_integer(const lf_query *query, int column);
double lf_query_real(const lf_query *query, int column);
// "" for NULL; valid until the next row.
const char *lf_query_text(const lf_query *query, int column);

enum { LF_BULK_ROWS = 32, LF_BULK_COLUMNS = 9 };

// Inserts rows several to a statement, which is far quicker than one by one. Start from the store,
// the error and `head`, such as "REPLACE INTO t". Text and blobs must last until lf_bulk_end.
typedef struct {
    lf_store *store;
    lf_error *err;
    const char *head;
    lf_query query;
    size_t rows, count; // waiting in `values`
    lf_value values[LF_BULK_ROWS * LF_BULK_COLUMNS + 1];
} lf_bulk;

// As with a query, only lf_bulk_end needs checking.
void lf_bulk_add(lf_bulk *bulk, const lf_value *row);
bool lf_bulk_end(lf_bulk *bulk);

#endif
