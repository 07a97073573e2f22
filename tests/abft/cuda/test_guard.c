// The guard around cuBLAS, with errors written into the results. FP8 and bias: test_pytorch.sh.
#include "abft/lib/lib.h"
#include "base/base.h"
#include "tests/support/unit.h"

#include <cublas_v2.h>
#include <lineflip/abft_cuda.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROOM = 1 << 20, A = 0, B, C, D, MATRICES };

static abft_cuda_guard *guard;
static cublasHandle_t cublas;
static cudaStream_t stream;
static char *device[MATRICES], clean[ROOM], found[ROOM];
static uint64_t *wrong_bits; // pinned

#define must(call) assert_int_equal(call, 0)

typedef struct {
    abft_cuda_product product;
    int64_t struck; // the index in D, or -1
} trial;

static lf_format stored(abft_cuda_format format) {
    return format == ABFT_CUDA_BFLOAT16   ? LF_BFLOAT16
           : format == ABFT_CUDA_BINARY16 ? LF_BINARY16
                                          : LF_BINARY32;
}

static cudaDataType type_of(abft_cuda_format format) {
    return format == ABFT_CUDA_BFLOAT16   ? CUDA_R_16BF
           : format == ABFT_CUDA_BINARY16 ? CUDA_R_16F
                                          : CUDA_R_32F;
}

static void open_device(void) {
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    must(cublasCreate(&cublas));
    must(cublasSetStream(cublas, stream));
    must(cudaMallocHost((void **)&wrong_bits, sizeof *wrong_bits));
    for (int i = 0; i < MATRICES; i++) {
        must(cudaMalloc((void **)&device[i], ROOM));
    }
}

static void fill(int matrix, abft_cuda_format format, int64_t count) {
    lf_random random = lf_random_stream(1, (uint64_t)matrix, (uint64_t)count);
    size_t size = stored(format).bits / 8;
    assert_true((size_t)count * size <= ROOM);
    for (size_t i = 0; i < (size_t)count; i++) {
        uint64_t bits = lf_float_bits(stored(format), 4 * lf_random_unit(&random) - 2);
        memcpy(found + i * size, &bits, size);
    }
    must(cudaMemcpyAsync(device[matrix], found, ROOM, cudaMemcpyHostToDevice, stream));
    must(cudaStreamSynchronize(stream));
}

static abft_cuda_matrix filled(int matrix, abft_cuda_format format, int64_t rows, int64_t columns,
                               int64_t batch, int64_t gap) {
    int64_t ld = rows + gap, stride = ld * columns + gap;
    fill(matrix, format, stride * batch);
    return (abft_cuda_matrix){device[matrix], format, ld, stride};
}

// Bits of `variant`: two transpositions, ragged sizes, a batch, and an addend.
static trial prepared(abft_cuda_format input, abft_cuda_format output, int variant) {
    int64_t gap = variant >> 2 & 1, m = 272 + 3 * gap, n = 72 - gap, k = 288 - 5 * gap;
    int64_t batch = variant & 8 ? 3 : 1;
    int trans_a = variant & 1, trans_b = variant >> 1 & 1;
    trial it = {{m, n, k, batch, trans_a, trans_b, .alpha.value = -0.75f,
                 .beta.value = variant & 16 ? 3.0f : 0.0f},
                -1};
    it.product.a = filled(A, input, trans_a ? k : m, trans_a ? m : k, batch, gap);
    it.product.b = filled(B, input, trans_b ? n : k, trans_b ? k : n, batch, gap);
    it.product.c = filled(C, output, m, n, batch, gap);
    it.product.c.data = device[D];
    it.product.d = it.product.c;
    return it;
}

static int multiply(void *context) {
    const trial *it = context;
    const abft_cuda_product *p = &it->product;
    size_t size = stored(p->d.format).bits / 8;
    int status = (int)cublasGemmStridedBatchedEx(
        cublas, (cublasOperation_t)p->trans_a, (cublasOperation_t)p->trans_b, (int)p->m, (int)p->n,
        (int)p->k, &p->alpha.value, p->a.data, type_of(p->a.format), (int)p->a.ld, p->a.stride,
        p->b.data, type_of(p->b.format), (int)p->b.ld, p->b.stride, &p->beta.value, device[D],
        type_of(p->d.format), (int)p->d.ld, p->d.stride, (int)p->batch,
        p->a.format == ABFT_CUDA_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT);
    if (it->struck >= 0) {
        must(cudaMemcpyAsync(device[D] + (size_t)it->struck * size, wrong_bits, size,
                             cudaMemcpyHostToDevice, stream));
    }
    return status;
}

static void queue(trial *it, bool guarded) {
    must(cudaMemcpyAsync(device[D], device[C], ROOM, cudaMemcpyDeviceToDevice, stream));
    must(guarded ? abft_cuda_guard_run(guard, stream, &it->product, multiply, it) : multiply(it));
}

