#include "characterize/store/stored_sample.h"

#include "characterize/campaign/sampler.h"
#include "characterize/store/sql.h"

#include <string.h>

enum { MOST_BLOCK_ENTRIES = 64, USUAL_BLOCK_BYTES = 2000, MOST_DIGITS = 20 };
_Static_assert(USUAL_BLOCK_BYTES < MOST_BLOCK_ENTRIES * LF_SAMPLE_NUMBERS * MOST_DIGITS,
               "block_positions must count all the entries of a block");

static size_t entry_words(const lf_stored_sample *sample) {
    return LF_SAMPLE_NUMBERS + lf_words(sample->result_bits);
}

static size_t result_bytes(const lf_stored_sample *sample) {
    return (sample->result_bits + 7) / 8;
}

static bool read_entry(const lf_stored_sample *sample, const lf_query *row, uint64_t *entry) {
    for (int i = 0; i < LF_SAMPLE_NUMBERS; i++)
        entry[i] = (uint64_t)lf_query_integer(row, i);
    const uint8_t *bytes = sqlite3_column_blob(row->statement, LF_SAMPLE_NUMBERS);
    size_t size = (size_t)sqlite3_column_bytes(row->statement, LF_SAMPLE_NUMBERS);
    if (size != result_bytes(sample))
        return LF_FAIL(row->err, "%s: a stored sample is damaged", lf_store_path(sample->store));
    for (size_t i = 0; i < size; i++)
        entry[LF_SAMPLE_NUMBERS + i / 8] |= (uint64_t)bytes[size - 1 - i] << 8 * (i % 8);
    return true;
}

// Gives a sample that has no entries yet those of a run in a table or view.
static bool read_entries(lf_stored_sample *sample, const char *table, int64_t run, lf_error *err) {
    size_t size = lf_sample_size(sample->result_bits), words = entry_words(sample);
    char sql[160];
    snprintf(sql, sizeof sql,
             "SELECT priority, operand, strike, result FROM %s WHERE run_id = ? ORDER BY 1, 2, 3",
             table);
    lf_query query = lf_query_start(sample->store, sql, LF_VALUES(LF_INTEGER(run)), err);
    bool ok = LF_NEW(sample->entries, size * words, err);
    while (ok && sample->count < size && lf_query_next(&query))
        ok = read_entry(sample, &query, sample->entries + sample->count++ * words);
    return lf_query_end(&query) && ok;
}

bool lf_stored_sample_add(lf_stored_sample *sample, const uint64_t *records, size_t count,
                          lf_error *err) {
    if (!sample->entries && !read_entries(sample, "main.sample_entries", sample->run, err))
        return false;
    size_t size = lf_sample_size(sample->result_bits), words = entry_words(sample);
    size_t own = sample->count;
    sample->count = LF_MIN(own + count, size);
    // From the back, so that no entry is written over before it has moved.
    while (count > 0) {
        const uint64_t *last = records + (count - 1) * words;
        bool is_new = own == 0 || lf_sample_precedes(sample->entries + (own - 1) * words, last);
        if (is_new)
            count--;
        else
            last = sample->entries + --own * words;
        if (own + count < size) {
            memcpy(sample->entries + (own + count) * words, last, words * sizeof *last);
            sample->changed = true;
        }
    }
    return true;
}

bool lf_stored_sample_merge(lf_stored_sample *sample, int64_t source_run, int64_t source_version,
                            lf_error *err) {
    lf_stored_sample other = {sample->store, source_run, .result_bits = sample->result_bits};
    bool ok =
        read_entries(&other, source_version < 2 ? "source.sample_rows" : "source.sample_entries",
                     source_run, err) &&
        lf_stored_sample_add(sample, other.entries, other.count, err);
    free(other.entries);
    return ok;
}

uint64_t lf_stored_sample_limit(const lf_stored_sample *sample) {
    return sample->count == lf_sample_size(sample->result_bits)
               ? sample->entries[(sample->count - 1) * entry_words(sample)]
               : INT64_MAX;
}

