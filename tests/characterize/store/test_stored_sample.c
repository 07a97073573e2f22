#include "characterize/campaign/sampler.h"
#include "characterize/store/sql.h"
#include "characterize/store/stored_sample.h"
#include "tests/characterize/harness.h"

enum { ENTRIES = 3000, PARTS = 3, MOST_WORDS = LF_SAMPLE_NUMBERS + 47 };

static int compare_entries(const void *first, const void *second) {
    return lf_sample_precedes(first, second) ? -1 : lf_sample_precedes(second, first);
}

// Numbers of every length, and priorities that tie.
static void draw_entry(uint32_t bits, size_t index, uint64_t *entry) {
    size_t words = LF_SAMPLE_NUMBERS + lf_words(bits);
    for (size_t i = 0; i < words; i++) {
        uint64_t random = lf_hash_word(bits, index * words + i);
        entry[i] = i < LF_SAMPLE_NUMBERS ? random >> (1 + lf_mix(random) % 63) : random;
    }
    entry[words - 1] &= UINT64_MAX >> -bits % 64;
}

// Each part is added to what the ones before have left in the database, and SQL unpacks that.
static void entries_come_back_whole_and_in_order(void **state) {
    (void)state;
    static uint64_t all[ENTRIES * MOST_WORDS];
    static const uint32_t widths[] = {1, 16, 64, 65, 3001};
    lf_error err;
    lf_store *store = lf_store_open("sample.db", LF_STORE_WRITE, NULL, &err);
    assert_ok(store && lf_store_begin(store, &err), err);
    for (const uint32_t *bits = widths; bits < widths + LF_COUNT_OF(widths); bits++) {
        size_t words = LF_SAMPLE_NUMBERS + lf_words(*bits), bytes = words * sizeof *all;
        for (size_t i = 0; i < ENTRIES; i++)
            draw_entry(*bits, i, all + i * words);
        for (size_t part = 0; part <= PARTS; part++) {
            size_t count = part < PARTS ? ENTRIES / PARTS : 0;
            uint64_t *records = all + part % PARTS * count * words;
            qsort(records, count, bytes, compare_entries);
            lf_stored_sample sample = {store, *bits, .result_bits = *bits};
            assert_ok(lf_stored_sample_add(&sample, records, count, &err) &&
                          lf_stored_sample_write(&sample, &err),
                      err);
            if (part == PARTS) {
                qsort(all, ENTRIES, bytes, compare_entries);
                assert_int_equal(sample.count, ENTRIES);
                assert_memory_equal(sample.entries, all, ENTRIES * bytes);
            }
            free(sample.entries);
        }
    }
    lf_store_close(store);
}

static void rows_of_schema_1_join_the_blocks_once(void **state) {
    (void)state;
    lf_error err;
    lf_store *store = lf_store_open("rows.db", LF_STORE_WRITE, NULL, &err);
    lf_stored_sample sample = {store, 1, .result_bits = 16};
    int64_t right = 0;
    assert_ok(
        store && lf_store_begin(store, &err) &&
            lf_store_script(
                store,
                "INSERT INTO sample_rows VALUES (1, 30, 2, 6, x'0102'), (2, 5, 0, 6, x'0000')",
                &err) &&
            lf_stored_sample_add(&sample, (const uint64_t[]){20, 7, 10, 0xabcd}, 1, &err) &&
            lf_stored_sample_write(&sample, &err) &&
            lf_store_integer(
                store,
                "SELECT group_concat(printf('%d %d %d %s', priority, operand, strike, hex(result)))"
                " = '20 7 10 ABCD,30 2 6 0102,5 0 6 0000' FROM (SELECT * FROM sample_entries ORDER "
                "BY 1, 2)",
                NULL, &right, &err),
        err);
    assert_true(right);
    free(sample.entries);
    lf_store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(entries_come_back_whole_and_in_order),
                                       cmocka_unit_test(rows_of_schema_1_join_the_blocks_once)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
