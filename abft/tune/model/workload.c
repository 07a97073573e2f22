#include "abft/tune/model/workload.h"

#include "base/base.h"

const char *const lf_distribution_names[] = {"uniform", "signed", "normal", "scaled"};

// 2^40 is about twelve decades.
enum { SCALED_OCTAVES = 40 };

bool lf_workload_read(lf_workload *workload, const char *path_a, const char *path_b,
                      lf_error *err) {
    const lf_matrix *a = &workload->a, *b = &workload->b;
    workload->path_a = lf_strdup(path_a, err);
    workload->path_b = lf_strdup(path_b, err);
    __typeof__(&lf_matrix_read) read_matrix =
        lf_is_blocked(&workload->blocking) ? lf_tensor_read : lf_matrix_read;
    if (!workload->path_a || !workload->path_b ||
        !read_matrix(workload->path_a, workload->format, &workload->a, err) ||
        !read_matrix(workload->path_b, workload->format, &workload->b, err))
        return false;
    if (a->columns != b->rows)
        return LF_FAIL(err,
                       "the shapes do not match: %s is %zu x %zu and %s is %zu x %zu, but B needs "
                       "as many rows as A has columns",
                       workload->path_a, a->rows, a->columns, workload->path_b, b->rows,
                       b->columns);
    if (a->rows * b->columns > (size_t)LF_MAX_MATRIX_SIZE * LF_MAX_MATRIX_SIZE)
        return LF_FAIL(err, "the product of %s and %s, %zu x %zu, is too large", workload->path_a,
                       workload->path_b, a->rows, b->columns);
    workload->shape = (lf_shape){a->rows, a->columns, b->columns};
    return true;
}

void lf_workload_free(lf_workload *workload) {
    free(workload->a.values);
    free(workload->b.values);
    free(workload->path_a);
    free(workload->path_b);
    workload->path_a = workload->path_b = NULL;
    workload->a = workload->b = (lf_matrix){0};
}

const char *lf_workload_inputs(const lf_workload *workload) {
    return workload->path_a ? "files" : lf_distribution_names[workload->distribution];
}

void lf_workload_hash(const lf_workload *workload, lf_hash *hash) {
    lf_shape shape = workload->shape;
    const uint64_t numbers[] = {
        shape.rows,     shape.inner,           shape.columns,
        workload->seed, workload->format.bits, workload->format.exponent_bits};
    lf_hash_bytes(hash, numbers, sizeof numbers);
    lf_hash_string(hash, lf_workload_inputs(workload));
    lf_blocking_hash(&workload->blocking, hash);
    if (workload->path_a) {
        lf_hash_bytes(hash, workload->a.values, shape.rows * shape.inner * sizeof(double));
        lf_hash_bytes(hash, workload->b.values, shape.inner * shape.columns * sizeof(double));
    }
}

static void draw_line(const lf_workload *workload, lf_random *random, double *line, size_t stride) {
    lf_distribution kind = workload->distribution;
    double scale = 1;
    if (kind == LF_MATRICES_SCALED) {
        int exponent = (int)lf_random_below(random, SCALED_OCTAVES) - SCALED_OCTAVES / 2;
        scale = ldexp(1 + lf_random_unit(random), exponent);
    }
    for (size_t i = 0; i < workload->shape.inner; i++) {
        double value =
            kind == LF_MATRICES_NORMAL ? lf_random_normal(random) : lf_random_unit(random);
        if (kind == LF_MATRICES_SIGNED || kind == LF_MATRICES_SCALED)
            value = scale * (2 * value - 1);
        line[i * stride] = lf_round_to(workload->format, value);
    }
}

// Fisher and Yates's shuffle; without `random`, the order as it is.
static void draw_order(lf_random *random, size_t *order, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t other = random ? lf_random_below(random, i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
}

static bool fill_shuffled(const lf_workload *workload, lf_random *random, lf_product *product,
                          lf_error *err) {
    lf_shape shape = workload->shape;
    size_t *rows = NULL;
    if (!LF_NEW(rows, shape.rows + shape.inner + shape.columns, err))
        return false;
    size_t *inner = rows + shape.rows, *columns = inner + shape.inner;
    draw_order(random, rows, shape.rows);
    draw_order(random, inner, shape.inner);
    draw_order(random, columns, shape.columns);
    for (size_t i = 0; i < shape.rows; i++)
        for (size_t l = 0; l < shape.inner; l++)
            product->a[i * shape.inner + l] = workload->a.values[rows[i] * shape.inner + inner[l]];
    for (size_t l = 0; l < shape.inner; l++)
        for (size_t j = 0; j < shape.columns; j++)
            product->b[l * (shape.columns + 1) + j] =
                workload->b.values[inner[l] * shape.columns + columns[j]];
    free(rows);
    return true;
}

bool lf_workload_fill(const lf_workload *workload, uint64_t index, lf_product *product,
                      lf_error *err) {
    lf_random random = lf_random_stream(workload->seed, LF_DRAW_MATRICES, index);
    if (workload->path_a)
        return fill_shuffled(workload, index ? &random : NULL, product, err);
    lf_shape shape = workload->shape;
    for (size_t i = 0; i < shape.rows; i++)
        draw_line(workload, &random, &product->a[i * shape.inner], 1);
    for (size_t j = 0; j < shape.columns; j++)
        draw_line(workload, &random, &product->b[j], shape.columns + 1);
    return true;
}

bool lf_workload_check_range(const lf_product *product, lf_error *err) {
    if (!lf_blocks_check(&product->blocking, err))
        return false;
    if (isfinite(lf_product_residual(product)))
        return true;
    char name[LF_FORMATS_TEXT_SIZE];
    lf_formats_text(&product->blocking, product->format, name);
    return LF_FAIL(err,
                   "the product or its checksums overflow %s without any fault; scale the "
                   "matrices down or use a wider format",
                   name);
}
