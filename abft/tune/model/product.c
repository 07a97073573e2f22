#include "abft/tune/model/product.h"

#include "abft/tune/model/h100_product.h"
#include "base/base.h"

bool lf_product_new(lf_product *product, lf_shape shape, lf_format format, bool fused,
                    lf_error *err) {
    size_t a = (shape.rows + 1) * shape.inner;
    size_t b = shape.inner * (shape.columns + 1);
    size_t c = (shape.rows + 1) * (shape.columns + 1);
    *product = (lf_product){.shape = shape, .format = format, .fused = fused};
    product->value_count = a + b + c + shape.rows + shape.columns;
    if (!LF_NEW(product->a, product->value_count, err))
        return false;
    product->b = product->a + a;
    product->c = product->b + b;
    product->residuals = product->c + c;
    return true;
}

static size_t line_words(const lf_product *product) {
    return lf_block_count(&product->blocking, product->shape.inner) *
           lf_block_words(&product->blocking);
}

static size_t packed_words(const lf_product *product) {
    return (product->shape.rows + product->shape.columns) * line_words(product);
}

bool lf_product_new_blocked(lf_product *product, lf_shape shape, lf_format format,
                            const lf_blocking *blocking, lf_error *err) {
    if (!lf_is_blocked(blocking))
        return lf_product_new(product, shape, format, false, err);
    if (!lf_product_new(product, shape, blocking->dot.accumulator, false, err))
        return false;
    product->blocking = *blocking;
    if (LF_NEW(product->packed, packed_words(product), err))
        return true;
    lf_product_free(product);
    return false;
}

bool lf_product_clone(lf_product *product, const lf_product *from, lf_error *err) {
    if (!lf_product_new_blocked(product, from->shape, from->format, &from->blocking, err))
        return false;
    product->fused = from->fused;
    lf_product_copy(product, from);
    return true;
}

void lf_product_free(lf_product *product) {
    free(product->packed);
    free(product->a);
    *product = (lf_product){0};
}

void lf_product_copy(lf_product *to, const lf_product *from) {
    memcpy(to->a, from->a, from->value_count * sizeof *from->a);
    if (to->packed)
        memcpy(to->packed, from->packed, packed_words(from) * sizeof *from->packed);
}

static lf_format checksum_format(const lf_product *product) {
    return product->packed ? LF_BINARY64 : product->format;
}

size_t lf_product_chain_count(const lf_product *product, lf_stage stage) {
    lf_shape shape = product->shape;
    if (stage == LF_ENCODE_A || stage == LF_ENCODE_B)
        return shape.inner;
    if (stage == LF_MULTIPLY)
        return shape.rows * shape.columns;
    return stage == LF_ROW_REFERENCES || stage == LF_ROW_CHECKS ? shape.rows : shape.columns;
}

static lf_chain dot_chain(const lf_product *product, size_t row, size_t column) {
    lf_shape shape = product->shape;
    lf_chain chain = {.format = checksum_format(product),
                      .fused = product->fused && row < shape.rows && column < shape.columns,
                      .length = shape.inner,
                      .x = &product->a[row * shape.inner],
                      .x_stride = 1,
                      .y = &product->b[column],
                      .y_stride = shape.columns + 1,
                      .out = lf_product_element(product, row, column)};
    if (product->packed && row < shape.rows && column < shape.columns) {
        size_t words = line_words(product);
        chain.format = product->format;
        chain.fused = true;
        chain.length = lf_block_count(&product->blocking, shape.inner);
        chain.blocks = (lf_blocks){&product->blocking, &product->packed[row * words],
                                   &product->packed[(shape.rows + column) * words]};
    }
    return chain;
}

// A line is followed by the place for its sum or, if it has a `residual`, by its reference.
static lf_chain sum_chain(const lf_product *product, double *line, size_t length, size_t stride,
                          double *residual) {
    double *end = &line[length * stride];
    return (lf_chain){.format = checksum_format(product),
                      .length = length,
                      .x = line,
                      .x_stride = stride,
                      .minus = residual ? end : NULL,
                      .out = residual ? residual : end};
}

