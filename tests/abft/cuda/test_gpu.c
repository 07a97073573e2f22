// libabft_cuda against plain cuBLAS and against the CPU's checks, with errors in device memory.
#include "abft/lib/cblas.h"
#include "tests/abft/on_device.h"
#include "tests/abft/suite.h"

static abft_cuda *gpu, *plain;
static cudaStream_t queue;

static int reset(void **state) {
    int failed = renew(state);
    gpu->handle = plain->handle = handle;
    gpu->memory_limit = SIZE_MAX;
    gpu->wanted_blocks = plain->wanted_blocks;
    abft_cuda_set_backend(gpu, NULL, NULL, NULL);
    return failed;
}

static void cublas_gemm(const abft_call *call) {
    assert_true(!call->m || !call->n || abft_cuda_multiply(plain, call));
}

// Leaves the result in p, and says whether it is bit for bit what cuBLAS gives.
static bool run(const problem *p, abft_status wanted) {
    abft_call call = on_device(p);
    void *clean = allocate(p->c_size);
    cublas_gemm(&call);
    transfer(clean, call.c, p->c_size);
    transfer(call.c, p->call.c, p->c_size);
    abft_status status = protected_on_device(gpu, queue, &call);
    if (status != wanted) {
        fail_msg("%d x %d x %d: %s %s", call.m, call.n, call.k, abft_status_name(status),
                 abft_message(handle));
    }
    transfer(p->call.c, call.c, p->c_size);
    bool same = memcmp(clean, p->call.c, p->c_size) == 0;
    free(clean);
    free_on_device(&call);
    return same;
}

// The marks of the last call are the CPU's residuals and thresholds, and all of those pass.
static void expect_the_cpu_s_checks(const problem *p, bool compare_marks) {
    const abft_profile *profile = &handle->profiles[p->call.format];
    abft_plan plan = {0};
    abft_checker checker = {0};
    assert_true(abft_cuda_plan(gpu, &p->call, &plan) &&
                abft_checker_open(&checker, &p->product, profile->partition));
    size_t size = (plan.counts[ABFT_ROWS] + plan.counts[ABFT_COLUMNS]) * sizeof(abft_mark);
    abft_mark *marks = allocate(size), *mark = marks;
    transfer(marks, plan.checks.marks, compare_marks ? size : 0);
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        size_t lines = checker.sides[side].c.rows;
        for (size_t i = 0; lines && i < plan.counts[side]; i++, mark++) {
            abft_expectation expected;
            assert_true(abft_expect(&checker, side, i % lines, i / lines, &expected));
            abft_sum observed = abft_observe(&checker, side, i % lines, i / lines);
            abft_verdict verdict = abft_judge(profile, &expected, &observed);
            assert_int_equal(verdict.finding, ABFT_PASS);
            assert_true(!compare_marks ||
                        (fabsl(mark->residual - verdict.residual) <= 1e-3 * verdict.threshold &&
                         fabsl(mark->threshold - verdict.threshold) <=
                             1e-9 * verdict.threshold + expected.underflow));
        }
    }
    abft_checker_close(&checker);
    free(marks);
}

static problem new_problem(abft_call call, int gap, family kind) {
    problem p = problem_new(call, gap, kind, &stream);
    assert_true(!call.m || !call.n || abft_set_aside(&handle->saved[0], &p.product.addends[0]));
    return p;
}

static void clean_products_are_cublas_s_with_the_cpu_s_thresholds(void **state) {
    (void)state;
    for (int trial = 0; trial < 90; trial++) {
        problem p = new_problem(random_call(&stream, 0, trial % 3 ? 20 : 600), trial / 3 % 3,
                                (family)(trial % 4));
        abft_set_partition(handle,
                           trial % 3 ? (size_t)trial % 5 : (size_t[]){0, 100, 200, 256}[trial % 4]);
        gpu->wanted_blocks = trial % 2 ? 1 : 1000;
        gpu->spins = trial % 7;
        gpu->early = plain->early && trial % 11;
        assert_true(run(&p, ABFT_CLEAN));
        if (p.call.m && p.call.n) {
            expect_the_cpu_s_checks(&p, true);
        }
        problem_free(&p);
    }
}