static unsigned count_digits(uint64_t number) {
    unsigned digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

// The text of a number below 10^8, first digit lowest. Each step halves all the fields at once.
static uint64_t eight_digits(uint64_t number) {
    uint64_t fields = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = fields * 5243 >> 19 & 0x0000007f0000007f;
    fields = hundreds | (fields - 100 * hundreds) << 16;
    uint64_t tens = fields * 103 >> 10 & 0x000f000f000f000f;
    return tens | (fields - 10 * tens) << 8 | 0x3030303030303030;
}

// Needs 8 bytes more room. There are 300,000 of these in a run, and printf would take longer than
// the rest of their writing.
static char *put_digits(char *at, uint64_t number, unsigned digits) {
    enum { E8 = 100000000 };
    const uint64_t parts[] = {number % E8, number / E8 % E8, number / E8 / E8};
    for (unsigned part = (digits + 7) / 8; part-- > 0;) {
        unsigned used = LF_MIN(digits - 8 * part, 8);
        uint64_t text = htole64(eight_digits(parts[part]) >> (64 - 8 * used));
        memcpy(at, &text, sizeof text);
        at += used;
    }
    return at;
}

static void insert_block(const lf_stored_sample *sample, lf_query *insert, size_t block,
                         const uint64_t *entries, size_t count, char *room) {
    size_t words = entry_words(sample);
    unsigned digits[LF_SAMPLE_NUMBERS];
    for (size_t field = 0; field < LF_SAMPLE_NUMBERS; field++) {
        uint64_t largest = 0;
        for (size_t i = 0; i < count; i++)
            largest = LF_MAX(largest, entries[i * words + field]);
        digits[field] = count_digits(largest);
    }
    char *at = room;
    for (const uint64_t *entry = entries; entry < entries + count * words; entry += words) {
        for (size_t field = 0; field < LF_SAMPLE_NUMBERS; field++)
            at = put_digits(at, entry[field], digits[field]);
        at += lf_put_result(at, entry + LF_SAMPLE_NUMBERS, sample->result_bits);
    }
    size_t entry_bytes = (size_t)digits[0] + digits[1] + digits[2] + result_bytes(sample);
    lf_query_run(insert,
                 LF_VALUES(LF_INTEGER(sample->run), LF_INTEGER(block), LF_INTEGER(count),
                           LF_INTEGER(digits[0]), LF_INTEGER(digits[1]), LF_INTEGER(digits[2]),
                           LF_INTEGER(entry_bytes), LF_BLOB(room, at - room)));
}

bool lf_stored_sample_write(lf_stored_sample *sample, lf_error *err) {
    if (!sample->changed)
        return true;
    sample->changed = false;
    const lf_value *run = LF_VALUES(LF_INTEGER(sample->run));
    // A reader copies the whole block for each field that it takes from it.
    size_t widest = LF_SAMPLE_NUMBERS * MOST_DIGITS + result_bytes(sample);
    size_t at_once = 1 + USUAL_BLOCK_BYTES / widest;
    char *room = NULL;
    if (!lf_store_execute(sample->store, "DELETE FROM main.sample_rows WHERE run_id = ?", run,
                          err) ||
        !lf_store_execute(sample->store, "DELETE FROM main.sample_blocks WHERE run_id = ?", run,
                          err) ||
        !LF_NEW(room, at_once * widest + sizeof(uint64_t), err))
        return false;
    lf_query insert = lf_query_start(
        sample->store, "INSERT INTO main.sample_blocks VALUES (?,?,?,?,?,?,?,?)", NULL, err);
    for (size_t first = 0; first < sample->count && !insert.failed; first += at_once)
        insert_block(sample, &insert, first / at_once,
                     sample->entries + first * entry_words(sample),
                     LF_MIN(at_once, sample->count - first), room);
    bool ok = lf_query_end(&insert);
    free(room);
    return ok;
}
