#include "tests/abft/fixture.h"

#include <stdlib.h>
#include <string.h>

const char *const family_names[FAMILIES] = {
    "uniform", "signed", "normal", "scaled lines", "scaled elements", "constant", "one decimal"};

static double twelve_decades(lf_random *random) {
    return ldexp(1 + lf_random_unit(random), (int)lf_random_below(random, 40) - 20);
}

static double draw(family kind, lf_random *random) {
    switch (kind) {
    case UNIFORM:
        return lf_random_unit(random);
    case NORMAL:
        return lf_random_normal(random);
    case CONSTANT:
        return 0.1;
    case ONE_DECIMAL:
        return (double)lf_random_below(random, 100) / 10;
    default: {
        double value = 2 * lf_random_unit(random) - 1;
        return kind == SCALED_ELEMENTS ? value * twelve_decades(random) : value;
    }
    }
}

void fill(abft_view matrix, family kind, double scale, lf_random *random) {
    for (size_t row = 0; row < matrix.rows; row++) {
        double factor = kind == SCALED_LINES ? scale * twelve_decades(random) : scale;
        for (size_t column = 0; column < matrix.columns; column++) {
            abft_put(&matrix, row, column, factor * draw(kind, random));
        }
    }
}

void *allocate(size_t size) {
    void *data = malloc(size ? size : 1);
    if (!data) {
        abort();
    }
    return memset(data, 0xff, size);
}

void *duplicate(const void *data, size_t size) {
    return memcpy(allocate(size), data, size);
}

// No larger than it must be, so that a sanitizer sees any read past the end.
static void *allocate_matrix(const abft_call *call, int trans, int rows, int columns, int gap,
                             ptrdiff_t *leading, size_t *size) {
    bool by_rows = (call->layout == ABFT_ROW_MAJOR) == (trans == ABFT_NO_TRANS);
    int lines = by_rows ? rows : columns, length = by_rows ? columns : rows;
    *leading = (length ? length : 1) + gap;
    *size = lines ? (size_t)((lines - 1) * *leading + length) * abft_element_size(call->format) : 0;
    return allocate(*size);
}

problem problem_new(abft_call call, int gap, family kind, lf_random *random) {
    problem self;
    call.a = allocate_matrix(&call, call.trans_a, call.m, call.k, gap, &call.lda, &self.a_size);
    call.b = allocate_matrix(&call, call.trans_b, call.k, call.n, gap, &call.ldb, &self.b_size);
    call.c = allocate_matrix(&call, ABFT_NO_TRANS, call.m, call.n, gap, &call.ldc, &self.c_size);
    self.call = call;
    self.product = abft_call_product(&call);
    fill(self.product.a, kind, 1, random);
    fill(abft_transposed(self.product.b), kind, 1, random);
    if (call.beta != 0) {
        fill(self.product.c, kind, 1, random);
    }
    return self;
}

abft_call plain_call(int m, int n, int k) {
    return (abft_call){ABFT_BINARY64, ABFT_ROW_MAJOR, ABFT_NO_TRANS, ABFT_NO_TRANS, m, n, k,
                       .alpha = 1};
}

int between(lf_random *random, int least, int most) {
    return least + (int)lf_random_below(random, (uint64_t)most - (uint64_t)least + 1);
}

abft_call random_call(lf_random *random, int least, int most) {
    static const double scalars[] = {0, 1, 1, -1, 0.7, -1234.5};
    abft_call call = {.format = (abft_format)between(random, 0, 1)};
    call.layout = between(random, ABFT_ROW_MAJOR, ABFT_COL_MAJOR);
    call.trans_a = between(random, ABFT_NO_TRANS, ABFT_CONJ_TRANS);
    call.trans_b = between(random, ABFT_NO_TRANS, ABFT_CONJ_TRANS);
    call.m = between(random, least, most);
    call.n = between(random, least, most);
    call.k = between(random, least, most);
    call.alpha = abft_rounded(scalars[between(random, 0, 5)], call.format);
    call.beta = abft_rounded(scalars[between(random, 0, 1) * between(random, 1, 5)], call.format);
    return call;
}

problem gram_problem(abft_view a) {
    abft_call call = plain_call((int)a.rows, (int)a.rows, (int)a.columns);
    call.trans_b = ABFT_TRANS;
    problem self = problem_new(call, 0, CONSTANT, NULL);
    abft_copy(self.product.a, a);
    abft_copy(abft_transposed(self.product.b), a);
    return self;
}

