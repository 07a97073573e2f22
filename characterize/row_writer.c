#include "characterize/row_writer.h"

#include "base/memory.h"
#include "characterize/sampler.h"

enum { ROWS_AT_ONCE = 128 };

struct lf_row_writer {
    lf_store *store;
    int64_t run, sample_limit;
    const lf_operation *operation;
    sqlite3_stmt *statements[LF_RECORD_KIND_COUNT][2]; // for one row, and for ROWS_AT_ONCE
    char *hex;
};

lf_row_writer *lf_row_writer_open(lf_store *store, int64_t run, const lf_operation *operation,
                                  lf_error *err) {
    lf_row_writer *writer = NULL;
    if (!LF_NEW(writer, 1, err))
        return NULL;
    *writer = (lf_row_writer){
        .store = store, .run = run, .sample_limit = INT64_MAX, .operation = operation};
    size_t widest = LF_MAX(operation->format.bits, operation->result_bits);
    if (LF_NEW(writer->hex, lf_hex_size(widest), err))
        return writer;
    free(writer);
    return NULL;
}

void lf_row_writer_close(lf_row_writer *writer) {
    if (!writer)
        return;
    for (int kind = 0; kind < LF_RECORD_KIND_COUNT; kind++) {
        sqlite3_finalize(writer->statements[kind][0]);
        sqlite3_finalize(writer->statements[kind][1]);
    }
    free(writer->hex);
    free(writer);
}

uint64_t lf_row_writer_sample_limit(const lf_row_writer *writer) {
    return (uint64_t)writer->sample_limit;
}

static sqlite3_stmt *statement_for(lf_row_writer *writer, lf_record_kind kind, bool many) {
    static const char *const tables[] = {"injection_rows", "sample_rows", "operand_sets"};
    static const char *const marks[] = {"?,?,?", "?,?,?,?", "?,?,?,?,?,?"};
    sqlite3_stmt **statement = &writer->statements[kind][many];
    if (*statement)
        return *statement;
    sqlite3 *connection = lf_store_connection(writer->store);
    sqlite3_str *text = sqlite3_str_new(connection);
    // OR FAIL spares each statement a journal of its own; a failure drops the whole transaction.
    sqlite3_str_appendf(text, "INSERT OR FAIL INTO %s VALUES ", tables[kind]);
    for (int row = 0; row < (many ? ROWS_AT_ONCE : 1); row++)
        sqlite3_str_appendf(text, "%s(%lld,%s)", row ? "," : "", (long long)writer->run,
                            marks[kind]);
    char *sql = sqlite3_str_finish(text);
    sqlite3_prepare_v2(connection, sql, -1, statement, NULL);
    sqlite3_free(sql);
    return *statement;
}

typedef struct {
    sqlite3_stmt *statement;
    int bound, failures;
} binding;

static void bind_number(binding *to, uint64_t number) {
    to->failures |= sqlite3_bind_int64(to->statement, ++to->bound, (int64_t)number);
}

// NULL words give NULL.
static void bind_hex(binding *to, lf_row_writer *writer, const uint64_t *words, size_t bits) {
    if (words)
        lf_hex(words, bits, writer->hex);
    to->failures |= sqlite3_bind_text(to->statement, ++to->bound, words ? writer->hex : NULL, -1,
                                      SQLITE_TRANSIENT); // NOLINT(performance-no-int-to-ptr)
}

static void bind_operand_set(binding *to, lf_row_writer *writer, const uint64_t *record) {
    const lf_operation *operation = writer->operation;
    bind_number(to, *record++);
    for (unsigned i = 0; i < LF_MAX_OPERANDS; i++, record += lf_words(operation->format.bits))
        bind_hex(to, writer, operation->operand_mask >> i & 1 ? record : NULL,
                 operation->format.bits);
    bind_hex(to, writer, record, operation->result_bits);
    if (operation->result_bits <= 64)
        bind_number(to, *record);
    else
        bind_hex(to, writer, NULL, 0);
}

static void bind_record(binding *to, lf_row_writer *writer, lf_record_kind kind,
                        const uint64_t *record) {
    if (kind == LF_RECORD_OPERANDS) {
        bind_operand_set(to, writer, record);
        return;
    }
    if (kind == LF_RECORD_SAMPLE)
        bind_number(to, *record++);
    bind_number(to, record[0]);
    bind_number(to, record[1]);
    if (writer->operation->result_bits <= 64)
        bind_number(to, record[2]);
    else
        bind_hex(to, writer, record[1] % LF_OUTCOME_COUNT == LF_VALUE ? record + 2 : NULL,
                 writer->operation->result_bits);
}

static bool insert(lf_row_writer *writer, lf_record_kind kind, const uint64_t *record, size_t count,
                   lf_error *err) {
    size_t stride = lf_record_words(kind, writer->operation);
    while (count > 0) {
        size_t rows = count >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
        binding to = {.statement = statement_for(writer, kind, rows > 1)};
        if (!to.statement)
            return lf_store_fail(writer->store, err);
        for (count -= rows; rows > 0; rows--, record += stride)
            bind_record(&to, writer, kind, record);
        bool ok = (!to.failures && sqlite3_step(to.statement) == SQLITE_DONE) ||
                  lf_store_fail(writer->store, err);
        sqlite3_reset(to.statement);
        if (!ok)
            return false;
    }
    return true;
}

bool lf_row_writer_add(lf_row_writer *writer, const uint64_t *words, size_t size, lf_error *err) {
    lf_record_kind kind = (lf_record_kind)*words++;
    size_t stride = lf_record_words(kind, writer->operation);
    size_t count = (size / sizeof *words - 1) / stride;
    if (kind != LF_RECORD_SAMPLE)
        return insert(writer, kind, words, count, err);
    while (count > 0 && words[(count - 1) * stride] > (uint64_t)writer->sample_limit)
        count--;
    return insert(writer, kind, words, count, err) &&
           lf_trim_sample(writer->store, writer->run, writer->operation->result_bits,
                          &writer->sample_limit, err);
}

bool lf_trim_sample(lf_store *store, int64_t run, uint32_t result_bits, int64_t *limit,
                    lf_error *err) {
    lf_query last = lf_query_start(
        store,
        "SELECT priority, operand, strike FROM main.sample_rows WHERE run_id = ?"
        " ORDER BY priority, operand, strike LIMIT 1 OFFSET ?",
        LF_VALUES(LF_INTEGER(run), LF_INTEGER(lf_sample_size(result_bits) - 1)), err);
    if (!lf_query_next(&last))
        return lf_query_end(&last);
    *limit = lf_query_integer(&last, 0);
    int64_t operand = lf_query_integer(&last, 1), strike = lf_query_integer(&last, 2);
    return lf_query_end(&last) &&
           lf_store_execute(store,
                            "DELETE FROM main.sample_rows WHERE run_id = ?1 AND priority >= ?2"
                            " AND (priority, operand, strike) > (?2, ?3, ?4)",
                            LF_VALUES(LF_INTEGER(run), LF_INTEGER(*limit), LF_INTEGER(operand),
                                      LF_INTEGER(strike)),
                            err);
}
