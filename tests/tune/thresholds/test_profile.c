// libabft, given the profile that a tuning wrote, must decide as the tuning predicted: on every
// clean run, and for every bit of every operation of C.
#include "abft/tune/tune.h"
#include "base/base.h"
#include "tests/support/unit.h"
#include "tests/tune/support/rerun.h"

#include <lineflip/abft.h>

enum { ROWS = 4, INNER = 6, COLUMNS = 5, CALIBRATION_RUNS = 20, CLEAN_RUNS = 400 };

// The back end gives a prepared result first, and computes faithfully after that.
typedef struct {
    const rerun *first;
    bool fused;
    lf_format format;
} backend;

static double element(const void *matrix, lf_format format, int index) {
    return format.bits == 64 ? ((const double *)matrix)[index] : ((const float *)matrix)[index];
}

static void put(void *matrix, lf_format format, int index, double value) {
    if (format.bits == 64)
        ((double *)matrix)[index] = value;
    else
        ((float *)matrix)[index] = (float)value;
}

// How far apart a matrix's rows and columns are.
typedef struct {
    int row, column;
} steps;

static steps steps_of(int layout, int trans, int leading) {
    return (layout == ABFT_ROW_MAJOR) == (trans == ABFT_NO_TRANS) ? (steps){leading, 1}
                                                                  : (steps){1, leading};
}

static void multiply(backend *self, int m, int n, int k, const void *a, steps in_a, const void *b,
                     steps in_b, void *c, steps in_c) {
    lf_format format = self->format;
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int l = 0; l < k; l++) {
                double x = element(a, format, i * in_a.row + l * in_a.column);
                double y = element(b, format, l * in_b.row + j * in_b.column);
                sum = self->fused ? lf_flop_result(format, (lf_flop){LF_FMA, x, y, .c = sum})
                                  : lf_round_to(format, sum + lf_round_to(format, x * y));
            }
            put(c, format, i * in_c.row + j * in_c.column,
                self->first ? self->first->c[i][j] : sum);
        }
    }
    self->first = NULL;
}

#define GEMM(name, real)                                                                           \
    static void name(void *context, int layout, int trans_a, int trans_b, int m, int n, int k,     \
                     real alpha, const real a[], int lda, const real b[], int ldb, real beta,      \
                     real c[], int ldc) {                                                          \
        assert_true(alpha == 1 && beta == 0);                                                      \
        multiply(context, m, n, k, a, steps_of(layout, trans_a, lda), b,                           \
                 steps_of(layout, trans_b, ldb), c, steps_of(layout, ABFT_NO_TRANS, ldc));         \
    }

GEMM(double_gemm, double)
GEMM(float_gemm, float)

static bool library_fires(abft_handle *handle, const rerun *run) {
    backend given = {run, run->fused, run->format};
    abft_set_backend(handle, double_gemm, float_gemm, &given);
    void *a = calloc((size_t)ROWS * INNER, 8), *b = calloc((size_t)INNER * COLUMNS, 8);
    void *c = calloc((size_t)ROWS * COLUMNS, 8);
    if (!a || !b || !c)
        abort();
    for (int i = 0; i < ROWS * INNER; i++)
        put(a, run->format, i, run->a[i / INNER][i % INNER]);
    for (int i = 0; i < INNER * COLUMNS; i++)
        put(b, run->format, i, run->b[i / COLUMNS][i % COLUMNS]);
    if (run->format.bits == 64)
        abft_dgemm(handle, ABFT_ROW_MAJOR, ABFT_NO_TRANS, ABFT_NO_TRANS, ROWS, COLUMNS, INNER, 1, a,
                   INNER, b, COLUMNS, 0, c, COLUMNS);
    else
        abft_sgemm(handle, ABFT_ROW_MAJOR, ABFT_NO_TRANS, ABFT_NO_TRANS, ROWS, COLUMNS, INNER, 1, a,
                   INNER, b, COLUMNS, 0, c, COLUMNS);
    free(a);
    free(b);
    free(c);
    assert_null(given.first);
    return abft_last_report(handle)->alarms + abft_last_report(handle)->suspected > 0;
}