lf_chain lf_product_chain(const lf_product *product, lf_stage stage, size_t index) {
    size_t rows = product->shape.rows, columns = product->shape.columns;
    switch (stage) {
    case LF_ENCODE_A:
        return sum_chain(product, &product->a[index], rows, product->shape.inner, NULL);
    case LF_ENCODE_B:
        return sum_chain(product, &product->b[index * (columns + 1)], columns, 1, NULL);
    case LF_MULTIPLY:
        return dot_chain(product, index / columns, index % columns);
    case LF_ROW_REFERENCES:
        return dot_chain(product, index, columns);
    case LF_COLUMN_REFERENCES:
        return dot_chain(product, rows, index);
    case LF_ROW_CHECKS:
        return sum_chain(product, lf_product_element(product, index, 0), columns, 1,
                         &product->residuals[index]);
    default:
        return sum_chain(product, lf_product_element(product, 0, index), rows, columns + 1,
                         &product->residuals[rows + index]);
    }
}

// sums += a * b. Each element keeps its own order of operations, so vectors change no bit.
LF_CLONED_FOR("fma")
static void accumulate(lf_format format, bool fused, double *sums, double a, const double *b,
                       size_t count) {
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not look inside OpenMP loops
    if (format.bits == 64 && fused) {
#pragma omp simd
        for (size_t j = 0; j < count; j++)
            sums[j] = fma(a, b[j], sums[j]);
    } else if (format.bits == 64) {
#pragma omp simd
        for (size_t j = 0; j < count; j++)
            sums[j] += a * b[j];
    } else if (fused) {
#pragma omp simd
        for (size_t j = 0; j < count; j++)
            sums[j] = fmaf((float)a, (float)b[j], (float)sums[j]);
    } else if (format.bits == 32) {
#pragma omp simd
        for (size_t j = 0; j < count; j++)
            sums[j] = (float)sums[j] + (float)a * (float)b[j];
    } else {
        for (size_t j = 0; j < count; j++)
            sums[j] = lf_round_to(format, sums[j] + lf_round_to(format, a * b[j]));
    }
}

// The first `rows` x `columns` of the encoded product.
static void multiply(lf_product *product, size_t rows, size_t columns, bool fused, bool sparse) {
    size_t inner = product->shape.inner, width = product->shape.columns + 1;
    for (size_t i = 0; i < rows; i++) {
        double *sums = &product->c[i * width];
        // -0 + x is x for every x, as if the sum began with its first term.
        for (size_t j = 0; j < columns; j++)
            sums[j] = fused ? 0.0 : -0.0;
        for (size_t l = 0; l < inner; l++) {
            double a = product->a[i * inner + l];
            if (a != 0 || !sparse)
                accumulate(product->format, fused, sums, a, &product->b[l * width], columns);
        }
    }
}

static void sum_columns(lf_format format, const double *matrix, size_t rows, size_t columns,
                        size_t width, double *sums) {
    memcpy(sums, matrix, columns * sizeof *sums);
    for (size_t i = 1; i < rows; i++)
        accumulate(format, false, sums, 1, &matrix[i * width], columns);
}

static double sum_row(lf_format format, const double *row, size_t length) {
    double sum = row[0];
    for (size_t j = 1; j < length; j++)
        sum = lf_round_to(format, sum + row[j]);
    return sum;
}

static void encode(lf_product *product) {
    lf_shape shape = product->shape;
    lf_format format = checksum_format(product);
    sum_columns(format, product->a, shape.rows, shape.inner, shape.inner,
                &product->a[shape.rows * shape.inner]);
    for (size_t l = 0; l < shape.inner; l++) {
        double *row = &product->b[l * (shape.columns + 1)];
        row[shape.columns] = sum_row(format, row, shape.columns);
    }
}

void lf_product_check(lf_product *product) {
    lf_shape shape = product->shape;
    lf_format format = checksum_format(product);
    for (size_t i = 0; i < shape.rows; i++) {
        const double *row = lf_product_element(product, i, 0);
        product->residuals[i] =
            lf_round_to(format, sum_row(format, row, shape.columns) - row[shape.columns]);
    }
    double *columns = &product->residuals[shape.rows];
    sum_columns(format, product->c, shape.rows, shape.columns, shape.columns + 1, columns);
    accumulate(format, false, columns, -1, lf_product_element(product, shape.rows, 0),
               shape.columns);
}