static void download(char *to) {
    must(cudaMemcpyAsync(to, device[D], ROOM, cudaMemcpyDeviceToHost, stream));
    must(cudaStreamSynchronize(stream));
}

static double element(const trial *it, const char *matrix) {
    lf_format format = stored(it->product.d.format);
    uint64_t bits = 0;
    memcpy(&bits, matrix + it->struck * format.bits / 8, format.bits / 8);
    return lf_float_value(format, bits);
}

static void strike_last(trial *it, double error) {
    const abft_cuda_product *p = &it->product;
    it->struck = (p->batch - 1) * p->d.stride + (p->n - 1) * p->d.ld + p->m - 1;
    *wrong_bits = lf_float_bits(stored(p->d.format), element(it, clean) + error);
}

// The elements are about 17 in size. All but the struck one keep their bits.
static void expect_repair(const trial *it) {
    size_t size = stored(it->product.d.format).bits / 8, at = (size_t)it->struck * size;
    download(found);
    assert_true(fabs(element(it, found) - element(it, clean)) <= 0.5);
    memcpy(found + at, clean + at, size);
    assert_true(memcmp(found, clean, ROOM) == 0);
}

static void try_variant(abft_cuda_format input, abft_cuda_format output, int variant) {
    const double errors[] = {16, -30000, INFINITY, NAN};
    abft_cuda_counts before = abft_cuda_guard_counts(guard, input);
    trial it = prepared(input, output, variant);
    queue(&it, false);
    download(clean);
    queue(&it, true);
    download(found);
    assert_true(memcmp(found, clean, ROOM) == 0);
    for (size_t i = 0; i < LF_COUNT_OF(errors); i++) {
        strike_last(&it, errors[i]);
        queue(&it, true);
        expect_repair(&it);
    }
    abft_cuda_counts after = abft_cuda_guard_counts(guard, input);
    assert_int_equal(after.calls - before.calls, 1 + LF_COUNT_OF(errors));
    assert_int_equal(after.corrected - before.corrected, LF_COUNT_OF(errors));
    assert_int_equal(after.suspected + after.unchecked + after.failed,
                     before.suspected + before.unchecked + before.failed);
}

static void clean_results_keep_their_bits_and_errors_are_repaired(void **state) {
    (void)state;
    for (int variant = 0; variant < 32; variant++) {
        try_variant(ABFT_CUDA_BFLOAT16, ABFT_CUDA_BFLOAT16, variant);
        try_variant(ABFT_CUDA_BFLOAT16, ABFT_CUDA_BINARY32, variant);
        try_variant(ABFT_CUDA_BINARY16, ABFT_CUDA_BINARY16, variant);
        try_variant(ABFT_CUDA_TF32, ABFT_CUDA_BINARY32, variant);
        try_variant(ABFT_CUDA_BINARY32, ABFT_CUDA_BINARY32, variant);
    }
}

static void a_graph_can_be_cloned_and_outlived_and_each_replay_counts(void **state) {
    (void)state;
    trial it = prepared(ABFT_CUDA_BFLOAT16, ABFT_CUDA_BFLOAT16, 16);
    queue(&it, false);
    download(clean);
    strike_last(&it, 100);
    // So that the guard's first use of the device falls in the capture.
    abft_cuda_guard_destroy(guard);
    guard = abft_cuda_guard_create(NULL);
    cudaGraph_t graph = NULL, clone = NULL;
    cudaGraphExec_t runnable = NULL;
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queue(&it, true);
    queue(&it, true);
    must(cudaStreamEndCapture(stream, &graph));
    must(cudaGraphClone(&clone, graph));
    must(cudaGraphInstantiateWithFlags(&runnable, clone, 0));
    must(cudaGraphDestroy(graph));
    must(cudaGraphDestroy(clone));
    for (uint64_t replay = 1; replay <= 3; replay++) {
        must(cudaGraphLaunch(runnable, stream));
        expect_repair(&it);
        assert_int_equal(abft_cuda_guard_counts(guard, ABFT_CUDA_BFLOAT16).corrected, 2 * replay);
    }
    must(cudaGraphExecDestroy(runnable));
}

// The counts of a new guard for one product, with this error in it.
static abft_cuda_counts counts_under(const abft_handle *handle, abft_cuda_format output,
                                     double error) {
    abft_cuda_guard_destroy(guard);
    guard = abft_cuda_guard_create(handle);
    trial it = prepared(ABFT_CUDA_BFLOAT16, output, 0);
    queue(&it, false);
    download(clean);
    strike_last(&it, error);
    queue(&it, true);
    download(found);
    return abft_cuda_guard_counts(guard, ABFT_CUDA_BFLOAT16);
}

