#include "characterize/campaign/bit_counter.h"
#include "characterize/campaign/sampler.h"
#include "tests/characterize/harness.h"

// Long enough to fill the planes many times, also with every bit set and the greatest weight.
static void counts_equal_plain_sums(void **state) {
    (void)state;
    static lf_bit_counter counter;
    for (uint64_t kind = 0; kind < 4; kind++) {
        uint64_t wanted[64] = {0}, got[64] = {0}, words[64];
        uint8_t weights[64];
        for (uint64_t call = 0; call < 3000; call++) {
            for (uint64_t i = 0; i < 64; i++) {
                uint64_t random = lf_hash_word(kind, 64 * call + i);
                words[i] = kind & 1 ? UINT64_MAX : lf_mix(random);
                weights[i] = (uint8_t)(kind & 2 ? 255 : random % (1 + call % 65));
                for (int bit = 0; bit < 64; bit++)
                    wanted[bit] += (words[i] >> bit & 1) * weights[i];
            }
            lf_bit_counter_add(&counter, words, weights);
        }
        lf_bit_counter_drain(&counter, 64, got);
        assert_memory_equal(got, wanted, sizeof got);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_equal_plain_sums)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