static abft_handle *load_recommendation(const lf_tuning *tuning) {
    lf_error err;
    const lf_tried_profile unchanged = {
        .tuning = tuning, .grid_index = tuning->choices[tuning->recommended].grid_index};
    char *directory = lf_make_temporary_directory(&err);
    assert_ok(directory, err);
    char *path = lf_sprintf(&err, "%s/profile", directory);
    assert_ok(path && lf_write_profile(path, &unchanged, &err), err);
    abft_handle *handle = abft_create();
    assert_int_equal(abft_load_profile(handle, path), ABFT_CLEAN);
    assert_ok(lf_remove_tree(directory, &err), err);
    free(path);
    free(directory);
    return handle;
}

static void load_run(const lf_tuning *tuning, uint64_t index, lf_product *product, rerun *run) {
    lf_error err;
    assert_ok(lf_workload_fill(&tuning->workload, index, product, &err), err);
    rerun_product(run, product, NULL, NULL);
}

static lf_threshold_counts strike_every_bit(abft_handle *handle, const lf_tuning *tuning,
                                            lf_product *product) {
    rerun clean, run;
    load_run(tuning, 0, product, &clean);
    lf_threshold_counts point = {0};
    for (lf_arithmetic kind = 0; kind < LF_ARITHMETIC_COUNT; kind++) {
        for (uint64_t i = 0; i < lf_product_flops(product, LF_C_ONLY, kind); i++) {
            for (unsigned bit = 0; bit < product->format.bits; bit++) {
                rerun_with_error(&run, product, lf_product_place(product, LF_C_ONLY, kind, i),
                                 UINT64_C(1) << bit);
                double error = rerun_error(&run, &clean);
                bool fires = library_fires(handle, &run), harms = error > tuning->tolerance;
                point.detected += fires;
                point.needless += fires && !harms;
                point.tolerated += !fires && !harms && error >= 0;
                point.missed += !fires && harms;
                point.worst_missed = fmax(point.worst_missed, !fires && harms ? error : 0);
            }
        }
    }
    return point;
}

static void check_prediction(lf_format format, lf_scheme kind, bool fused, size_t partition) {
    lf_error err;
    lf_tune_options options = {.injector = &(lf_injector){.origin = LF_FROM_BIT_FLIPS},
                               .calibration_runs = CALIBRATION_RUNS,
                               .clean_runs = CLEAN_RUNS,
                               .trials = LF_ALL_TRIALS,
                               .products = 1,
                               .threshold = NAN,
                               .tolerance = ldexp(1, -(int)lf_fraction_bits(format) - 2),
                               .threads = 1,
                               .fused = fused,
                               .partition = partition,
                               .false_alarm_rate = 0.3,
                               .preferred = kind};
    lf_tuning tuning = {.options = &options,
                        .workload = {.shape = {ROWS, INNER, COLUMNS},
                                     .format = format,
                                     .seed = 1,
                                     .distribution = LF_MATRICES_SIGNED}};
    lf_work *work = lf_work_open(&(lf_work_options){0}, &(lf_identity){.kind = "tune"}, &err);
    assert_ok(work && lf_tune_workload(&tuning, work, &err), err);
    lf_work_close(work);
    assert_int_equal(tuning.recommended, kind);
    assert_true(tuning.choices[kind].supported);

    abft_handle *handle = load_recommendation(&tuning);
    lf_product product = test_product(tuning.workload.shape, format, fused, 0);
    uint64_t false_alarms = 0;
    for (uint64_t index = 0; index < CLEAN_RUNS; index++) {
        rerun run;
        load_run(&tuning, CALIBRATION_RUNS + index, &product, &run);
        false_alarms += library_fires(handle, &run);
    }
    assert_int_equal(false_alarms, lf_tuning_false_alarms(&tuning, kind));
    assert_true(kind == LF_RIGOROUS ? false_alarms == 0 : false_alarms > 0);
    assert_true((double)false_alarms < options.false_alarm_rate * CLEAN_RUNS);

    lf_threshold_counts seen = strike_every_bit(handle, &tuning, &product);
    lf_threshold_counts predicted = lf_tuning_counts(&tuning, kind);
    assert_true(seen.detected > 0 && seen.tolerated > 0 && seen.missed > 0);
    assert_memory_equal(&seen, &predicted, sizeof seen);
    abft_destroy(handle);
    lf_product_free(&product);
    lf_tuning_free(&tuning);
}