// Lines that take many blocks or many chunks of weights, and an odd number of partitions.
static void long_lines_have_the_cpu_s_thresholds(void **state) {
    (void)state;
    static const int shapes[][4] = {
        {3, 5, 70000, 0}, {5000, 9, 3, 0}, {9, 9000, 40, 4096}, {700, 600, 1100, 256}};
    for (int trial = 0; trial < 8; trial++) {
        const int *shape = shapes[trial / 2];
        abft_call call = plain_call(shape[0], shape[1], shape[2]);
        call.trans_a = call.trans_b = trial % 2 ? ABFT_TRANS : ABFT_NO_TRANS;
        call.beta = trial % 2;
        problem p = new_problem(call, trial % 3, SIGNED);
        abft_set_partition(handle, (size_t)shape[3]);
        gpu->wanted_blocks = trial % 2 ? 1 : plain->wanted_blocks;
        assert_true(run(&p, ABFT_CLEAN));
        expect_the_cpu_s_checks(&p, true);
        problem_free(&p);
    }
}

typedef struct {
    size_t count;
    double error;
    bool permanent;
} upsets;

// The matrix may be in either memory.
static void add_error(const abft_view *c, size_t row, size_t column, double error) {
    double value = 0;
    abft_view element = abft_dense(&value, 1, 1, c->format);
    transfer(&value, abft_address(c, row, column), abft_element_size(c->format));
    abft_put(&element, 0, 0, abft_get(&element, 0, 0) + error);
    transfer(abft_address(c, row, column), &value, abft_element_size(c->format));
}

// Along the first row, then down the diagonal, with alternating signs.
static void strike(injector *self, const abft_product *product) {
    const upsets *wanted = self->context;
    const abft_view *c = &product->c;
    for (size_t i = 0; i < wanted->count && (wanted->permanent || !self->calls); i++) {
        add_error(c, i < 2 ? 0 : i % c->rows, i % c->columns,
                  i % 2 ? -wanted->error : wanted->error);
    }
}

static bool run_with(const problem *p, upsets wanted, abft_status status) {
    injector faults = {cublas_gemm, strike, &wanted, 0};
    gpu->backend = injecting_backend(&faults);
    return run(p, status);
}

static void errors_in_device_memory_are_repaired_line_by_line(void **state) {
    (void)state;
    for (int trial = 0; trial < 36; trial++) {
        abft_call call = random_call(&stream, 8, 150);
        call.alpha = call.alpha != 0 ? call.alpha : 1;
        problem p = new_problem(call, trial % 2, SIGNED);
        upsets wanted = {1 + (size_t)trial % 6, (double[]){1e3, 1e30, INFINITY, NAN}[trial % 4],
                         false};
        abft_set_partition(handle, trial % 5 ? 0 : 4);
        run_with(&p, wanted, ABFT_CORRECTED);
        assert_true(handle->report.repaired == wanted.count && handle->report.reruns == 0);
        expect_the_cpu_s_checks(&p, false);
        problem_free(&p);
    }
}

static void small_errors_and_many_errors_are_removed_by_a_rerun(void **state) {
    (void)state;
    abft_call call = plain_call(100, 100, 400);
    call.beta = 0.5;
    problem p = new_problem(call, 1, SIGNED);
    assert_true(run_with(&p, (upsets){100, 1, false}, ABFT_CORRECTED));
    assert_true(run_with(&p, (upsets){1, 1.5e-12, false}, ABFT_CORRECTED));
    assert_int_equal(handle->report.reruns, 1);
    problem_free(&p);
}

static void a_permanent_fault_fails(void **state) {
    (void)state;
    problem p = new_problem(plain_call(100, 100, 100), 0, SIGNED);
    run_with(&p, (upsets){1, 1, true}, ABFT_FAILED);
    run_with(&p, (upsets){1, 4e-12, true}, ABFT_FAILED);
    run_with(&p, (upsets){100, 1, true}, ABFT_FAILED);
    problem_free(&p);
}

typedef struct {
    bool in_a, before_it_is_read;
    double error;
} input_upset;

static void change_an_input(injector *self, const abft_product *product) {
    const input_upset *upset = self->context;
    if (!self->calls) {
        add_error(upset->in_a ? &product->a : &product->b, 2, 3, upset->error);
        if (upset->before_it_is_read) {
            abft_call call = plain_call(100, 100, 100);
            call.a = product->a.data;
            call.b = product->b.data;
            call.c = product->c.data;
            call.lda = call.ldb = call.ldc = 100;
            cublas_gemm(&call);
        }
        add_error(&product->c, 9, 9, 77);
    }
}