void lf_product_run_stage(lf_product *product, lf_stage stage) {
    for (size_t i = 0; i < lf_product_chain_count(product, stage); i++) {
        lf_chain chain = lf_product_chain(product, stage, i);
        *chain.out = lf_chain_finish(&chain, lf_chain_start(&chain));
    }
}

static void multiply_on_unit(lf_product *product) {
    lf_walk walks[LF_MOST_BLOCKS];
    size_t elements = lf_product_chain_count(product, LF_MULTIPLY);
    for (size_t first = 0; first < elements; first += LF_MOST_BLOCKS) {
        size_t count = LF_MIN((size_t)LF_MOST_BLOCKS, elements - first);
        for (size_t i = 0; i < count; i++)
            walks[i] = (lf_walk){.chain = lf_product_chain(product, LF_MULTIPLY, first + i)};
        lf_walk_blocks(walks, count);
        for (size_t i = 0; i < count; i++)
            *walks[i].chain.out = lf_chain_finish(&walks[i].chain, walks[i].cursor);
    }
}

static void multiply_blocks(lf_product *product) {
    lf_shape shape = product->shape;
    size_t words = line_words(product);
    for (size_t i = 0; i < shape.rows; i++)
        lf_blocks_pack(&product->blocking, &product->a[i * shape.inner], shape.inner, 1,
                       &product->packed[i * words]);
    for (size_t j = 0; j < shape.columns; j++)
        lf_blocks_pack(&product->blocking, &product->b[j], shape.inner, shape.columns + 1,
                       &product->packed[(shape.rows + j) * words]);
    const lf_h100_product whole = {&product->blocking, shape.rows, shape.inner, shape.columns,
                                   shape.columns + 1,  product->a, product->b,  product->c};
    if (product->blocking.own)
        multiply_on_unit(product);
    else if (!lf_h100_multiply(&whole))
        lf_product_run_stage(product, LF_MULTIPLY);
    lf_product_run_stage(product, LF_ROW_REFERENCES);
    lf_product_run_stage(product, LF_COLUMN_REFERENCES);
}

static void run(lf_product *product, bool sparse) {
    lf_shape shape = product->shape;
    encode(product);
    if (product->packed)
        multiply_blocks(product);
    else
        multiply(product, shape.rows + 1, shape.columns + 1, false, sparse);
    if (product->fused)
        multiply(product, shape.rows, shape.columns, true, sparse);
    lf_product_check(product);
}

void lf_product_compute(lf_product *product) {
    run(product, false);
}

void lf_product_compute_sparse(lf_product *product) {
    run(product, true);
}

void lf_product_compute_unprotected(lf_product *product) {
    multiply(product, product->shape.rows, product->shape.columns, product->fused, false);
}

static uint64_t stage_flops(const lf_product *product, lf_scope scope, lf_stage stage,
                            lf_arithmetic kind) {
    if ((scope == LF_C_ONLY || product->packed) && stage != LF_MULTIPLY)
        return 0;
    lf_chain chain = lf_product_chain(product, stage, 0);
    return (uint64_t)lf_product_chain_count(product, stage) * lf_chain_count(&chain, kind);
}

uint64_t lf_product_flops(const lf_product *product, lf_scope scope, lf_arithmetic kind) {
    uint64_t count = 0;
    for (lf_stage stage = 0; stage < LF_STAGE_COUNT; stage++)
        count += stage_flops(product, scope, stage, kind);
    return count;
}

lf_place lf_product_place(const lf_product *product, lf_scope scope, lf_arithmetic kind,
                          uint64_t index) {
    for (lf_stage stage = 0; stage < LF_STAGE_COUNT; stage++) {
        uint64_t count = stage_flops(product, scope, stage, kind);
        if (index < count) {
            lf_chain chain = lf_product_chain(product, stage, 0);
            size_t each = lf_chain_count(&chain, kind);
            return (lf_place){stage, index / each, lf_chain_step_of(&chain, kind, index % each)};
        }
        index -= count;
    }
    return (lf_place){0};
}

double lf_product_residual(const lf_product *product) {
    double largest = 0;
    for (size_t i = 0; i < product->shape.rows + product->shape.columns; i++)
        largest = LF_MAX(largest, lf_magnitude(product->residuals[i]));
    return largest;
}