static uint64_t repaired_bit_flips(const lf_guard_checks *checks) {
    const lf_product *product = checks->product;
    uint64_t repaired = 0;
    for (uint64_t i = 0; i < lf_product_flops(product, LF_C_ONLY, LF_DOT); i++) {
        lf_strike strike = {.place = lf_product_place(product, LF_C_ONLY, LF_DOT, i)};
        lf_strike_locate(&strike, product);
        size_t element = strike.place.chain, columns = product->shape.columns;
        lf_chain chain = lf_product_chain(product, LF_MULTIPLY, element);
        uint64_t bits = lf_pack(LF_BINARY32, lf_flop_result(LF_BINARY32, strike.flop));
        for (unsigned bit = 0; bit < LF_BINARY32.bits; bit++) {
            double wrong = lf_chain_finish_with(&chain, &strike.cursor,
                                                lf_unpack(LF_BINARY32, bits ^ UINT64_C(1) << bit));
            repaired +=
                lf_guard_share_with(checks, element / columns, element % columns, wrong) > 1;
        }
    }
    return repaired;
}

// The guard's kernels need a GPU. They take the factor from the handle in this way, and have the
// same bounds.
static void test_guard(void **state) {
    (void)state;
    lf_error err;
    lf_tune_options options = {.injector = &(lf_injector){.origin = LF_FROM_BIT_FLIPS},
                               .calibration_runs = 1,
                               .clean_runs = CLEAN_RUNS,
                               .trials = LF_ALL_TRIALS,
                               .products = 1,
                               .threshold = NAN,
                               .tolerance = NAN,
                               .threads = 1,
                               .false_alarm_rate = 0.01,
                               .preferred = LF_ADAPTIVE};
    lf_tuning tuning = {.options = &options,
                        .workload = {{64, 32, 12},
                                     LF_BFLOAT16,
                                     {{16, LF_BFLOAT16, LF_BINARY32}, .result = LF_BINARY16},
                                     .seed = 1,
                                     .distribution = LF_MATRICES_SIGNED}};
    lf_work *work = lf_work_open(&(lf_work_options){0}, &(lf_identity){.kind = "tune"}, &err);
    assert_ok(work && lf_tune_workload(&tuning, work, &err), err);
    lf_work_close(work);
    lf_product product;
    lf_guard_checks checks = {0};
    assert_ok(lf_workload_new_product(&tuning.workload, &product, &err) &&
                  lf_workload_fill(&tuning.workload, 0, &product, &err),
              err);
    lf_product_compute(&product);
    assert_ok(lf_guard_checks_make(&checks, &product, &err), err);
    uint64_t without = repaired_bit_flips(&checks);

    abft_handle *handle = load_recommendation(&tuning);
    const abft_cuda_product on_gpu = {.a.format = ABFT_CUDA_BFLOAT16,
                                      .b.format = ABFT_CUDA_BFLOAT16,
                                      .d.format = ABFT_CUDA_BINARY16};
    checks.model.factor = abft_guard_factor(&handle->guard_factors, &on_gpu);
    assert_true(checks.model.factor == lf_tuning_value(&tuning, LF_ADAPTIVE));
    assert_int_equal(repaired_bit_flips(&checks), lf_tuning_counts(&tuning, LF_ADAPTIVE).detected);
    assert_true(repaired_bit_flips(&checks) > without);
    abft_destroy(handle);
    lf_guard_checks_free(&checks);
    lf_product_free(&product);
    lf_tuning_free(&tuning);
}

static void test_adaptive(void **state) {
    (void)state;
    check_prediction(LF_BINARY64, LF_ADAPTIVE, false, 0);
    check_prediction(LF_BINARY32, LF_ADAPTIVE, true, 3);
}

static void test_constant(void **state) {
    (void)state;
    check_prediction(LF_BINARY64, LF_CONSTANT, true, 2);
    check_prediction(LF_BINARY32, LF_CONSTANT, false, 0);
}

static void test_rigorous(void **state) {
    (void)state;
    check_prediction(LF_BINARY32, LF_RIGOROUS, false, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_adaptive), cmocka_unit_test(test_constant),
        cmocka_unit_test(test_rigorous), cmocka_unit_test(test_guard)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