static void an_input_that_changes_is_never_corrected(void **state) {
    (void)state;
    for (int trial = 0; trial < 12; trial++) {
        problem p = new_problem(plain_call(100, 100, 100), 0, SIGNED);
        input_upset upset = {trial % 2, trial >= 6, (double[]){1, 1e-11, 1e-60}[trial / 2 % 3]};
        // The last is lost in any sum with the other rows of A, or columns of B.
        if (upset.error < 1e-11) {
            fill(abft_block(p.product.a, 2, 0, 1, 100), SIGNED, upset.error, &stream);
            fill(abft_block(p.product.b, 0, 3, 100, 1), SIGNED, upset.error, &stream);
        }
        injector faults = {cublas_gemm, change_an_input, &upset, 0};
        gpu->backend = injecting_backend(&faults);
        run(&p, ABFT_FAILED);
        problem_free(&p);
    }
}

typedef struct {
    double error;
    abft_product whole; // the first call's
} diagonal;

static size_t elements_between(const abft_view *first, const abft_view *last) {
    return (size_t)((char *)last->data - (char *)first->data) / abft_element_size(first->format);
}

// The same elements of C in whatever piece they are computed. They are off the main diagonal, so
// that a row taken for a column finds nothing.
static void spoil_a_diagonal(injector *self, const abft_product *piece) {
    diagonal *fault = self->context;
    if (!self->calls) {
        fault->whole = *piece;
    }
    size_t top = elements_between(&fault->whole.a, &piece->a) / piece->a.row_step;
    size_t left = elements_between(&fault->whole.b, &piece->b) / piece->b.column_step;
    for (size_t j = 0; j < piece->c.columns; j++) {
        size_t row = left + j + 7;
        if (row >= top && row < top + piece->c.rows) {
            add_error(&piece->c, row - top, j, fault->error);
        }
    }
}

// Too many lines fire to look at every crossing, and each stays within its own rigorous bound.
// A constant threshold takes the marks to the host first.
static void a_permanent_fault_in_many_elements_fails_as_on_the_cpu(void **state) {
    (void)state;
    for (int trial = 0; trial < 24; trial++) {
        abft_call call = random_call(&stream, 100, 110);
        call.alpha = -2;
        call.beta = trial % 2;
        problem p = new_problem(call, 1, SIGNED);
        diagonal fault = {.error = call.format == ABFT_BINARY32 ? 5e-3 : 1e-11};
        injector faults = {cublas_gemm, spoil_a_diagonal, &fault, 0};
        abft_set_partition(handle, trial % 4 < 2 ? 0 : 64);
        abft_set_threshold(handle, trial % 3 ? ABFT_THRESHOLD_ADAPTIVE : ABFT_THRESHOLD_CONSTANT,
                           trial % 3 ? 1 : fault.error / 2);
        gpu->backend = injecting_backend(&faults);
        void *old_c = duplicate(p.call.c, p.c_size);
        run(&p, ABFT_FAILED);
        abft_report on_gpu = handle->report;
        assert_int_equal(on_gpu.alarms, 1);

        memcpy(p.call.c, old_c, p.c_size);
        faults = (injector){abft_cblas_gemm, spoil_a_diagonal, &fault, 0};
        inject(handle, &faults);
        assert_int_equal(protected_gemm(handle, &p.call), ABFT_FAILED);
        assert_int_equal(on_gpu.alarms + on_gpu.suspected,
                         handle->report.alarms + handle->report.suspected);
        free(old_c);
        problem_free(&p);
    }
}

// Under so low a threshold most lines fire, and the loudest is audited, whatever its shape and
// layout.
static void rounding_passes_the_audit(void **state) {
    (void)state;
    size_t audited = 0;
    for (int trial = 0; trial < 60; trial++) {
        problem p = new_problem(random_call(&stream, 1, trial % 2 ? 3 : 70), trial % 3, NORMAL);
        abft_set_partition(handle, (size_t)trial % 5 * 8);
        abft_set_threshold(handle, ABFT_THRESHOLD_ADAPTIVE, 1e-6);
        assert_true(run(&p, ABFT_CLEAN));
        audited += handle->report.suspected > 0;
        problem_free(&p);
    }
    assert_true(audited > 30);
}

