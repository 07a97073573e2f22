#include "tests/abft/suite.h"

#include <sys/mman.h>
#include <unistd.h>

// The path of a file in memory, good until the process ends.
static const char *file_with(const char *text) {
    static char path[32];
    int file = memfd_create("profile", 0);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

static void expect_profile(const abft_profile *got, abft_profile wanted) {
    assert_true(got->format == wanted.format && got->threshold == wanted.threshold &&
                got->value == wanted.value && got->tolerance == wanted.tolerance &&
                got->partition == wanted.partition && got->summation == wanted.summation);
}

static void a_written_profile_reads_back_exactly(void **state) {
    (void)state;
    for (unsigned i = 0; i < 27; i++) {
        abft_profile profile = {
            i % 3,
            i / 3 % 3,
            lf_random_unit(&stream) * 1e-13,
            i * 0x1p-1074,
            i,
            .summation = (size_t[]){ABFT_SUMMATION_AUTO, ABFT_SUMMATION_SEQUENTIAL, 384}[i / 9]};
        char text[400] = "";
        FILE *memory = fmemopen(text, sizeof text, "w");
        assert_true(memory && abft_profile_write(memory, &profile) && fclose(memory) == 0);
        assert_int_equal(abft_load_profile(handle, file_with(text)), ABFT_CLEAN);
        expect_profile(&handle->profiles[i % 3 % 2], profile);
    }
}

static void a_profile_is_read_as_people_save_it(void **state) {
    (void)state;
    const char *text = "\xEF\xBB\xBF# tuned\r\n\r\nabft-profile 1\r\n Format:\tBINARY32 \r"
                       "threshold = constant # why\nconstant 0x1p-20";
    assert_int_equal(abft_load_profile(handle, file_with(text)), ABFT_CLEAN);
    expect_profile(&handle->profiles[ABFT_BINARY32],
                   (abft_profile){ABFT_BINARY32, ABFT_THRESHOLD_CONSTANT, 0x1p-20, 0,
                                  ABFT_DEFAULT_PARTITION, .summation = 0});
    expect_profile(&handle->profiles[ABFT_BINARY64], abft_profile_default());
}

static void a_profile_holds_for_its_own_products_alone(void **state) {
    (void)state;
    const char *const texts[] = {"abft-profile 1\nformat e4m3\nresult BFloat16\nfactor 0.5\n",
                                 "abft-profile 1\nresult binary32\nformat binary16\nfactor 2\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_int_equal(abft_load_profile(handle, file_with(texts[i])), ABFT_CLEAN);
    }
    expect_profile(&handle->profiles[ABFT_BINARY64], abft_profile_default());
    expect_profile(&handle->profiles[ABFT_BINARY32], abft_profile_default());
    assert_int_equal(abft_load_profile(handle, file_with("abft-profile 1\nfactor 3\n")),
                     ABFT_CLEAN);
    for (unsigned i = 0; i < 2 * ABFT_CUDA_FORMATS * ABFT_CUDA_FORMATS * ABFT_CUDA_FORMATS; i++) {
        abft_cuda_format a = i / 2 % ABFT_CUDA_FORMATS,
                         b = i / 2 / ABFT_CUDA_FORMATS % ABFT_CUDA_FORMATS;
        abft_cuda_format d = i / 2 / ABFT_CUDA_FORMATS / ABFT_CUDA_FORMATS;
        const abft_cuda_product product = {
            .a.format = a, .b.format = b, .d.format = d, .promotes = i % 2 != 0};
        bool first = a == ABFT_CUDA_E4M3 && b == a && d == ABFT_CUDA_BFLOAT16 && !product.promotes;
        bool second = a == ABFT_CUDA_BINARY16 && b == a && d == ABFT_CUDA_BINARY32;
        assert_true(abft_guard_factor(&handle->guard_factors, &product) == (first    ? 0.5
                                                                            : second ? 2
                                                                                     : 1));
    }
}

static void a_bad_profile_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"threshold adaptive\n", ":1: not a profile"},
        {"\nabft-profile 2\n", ":2: profile version 2"},
        {"abft-profile 1\r\ntolerance 1\r\ntreshold x\r\n", ":3: unknown key 'treshold'"},
        {"abft-profile 1\ntolerance 0,5\n", ":2: 'tolerance' must be"},
        {"abft-profile 1\nfactor nan\n", ":2: 'factor' must be"},
        {"abft-profile 1\npartition -1\n", ":2: 'partition' must be"},
        {"abft-profile 1\npartition\n", ":2: 'partition' takes one value"},
        {"abft-profile 1\nfactor 1\nfactor 2\n", ":3: 'factor' is given twice"},
        {"abft-profile 1\nthreshold constant\n", "go together"},
        {"abft-profile 1\nformat tf32\n", ":2: 'format' must be"},
        {"abft-profile 1\nformat bfloat16\n", "'result' goes together"},
        {"abft-profile 1\nformat binary32\nresult binary32\n", "'result' goes together"},
        {"abft-profile 1\nformat e4m3\nresult e4m3\n", ":3: 'result' must be"},
        {"abft-profile 1\nformat e4m3\nresult bfloat16\ntolerance 1\n", "takes no 'tolerance'"},
        {"abft-profile 1\nformat e4m3\nresult bfloat16\nthreshold rigorous\n",
         "only 'threshold adaptive'"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(abft_load_profile(handle, file_with(cases[i][0])), ABFT_INVALID);
        assert_non_null(strstr(abft_message(handle), cases[i][1]));
        expect_profile(&handle->profiles[ABFT_BINARY64], abft_profile_default());
    }
    assert_int_equal(abft_load_profile(handle, "/"), ABFT_INVALID);
    assert_int_equal(abft_load_profile(handle, "/dev/zero"), ABFT_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {FRESH(a_written_profile_reads_back_exactly),
                                       FRESH(a_profile_is_read_as_people_save_it),
                                       FRESH(a_profile_holds_for_its_own_products_alone),
                                       FRESH(a_bad_profile_is_refused_with_its_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