void problem_free(problem *self) {
    free((void *)self->call.a);
    free((void *)self->call.b);
    free(self->call.c);
}

abft_status protected_gemm(abft_handle *handle, const abft_call *call) {
    if (call->format == ABFT_BINARY32) {
        return abft_sgemm(handle, call->layout, call->trans_a, call->trans_b, call->m, call->n,
                          call->k, (float)call->alpha, call->a, (int)call->lda, call->b,
                          (int)call->ldb, (float)call->beta, call->c, (int)call->ldc);
    }
    return abft_dgemm(handle, call->layout, call->trans_a, call->trans_b, call->m, call->n, call->k,
                      call->alpha, call->a, (int)call->lda, call->b, (int)call->ldb, call->beta,
                      call->c, (int)call->ldc);
}

static void add_multiple(double *restrict sums, double factor, const abft_view *b, size_t row) {
    if (b->format == ABFT_BINARY64 && b->column_step == 1) {
        const double *restrict values = abft_address(b, row, 0);
#pragma omp simd
        for (size_t j = 0; j < b->columns; j++) {
            sums[j] += factor * values[j];
        }
        return;
    }
    for (size_t j = 0; j < b->columns; j++) {
        sums[j] = abft_rounded(sums[j] + abft_rounded(factor * abft_get(b, row, j), b->format),
                               b->format);
    }
}

void sequential_gemm(const abft_call *call) {
    abft_product p = abft_call_product(call);
    double *sums = calloc(p.c.columns + 1, sizeof *sums);
    if (!sums) {
        abort();
    }
    for (size_t i = 0; i < p.c.rows; i++) {
        memset(sums, 0, p.c.columns * sizeof *sums);
        for (size_t l = 0; call->alpha != 0 && l < p.a.columns; l++) {
            add_multiple(sums, abft_get(&p.a, i, l), &p.b, l);
        }
        for (size_t j = 0; j < p.c.columns; j++) {
            double old = call->beta != 0 ? call->beta * abft_get(&p.c, i, j) : 0;
            abft_put(&p.c, i, j,
                     abft_rounded(call->alpha * sums[j], call->format) +
                         abft_rounded(old, call->format));
        }
    }
    free(sums);
}

static void multiply_and_strike(injector *self, const abft_call *call) {
    abft_product product = abft_call_product(call);
    self->multiply(call);
    if (self->strike) {
        self->strike(self, &product);
    }
    self->calls++;
}

static void dgemm(void *context, int layout, int trans_a, int trans_b, int m, int n, int k,
                  double alpha, const double *a, int lda, const double *b, int ldb, double beta,
                  double *c, int ldc) {
    multiply_and_strike(context, &(abft_call){ABFT_BINARY64, layout, trans_a, trans_b, m, n, k,
                                              alpha, a, lda, b, ldb, beta, c, ldc});
}

static void sgemm(void *context, int layout, int trans_a, int trans_b, int m, int n, int k,
                  float alpha, const float *a, int lda, const float *b, int ldb, float beta,
                  float *c, int ldc) {
    multiply_and_strike(context, &(abft_call){ABFT_BINARY32, layout, trans_a, trans_b, m, n, k,
                                              alpha, a, lda, b, ldb, beta, c, ldc});
}

abft_backend injecting_backend(injector *self) {
    return (abft_backend){dgemm, sgemm, self};
}

void inject(abft_handle *handle, injector *self) {
    abft_set_backend(handle, dgemm, sgemm, self);
}

quotients screen_quotients(abft_handle *handle, const abft_profile *profile,
                           const abft_product *product) {
    quotients found = {0};
    if (!abft_checksums_plan(&handle->checksums, product, 0, 1)) {
        abort();
    }
    abft_checksums_encode(&handle->checksums);
    abft_checksums_observe(&handle->checksums);
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        for (size_t line = 0; line < abft_facing(product, side).c.rows; line++) {
            abft_line_sums sums = abft_checksums_line(&handle->checksums, side, line, 0);
            abft_screening screening = abft_screen_line(profile, product, &sums);
            double quotient = screening.residual / screening.threshold;
            found.sum += quotient;
            found.largest = fmax(found.largest, quotient);
            found.alarms += quotient > 1;
        }
    }
    return found;
}

void flip_bit(const abft_view *matrix, size_t row, size_t column, unsigned bit) {
    ((unsigned char *)abft_address(matrix, row, column))[bit / 8] ^= (unsigned char)(1U << bit % 8);
}