static void a_result_that_overlaps_a_factor_is_refused(void **state) {
    (void)state;
    double m[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *device = upload(m, sizeof m);
    abft_call call = plain_call(2, 2, 2);
    call.lda = call.ldb = call.ldc = 4;
    call.c = device + 2;
    for (int overlapping = 0; overlapping < 2; overlapping++) {
        call.a = device + overlapping;
        call.b = device + !overlapping;
        assert_int_equal(protected_on_device(gpu, queue, &call), ABFT_INVALID);
        assert_string_equal(abft_message(handle), "C overlaps A or B");
    }
    call.a = call.b = device;
    assert_int_equal(protected_on_device(gpu, queue, &call), ABFT_CLEAN);
    transfer(m, device, sizeof m);
    assert_memory_equal(m, ((double[]){1, 2, 11, 14, 5, 6, 35, 46}), sizeof m);
    must(cudaFree(device));
}

static void hard_data_gets_the_cpu_s_status(void **state) {
    (void)state;
    problem p = new_problem(plain_call(70, 50, 900), 1, CONSTANT);
    assert_true(run(&p, ABFT_CLEAN));
    // The first is settled on the device, the second on the host.
    for (int i = 0; i < 2; i++) {
        abft_set_threshold(handle, i ? ABFT_THRESHOLD_CONSTANT : ABFT_THRESHOLD_ADAPTIVE, 1e-20);
        assert_true(run(&p, ABFT_CLEAN));
        assert_int_equal(handle->report.suspected, 70 + 50);
    }
    abft_set_threshold(handle, ABFT_THRESHOLD_ADAPTIVE, 1);
    for (int i = 0; i < 2; i++) {
        fill(p.product.a, SIGNED, i ? 1e150 : 1e-150, &stream);
        fill(p.product.b, SIGNED, i ? 1e150 : 1e-150, &stream);
        assert_true(run(&p, ABFT_CLEAN) && handle->report.suspected == 0);
    }
    run_with(&p, (upsets){1, 1e295, false}, ABFT_CORRECTED);
    expect_the_cpu_s_checks(&p, false);
    abft_cuda_set_backend(gpu, NULL, NULL, NULL);
    abft_put(&p.product.a, 3, 3, NAN);
    assert_true(run(&p, ABFT_UNCHECKED) && handle->report.unchecked == 51);
    problem_free(&p);
}

static void a_product_whose_workspace_does_not_fit_runs_in_pieces(void **state) {
    (void)state;
    abft_call call = plain_call(301, 290, 20);
    call.beta = -1;
    problem p = new_problem(call, 1, SIGNED);
    gpu->memory_limit = p.c_size / 3;
    run(&p, ABFT_CLEAN);
    assert_true(handle->report.checks >= 2 * (301 + 290));
    gpu->memory_limit = SIZE_MAX;
    expect_the_cpu_s_checks(&p, false);
    gpu->memory_limit = 0;
    run(&p, ABFT_NO_MEMORY);
    problem_free(&p);
}

#define ON_GPU(test) cmocka_unit_test_setup(test, reset)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_GPU(clean_products_are_cublas_s_with_the_cpu_s_thresholds),
        ON_GPU(long_lines_have_the_cpu_s_thresholds),
        ON_GPU(errors_in_device_memory_are_repaired_line_by_line),
        ON_GPU(small_errors_and_many_errors_are_removed_by_a_rerun),
        ON_GPU(a_permanent_fault_fails),
        ON_GPU(an_input_that_changes_is_never_corrected),
        ON_GPU(a_permanent_fault_in_many_elements_fails_as_on_the_cpu),
        ON_GPU(rounding_passes_the_audit),
        ON_GPU(a_result_that_overlaps_a_factor_is_refused),
        ON_GPU(hard_data_gets_the_cpu_s_status),
        ON_GPU(a_product_whose_workspace_does_not_fit_runs_in_pieces)};
    // Each would let cuBLAS compute in less than the working precision.
    setenv("NVIDIA_TF32_OVERRIDE", "1", 0);
    setenv("CUBLAS_EMULATE_SINGLE_PRECISION", "1", 0);
    if (renew(NULL) || !(gpu = abft_cuda_create(handle)) || !(plain = abft_cuda_create(handle))) {
        printf("SKIP: no GPU: %s\n", abft_message(handle));
        return 77;
    }
    must(cudaStreamCreateWithFlags(&queue, cudaStreamNonBlocking));
    int failed = cublasSetStream(plain->cublas, queue) ||
                 cmocka_run_group_tests_name("as small products", tests, NULL, NULL);
    gpu->cache_size = 0;
    failed |= cmocka_run_group_tests_name("as large products", tests, NULL, NULL);
    abft_cuda_destroy(gpu);
    abft_cuda_destroy(plain);
    return failed;
}
