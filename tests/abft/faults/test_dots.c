// Dot steps of products of small integers, whose sums are exact in any order.
#include "abft/lib/faults/dots.h"
#include "base/base.h"
#include "tests/support/unit.h"

#include <math.h>
#include <string.h>

enum { M = 3, N = 2, K = 150, BATCH = 2, LD = K + 3, STRIDE = LD * K, WORDS = BATCH * STRIDE / 2 };

static bool read_elements(struct CUstream_st *stream, void *to, const void *from, size_t size,
                          size_t count, size_t pitch) {
    (void)stream;
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)to + i * size, (const char *)from + i * pitch, size);
    }
    return true;
}

static bool write_element(struct CUstream_st *stream, void *to, const void *from, size_t size) {
    return read_elements(stream, to, from, size, 1, size);
}

static const abft_device_memory memory = {read_elements, write_element, NULL};

static void fill(uint64_t *words, lf_format format, lf_random *random) {
    memset(words, 0, WORDS * sizeof *words);
    for (size_t i = 0; i < (size_t)BATCH * STRIDE; i++) {
        lf_put_element(format, words, i,
                       lf_float_bits(format, (double)lf_random_below(random, 7) - 3));
    }
}

static double at(const uint64_t *words, lf_format format, size_t member, size_t row, size_t column,
                 int transposed) {
    size_t index = member * STRIDE + (transposed ? row * LD + column : column * LD + row);
    return lf_float_value(format, lf_element(format, words, index));
}

static void strike_one(abft_cuda_format name, lf_format format, lf_random *random) {
    static uint64_t a[WORDS], b[WORDS], d[WORDS], before[WORDS], bias[WORDS];
    fill(a, format, random);
    fill(b, format, random);
    fill(d, LF_BINARY32, random);
    fill(bias, LF_BINARY16, random);
    const float scale = 4;
    abft_cuda_product product = {M,
                                 N,
                                 K,
                                 BATCH,
                                 .a = {a, name, LD, STRIDE},
                                 .b = {b, name, LD, STRIDE},
                                 .c = {d, ABFT_CUDA_BINARY32, LD, STRIDE},
                                 .d = {d, ABFT_CUDA_BINARY32, LD, STRIDE},
                                 .bias = {bias, ABFT_CUDA_BINARY16, LD, STRIDE},
                                 .alpha = {0.5F, {NULL, &scale}},
                                 .beta.value = 3};
    product.trans_a = (int)lf_random_below(random, 2);
    product.trans_b = (int)lf_random_below(random, 2);
    product.promotes = (int)lf_random_below(random, 2);
    size_t member = lf_random_below(random, BATCH), row = lf_random_below(random, M);
    size_t column = lf_random_below(random, N), inner = lf_random_below(random, K);
    abft_queued_product queued = {&product, &memory, NULL};
    abft_dot_chain chain;
    assert_true(abft_dot_kind(&product) < ABFT_UNIT_KINDS);
    assert_true(
        abft_open_dot_chain(&chain, &queued, ((member * N + column) * M + row) * K + inner));
    abft_operation step = abft_dot_step(&chain);

    size_t terms = 256 / format.bits, first = inner - inner % terms;
    size_t start = product.promotes && format.bits == 8 ? inner - inner % 128 : 0;
    double total = 0, earlier = 0, own = 0;
    for (size_t i = 0; i < K + terms; i++) {
        double x = i < K ? at(a, format, member, row, i, product.trans_a) : 0;
        double y = i < K ? at(b, format, member, i, column, product.trans_b) : 0;
        total += x * y;
        earlier += i >= start && i < first ? x * y : 0;
        if (i >= first && i < first + terms) {
            own += x * y;
            assert_int_equal(lf_element(format, step.operands, i - first),
                             lf_float_bits(format, x));
            assert_int_equal(lf_element(format, step.operands + ABFT_DOT_WORDS, i - first),
                             lf_float_bits(format, y));
        }
    }
    assert_int_equal(step.operands[ABFT_DOT_C], lf_float_bits(LF_BINARY32, earlier));

    abft_dot_error error;
    assert_true(abft_carry_dot_error(
        &chain, (uint32_t)lf_float_bits(LF_BINARY32, earlier + own + 100), &error));
    abft_close_dot_chain(&chain);
    double right = 2 * total + 3 * at(d, LF_BINARY32, member, row, column, 0) +
                   at(bias, LF_BINARY16, member, row, 0, 0);
    assert_true(lf_float_value(LF_BINARY32, error.right) == right);

    // The library's element is 1 off the model's, and stays so.
    size_t offset = (member * STRIDE + column * LD + row) * sizeof(float);
    memcpy((char *)d + offset, &(float){(float)right + 1}, sizeof(float));
    memcpy(before, d, sizeof d);
    memcpy((char *)before + offset, &(float){(float)right + 201}, sizeof(float));
    assert_true(abft_leave_dot_error(&queued, &error));
    assert_memory_equal(d, before, sizeof d);
}

static void steps_and_errors_are_those_of_the_sum(void **state) {
    (void)state;
    lf_random random = lf_random_stream(1, 0, 0);
    for (int i = 0; i < 25; i++) {
        strike_one(ABFT_CUDA_BFLOAT16, LF_BFLOAT16, &random);
        strike_one(ABFT_CUDA_BINARY16, LF_BINARY16, &random);
        strike_one(ABFT_CUDA_E4M3, LF_E4M3, &random);
        strike_one(ABFT_CUDA_E5M2, LF_E5M2, &random);
    }
}

// 1 + 2^-8 is halfway between two bfloat16 numbers, so the least error moves the element.
static void an_error_comes_before_the_rounding(void **state) {
    (void)state;
    const uint16_t a[] = {0x3f80, 0x3b80}, b[] = {0x3f80, 0x3f80};
    const uint32_t results[] = {0x3f808001, 0x3f807fff, 0xff800000};
    const uint16_t elements[] = {0x3f81, 0x3f80, 0xff80};
    for (size_t i = 0; i < LF_COUNT_OF(results); i++) {
        uint16_t d = 0x3f80;
        abft_cuda_product product = {1,
                                     1,
                                     2,
                                     1,
                                     .a = {a, ABFT_CUDA_BFLOAT16, 1, 0},
                                     .b = {b, ABFT_CUDA_BFLOAT16, 2, 0},
                                     .d = {&d, ABFT_CUDA_BFLOAT16, 1, 0},
                                     .alpha.value = 1};
        abft_queued_product queued = {&product, &memory, NULL};
        abft_dot_chain chain;
        abft_dot_error error;
        assert_true(abft_open_dot_chain(&chain, &queued, 1));
        assert_true(abft_carry_dot_error(&chain, results[i], &error));
        assert_true(abft_leave_dot_error(&queued, &error));
        abft_close_dot_chain(&chain);
        assert_int_equal(d, elements[i]);
        product.b.format = ABFT_CUDA_BINARY16;
        assert_int_equal(abft_dot_kind(&product), ABFT_UNIT_KINDS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(steps_and_errors_are_those_of_the_sum),
                                       cmocka_unit_test(an_error_comes_before_the_rounding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