static void a_profile_scales_the_thresholds_of_its_formats(void **state) {
    (void)state;
    abft_handle *handle = abft_handle_new((abft_blas){0});
    assert_non_null(handle);
    handle->guard_factors.of[ABFT_CUDA_BFLOAT16][ABFT_CUDA_BFLOAT16] = 8;
    abft_cuda_counts with = counts_under(handle, ABFT_CUDA_BFLOAT16, 12);
    abft_cuda_counts without = counts_under(NULL, ABFT_CUDA_BFLOAT16, 12);
    assert_true(with.corrected == 0 && without.corrected == 1);
    assert_in_range(100 * without.closest / with.closest, 799, 801);
    with = counts_under(handle, ABFT_CUDA_BINARY32, 0.1);
    without = counts_under(NULL, ABFT_CUDA_BINARY32, 0.1);
    assert_in_range(100 * without.closest / with.closest, 90, 110);
    abft_destroy(handle);
}

static int do_nothing(void *status) {
    return *(int *)status;
}

static void what_cannot_be_checked_is_left_alone_and_counted(void **state) {
    (void)state;
    const abft_cuda_product good = prepared(ABFT_CUDA_BINARY16, ABFT_CUDA_BINARY16, 8).product;
    abft_cuda_product bad[] = {good, good, good, good, good, good};
    bad[0].a.data = device[D];
    bad[1].b.ld = 1;
    bad[2].d.stride = 0;
    bad[3].d.format = ABFT_CUDA_E4M3;
    bad[4].k = 0;
    bad[5].b.data = NULL;
    uint64_t before = abft_cuda_guard_counts(guard, ABFT_CUDA_BINARY16).passed_on;
    download(clean);
    for (size_t i = 0; i < LF_COUNT_OF(bad); i++) {
        must(abft_cuda_guard_run(guard, stream, &bad[i], do_nothing, &(int){0}));
    }
    assert_int_equal(abft_cuda_guard_run(guard, stream, &good, do_nothing, &(int){7}), 7);
    download(found);
    assert_true(memcmp(found, clean, ROOM) == 0);
    assert_int_equal(abft_cuda_guard_counts(guard, ABFT_CUDA_BINARY16).passed_on,
                     before + LF_COUNT_OF(bad));
}

// B changes all the while, as it would in failing memory. It is too long for a cache to hide that.
static void recomputations_that_differ_fail_the_call_and_replace_nothing(void **state) {
    (void)state;
    const abft_cuda_format format = ABFT_CUDA_BINARY32;
    const int64_t k = ROOM / sizeof(float);
    const abft_cuda_product product = {1,
                                       1,
                                       k,
                                       1,
                                       .a = filled(A, format, 1, k, 1, 0),
                                       .b = filled(B, format, k, 1, 1, 0),
                                       .d = filled(D, format, 1, 1, 1, 0),
                                       .alpha.value = 1};
    const float wrong = 1e12f;
    must(cudaMemcpy(device[D], &wrong, sizeof wrong, cudaMemcpyHostToDevice));
    must(cudaDeviceSynchronize());
    abft_cuda_counts before = abft_cuda_guard_counts(guard, format);
    must(abft_cuda_guard_run(guard, stream, &product, do_nothing, &(int){0}));
    for (int change = 0; cudaStreamQuery(stream) == cudaErrorNotReady; change++) {
        must(cudaMemcpy(device[B], &(float){(float)change}, sizeof(float), cudaMemcpyHostToDevice));
    }
    download(found);
    assert_memory_equal(found, &wrong, sizeof wrong);
    abft_cuda_counts after = abft_cuda_guard_counts(guard, format);
    assert_int_equal(after.failed, before.failed + 1);
    assert_int_equal(after.corrected + after.suspected, before.corrected + before.suspected);

    must(cudaDeviceSynchronize());
    must(abft_cuda_guard_run(guard, stream, &product, do_nothing, &(int){0}));
    must(cudaStreamSynchronize(stream));
    assert_int_equal(abft_cuda_guard_counts(guard, format).corrected, before.corrected + 1);
}

static void the_guard_outlives_a_reset(void **state) {
    (void)state;
    must(cublasDestroy(cublas));
    must(cudaDeviceReset());
    open_device();
    try_variant(ABFT_CUDA_BFLOAT16, ABFT_CUDA_BFLOAT16, 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clean_results_keep_their_bits_and_errors_are_repaired),
        cmocka_unit_test(a_graph_can_be_cloned_and_outlived_and_each_replay_counts),
        cmocka_unit_test(a_profile_scales_the_thresholds_of_its_formats),
        cmocka_unit_test(what_cannot_be_checked_is_left_alone_and_counted),
        cmocka_unit_test(recomputations_that_differ_fail_the_call_and_replace_nothing),
        cmocka_unit_test(the_guard_outlives_a_reset)};
    int devices = 0;
    if (cudaGetDeviceCount(&devices) || !devices) {
        printf("SKIP: no GPU\n");
        return 77;
    }
    guard = abft_cuda_guard_create(NULL);
    open_device();
    int failed = !guard || cmocka_run_group_tests(tests, NULL, NULL);
    abft_cuda_guard_destroy(guard);
    return failed;
}
