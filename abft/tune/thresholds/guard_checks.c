// As on the device, the sums are binary32: short chains, and then a tree. There the tree's shape
// varies, so the last bits differ.
#include "abft/tune/thresholds/guard_checks.h"

enum { CHAIN = 8 };

abft_cuda_format lf_guard_format(lf_format format) {
    if (format.bits == 8)
        return lf_same_format(format, LF_E4M3) ? ABFT_CUDA_E4M3 : ABFT_CUDA_E5M2;
    if (format.bits == 16)
        return lf_same_format(format, LF_BFLOAT16) ? ABFT_CUDA_BFLOAT16 : ABFT_CUDA_BINARY16;
    return ABFT_CUDA_BINARY32;
}

// NOLINTNEXTLINE(misc-no-recursion): halves the count
static lf_guard_sum sum_line(const double *values, size_t stride, const lf_guard_sum *weights,
                             size_t count) {
    if (count > CHAIN) {
        size_t half = (count / 2 + CHAIN - 1) / CHAIN * CHAIN;
        lf_guard_sum first = sum_line(values, stride, weights, half);
        lf_guard_sum second =
            sum_line(values + half * stride, stride, weights + half, count - half);
        return (lf_guard_sum){first.sum + second.sum, first.squares + second.squares};
    }
    lf_guard_sum total = {0, 0};
    for (size_t i = 0; i < count; i++) {
        double value = values[i * stride];
        total.sum = (float)(total.sum + weights[i].sum * value);
        total.squares = (float)(total.squares + weights[i].squares * value * value);
    }
    return total;
}

static size_t group_count(const lf_product *product) {
    return (product->shape.columns + ABFT_COLUMN_GROUP - 1) / ABFT_COLUMN_GROUP;
}

// The library leaves such a column alone, and counts the product as unchecked.
static bool is_unchecked(const lf_guarded_column *column) {
    return !isfinite(column->expected.sum + column->expected.squares);
}

static abft_column bounds_of(const lf_guard_checks *checks, const lf_guarded_column *column,
                             double sum, double squares) {
    double lost = (checks->model.m + checks->model.k) * FLT_MIN;
    lf_guard_sum expected = column->expected;
    return abft_column_of(
        &checks->model, (abft_column_sums){sum - expected.sum, expected.sum,
                                           squares <= FLT_MAX ? fmax(squares, 0) + lost : INFINITY,
                                           expected.squares + lost, 0});
}

void lf_guard_checks_read(lf_guard_checks *checks, const lf_product *product) {
    lf_shape shape = product->shape;
    checks->product = product;
    memset(checks->groups, 0, group_count(product) * sizeof *checks->groups);
    for (size_t j = 0; j < shape.columns; j++) {
        lf_guarded_column *column = &checks->columns[j];
        if (is_unchecked(column))
            continue;
        column->found = sum_line(lf_product_element(product, 0, j), shape.columns + 1,
                                 checks->weights, shape.rows);
        column->bounds = bounds_of(checks, column, column->found.sum, column->found.squares);
        abft_group_add(&checks->groups[j / ABFT_COLUMN_GROUP], column->bounds, 1);
    }
}

bool lf_guard_checks_make(lf_guard_checks *checks, const lf_product *product, lf_error *err) {
    lf_guard_checks_free(checks);
    lf_shape shape = product->shape;
    abft_cuda_matrix input = {.format = lf_guard_format(product->blocking.dot.element)};
    checks->model = abft_tensor_model_of(
        &(abft_cuda_product){.m = (int64_t)shape.rows,
                             .n = (int64_t)shape.columns,
                             .k = (int64_t)shape.inner,
                             .a = input,
                             .b = input,
                             .d.format = lf_guard_format(product->blocking.result)});
    if (!LF_NEW(checks->columns, shape.columns, err) ||
        !LF_NEW(checks->groups, group_count(product), err) ||
        !LF_NEW(checks->weights, shape.rows + shape.inner, err))
        return false;
    for (size_t i = 0; i < shape.rows; i++) {
        float weight = abft_row_weight((uint32_t)i);
        checks->weights[i] = (lf_guard_sum){weight, weight * weight};
    }
    lf_guard_sum *of_a = checks->weights + shape.rows;
    for (size_t l = 0; l < shape.inner; l++) {
        of_a[l] = sum_line(&product->a[l], shape.inner, checks->weights, shape.rows);
        of_a[l].squares += (float)shape.rows * FLT_MIN;
    }
    for (size_t j = 0; j < shape.columns; j++)
        checks->columns[j].expected =
            sum_line(&product->b[j], shape.columns + 1, of_a, shape.inner);
    lf_guard_checks_read(checks, product);
    return true;
}

void lf_guard_checks_free(lf_guard_checks *checks) {
    free(checks->columns);
    free(checks->groups);
    free(checks->weights);
    *checks = (lf_guard_checks){0};
}

double lf_guard_column_share(const lf_guard_checks *checks, size_t column) {
    return is_unchecked(&checks->columns[column])
               ? 0
               : abft_column_share(&checks->model, checks->columns[column].bounds,
                                   &checks->groups[column / ABFT_COLUMN_GROUP]);
}

double lf_guard_clean_share(const lf_guard_checks *checks) {
    double largest = 0;
    for (size_t j = 0; j < checks->product->shape.columns; j++)
        largest = fmax(largest, lf_guard_column_share(checks, j));
    return largest;
}

bool lf_guard_replaces(const lf_guard_checks *checks, size_t row, size_t column, double value) {
    const lf_product *product = checks->product;
    lf_shape shape = product->shape;
    abft_element_sums sums = {0};
    for (size_t l = 0; l < shape.inner; l++)
        abft_add_term(&checks->model, &sums, product->a[row * shape.inner + l],
                      product->b[l * (shape.columns + 1) + column]);
    return abft_judge_element(abft_element_of(&checks->model, &sums, 1, 0, 0), value) ==
           ABFT_ELEMENT_WRONG;
}

double lf_guard_share_with(const lf_guard_checks *checks, size_t row, size_t column, double value) {
    const lf_guarded_column *known = &checks->columns[column];
    if (is_unchecked(known) || !lf_guard_replaces(checks, row, column, value))
        return 0;
    double old = *lf_product_element(checks->product, row, column);
    lf_guard_sum weight = checks->weights[row];
    abft_column struck =
        bounds_of(checks, known, known->found.sum + weight.sum * (value - old),
                  known->found.squares + weight.squares * (value * value - old * old));
    abft_column_group group = checks->groups[column / ABFT_COLUMN_GROUP];
    abft_group_add(&group, known->bounds, -1);
    abft_group_add(&group, struck, 1);
    return abft_column_share(&checks->model, struck, &group);
}
