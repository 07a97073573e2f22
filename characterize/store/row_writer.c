#include "characterize/store/row_writer.h"

#include "characterize/store/sql.h"
#include "characterize/store/stored_sample.h"

enum { ROWS_AT_ONCE = 32 };

struct lf_row_writer {
    lf_store *store;
    int64_t run;
    lf_stored_sample sample;
    const lf_operation *operation;
    sqlite3_stmt *statements[LF_RECORD_KIND_COUNT][2]; // for one row, and for ROWS_AT_ONCE
    char *scratch;                                     // for one parameter
};

lf_row_writer *lf_row_writer_open(lf_store *store, int64_t run, const lf_operation *operation,
                                  lf_error *err) {
    lf_row_writer *writer = NULL;
    if (!LF_NEW(writer, 1, err))
        return NULL;
    *writer = (lf_row_writer){.store = store,
                              .run = run,
                              .sample = {store, run, .result_bits = operation->result_bits},
                              .operation = operation};
    size_t widest = LF_MAX(operation->format.bits, operation->result_bits);
    if (LF_NEW(writer->scratch, lf_hex_size(widest) + 64 * lf_words(widest) * sizeof(uint64_t),
               err))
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
    free(writer->sample.entries);
    free(writer->scratch);
    free(writer);
}

uint64_t lf_row_writer_sample_limit(const lf_row_writer *writer) {
    return lf_stored_sample_limit(&writer->sample);
}

bool lf_row_writer_flush(lf_row_writer *writer, lf_error *err) {
    return lf_stored_sample_write(&writer->sample, err);
}

static sqlite3_stmt *statement_for(lf_row_writer *writer, lf_record_kind kind, bool many) {
    static const char *const tables[] = {"injection_blocks", NULL, "operand_sets", "pulse_spans"};
    static const char *const marks[] = {"?,?,?,?", NULL, "?,?,?,?,?", "?,?,?,?,?,?,?"};
    sqlite3_stmt **statement = &writer->statements[kind][many];
    if (*statement)
        return *statement;
    sqlite3 *connection = writer->store->connection;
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

// Has SQLite copy the first bytes of the scratch space; none give NULL.
static void bind_scratch(binding *to, const lf_row_writer *writer, size_t size, bool as_text) {
    const char *bytes = size > 0 ? writer->scratch : NULL;
    sqlite3_destructor_type copy = SQLITE_TRANSIENT; // NOLINT(performance-no-int-to-ptr)
    to->bound++;
    to->failures |= as_text ? sqlite3_bind_text(to->statement, to->bound, bytes, (int)size, copy)
                            : sqlite3_bind_blob(to->statement, to->bound, bytes, (int)size, copy);
}

static void bind_hex(binding *to, lf_row_writer *writer, const uint64_t *words, size_t bits) {
    lf_hex(words, bits, writer->scratch);
    bind_scratch(to, writer, bits > 0 ? lf_hex_size(bits) - 1 : 0, true);
}

static void bind_results(binding *to, lf_row_writer *writer, const uint64_t *words, size_t count) {
    uint32_t bits = writer->operation->result_bits;
    size_t size = 0;
    for (const uint64_t *end = words + count; words < end; words += lf_words(bits))
        size += lf_put_result(writer->scratch + size, words, bits);
    bind_scratch(to, writer, size, false);
}

static size_t record_length(const lf_row_writer *writer, lf_record_kind kind,
                            const uint64_t *record) {
    return kind == LF_RECORD_BLOCK
               ? lf_block_words(record[0], record[2], lf_words(writer->operation->result_bits))
               : lf_record_words(kind, writer->operation);
}

static void bind_block(binding *to, lf_row_writer *writer, const uint64_t *record) {
    bind_number(to, record[0]);
    bind_number(to, record[1]);
    size_t count = 0;
    for (uint64_t lanes = record[2]; lanes; lanes &= lanes - 1)
        writer->scratch[count++] = (char)('0' + __builtin_ctzll(lanes));
    bind_scratch(to, writer, count, true);
    bind_results(to, writer, record + 3, record_length(writer, LF_RECORD_BLOCK, record) - 3);
}

static void bind_operand_set(binding *to, lf_row_writer *writer, const uint64_t *record) {
    const lf_operation *operation = writer->operation;
    bind_number(to, *record++);
    for (unsigned i = 0; i < LF_MAX_OPERANDS; i++, record += lf_words(operation->format.bits))
        bind_hex(to, writer, record,
                 operation->operand_mask >> i & 1 ? lf_operand_format(operation, i).bits : 0);
    bind_hex(to, writer, record, operation->result_bits);
}

static void bind_span(binding *to, lf_row_writer *writer, const uint64_t *record) {
    bool has_result = record[LF_SPAN_NUMBERS - 1] == LF_VALUE;
    for (int i = 0; i < LF_SPAN_NUMBERS; i++)
        bind_number(to, record[i]);
    bind_results(to, writer, record + LF_SPAN_NUMBERS,
                 has_result ? lf_words(writer->operation->result_bits) : 0);
}

static bool insert(lf_row_writer *writer, lf_record_kind kind, const uint64_t *record,
                   const uint64_t *end, lf_error *err) {
    static void (*const bind_record[])(binding *, lf_row_writer *, const uint64_t *) = {
        bind_block, NULL, bind_operand_set, bind_span};
    size_t count = 0;
    for (const uint64_t *at = record; at < end; at += record_length(writer, kind, at))
        count++;
    while (count > 0) {
        size_t rows = count >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
        binding to = {.statement = statement_for(writer, kind, rows > 1)};
        if (!to.statement)
            return lf_store_fail(writer->store, err);
        for (count -= rows; rows > 0; rows--, record += record_length(writer, kind, record))
            bind_record[kind](&to, writer, record);
        bool ok = (!to.failures && sqlite3_step(to.statement) == SQLITE_DONE) ||
                  lf_store_fail(writer->store, err);
        sqlite3_reset(to.statement);
        if (!ok)
            return false;
    }
    return true;
}

bool lf_row_writer_add(lf_row_writer *writer, const uint64_t *words, size_t size, lf_error *err) {
    const uint64_t *end = words + size / sizeof *words;
    lf_record_kind kind = (lf_record_kind)*words++;
    if (kind != LF_RECORD_SAMPLE)
        return insert(writer, kind, words, end, err);
    size_t count = (size_t)(end - words) / lf_record_words(kind, writer->operation);
    return lf_stored_sample_add(&writer->sample, words, count, err);
}
