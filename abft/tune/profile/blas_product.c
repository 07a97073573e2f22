// A tried product on the real BLAS.
#include "abft/tune/profile/tried_product.h"
#include "abft/tune/thresholds/library_checks.h"

#include <dlfcn.h>

enum { A, B, OLD_C, C, CLEAN_C, MATRICES };

typedef struct {
    lf_tried_product base;
    const lf_workload *workload;
    bool update;
    void (*dgemm)(int, int, int, int, int, int, double, const double *, int, const double *, int,
                  double, double *, int);
    void (*sgemm)(int, int, int, int, int, int, float, const float *, int, const float *, int,
                  float, float *, int);
    abft_handle *handle;
    lf_product drawn;
    abft_view matrices[MATRICES];
    bool computed; // CLEAN_C holds the result of this run's matrices
    double error;  // goes into the next result, once
    size_t row, column;
} blas_product;

static void call_blas(const blas_product *self, const abft_call *call) {
    if (call->format == ABFT_BINARY64)
        self->dgemm(call->layout, call->trans_a, call->trans_b, call->m, call->n, call->k,
                    call->alpha, call->a, (int)call->lda, call->b, (int)call->ldb, call->beta,
                    call->c, (int)call->ldc);
    else
        self->sgemm(call->layout, call->trans_a, call->trans_b, call->m, call->n, call->k,
                    (float)call->alpha, call->a, (int)call->lda, call->b, (int)call->ldb,
                    (float)call->beta, call->c, (int)call->ldc);
}

static size_t bytes_of(const abft_view *matrix) {
    return matrix->rows * matrix->columns * abft_element_size(matrix->format);
}

// The same call gives the same bits, so the whole product is computed once for all profiles.
static void multiply(const void *context, const abft_call *call) {
    blas_product *self = (blas_product *)context;
    const abft_view *c = &self->matrices[C], *clean = &self->matrices[CLEAN_C];
    bool whole = call->c == c->data && (size_t)call->m == c->rows && (size_t)call->n == c->columns;
    if (!whole || !self->computed)
        call_blas(self, call);
    if (!whole)
        return;
    if (self->computed)
        memcpy(c->data, clean->data, bytes_of(c));
    else
        memcpy(clean->data, c->data, bytes_of(c));
    self->computed = true;
    abft_put(c, self->row, self->column, abft_get(c, self->row, self->column) + self->error);
    self->error = 0;
}

// The library stays loaded, as a BLAS may have started threads.
static bool load_blas(blas_product *self, lf_error *err) {
    char *path = lf_installed_path("lib/libabft.so.1", err);
    if (!path)
        return false;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    if (library) {
        *(void **)&self->dgemm = dlsym(library, "cblas_dgemm");
        *(void **)&self->sgemm = dlsym(library, "cblas_sgemm");
    }
    return (self->dgemm && self->sgemm) ||
           LF_FAIL(err, "cannot load the BLAS to try the profile on: %s", dlerror());
}

static void close_product(lf_tried_product *base) {
    blas_product *product = (blas_product *)base;
    for (unsigned i = 0; i < MATRICES; i++)
        free(product->matrices[i].data);
    lf_product_free(&product->drawn);
    abft_destroy(product->handle);
    free(product);
}

static void copy_in(const abft_view *matrix, const double *values, size_t row_step) {
    for (size_t row = 0; row < matrix->rows; row++)
        for (size_t column = 0; column < matrix->columns; column++)
            abft_put(matrix, row, column, values[row * row_step + column]);
}

static bool load(lf_tried_product *base, uint64_t index, lf_error *err) {
    blas_product *product = (blas_product *)base;
    const lf_product *drawn = &product->drawn;
    if (!lf_workload_fill(product->workload, index, &product->drawn, err))
        return false;
    copy_in(&product->matrices[A], drawn->a, drawn->shape.inner);
    copy_in(&product->matrices[B], drawn->b, drawn->shape.columns + 1);
    lf_random random = lf_random_stream(product->workload->seed, LF_DRAW_ADDEND, index);
    for (size_t row = 0; product->update && row < drawn->shape.rows; row++)
        for (size_t column = 0; column < drawn->shape.columns; column++)
            abft_put(&product->matrices[OLD_C], row, column, 2 * lf_random_unit(&random) - 1);
    product->computed = false;
    return true;
}

static bool protect(blas_product *self, const abft_profile *profile, lf_error *err) {
    const abft_view *matrices = self->matrices;
    int m = (int)matrices[C].rows, n = (int)matrices[C].columns, k = (int)matrices[A].columns;
    abft_format format = matrices[C].format;
    float alpha = self->update ? -1.0F : 1.0F, beta = self->update ? 1.0F : 0.0F;
    if (self->update)
        memcpy(matrices[C].data, matrices[OLD_C].data, bytes_of(&matrices[C]));
    self->handle->profiles[format] = *profile;
    abft_status status =
        format == ABFT_BINARY64
            ? abft_dgemm(self->handle, ABFT_ROW_MAJOR, ABFT_NO_TRANS, ABFT_NO_TRANS, m, n, k, alpha,
                         matrices[A].data, k, matrices[B].data, n, beta, matrices[C].data, n)
            : abft_sgemm(self->handle, ABFT_ROW_MAJOR, ABFT_NO_TRANS, ABFT_NO_TRANS, m, n, k, alpha,
                         matrices[A].data, k, matrices[B].data, n, beta, matrices[C].data, n);
    return status >= 0 || LF_FAIL(err, "a %d x %d x %d product on the real BLAS failed: %s", m, k,
                                  n, abft_message(self->handle));
}

static bool alarms(lf_tried_product *base, const abft_profile *profile, bool *fired,
                   lf_error *err) {
    blas_product *product = (blas_product *)base;
    if (!protect(product, profile, err))
        return false;
    const abft_report *report = abft_last_report(product->handle);
    *fired = report->alarms + report->suspected > 0;
    return true;
}

static bool aim(lf_tried_product *product, double *largest, lf_error *err) {
    blas_product *self = (blas_product *)product;
    const abft_profile none = abft_profile_default();
    if (!self->computed && !protect(self, &none, err))
        return false;
    const abft_view *clean = &self->matrices[CLEAN_C];
    *largest = 0;
    for (size_t row = 0; row < clean->rows; row++) {
        for (size_t column = 0; column < clean->columns; column++) {
            double size = fabs(abft_get(clean, row, column));
            if (size > *largest && isfinite(size)) {
                *largest = size;
                self->row = row;
                self->column = column;
            }
        }
    }
    return true;
}

static bool repairs(lf_tried_product *product, const abft_profile *profile, double error,
                    bool *repaired, lf_error *err) {
    blas_product *self = (blas_product *)product;
    self->error = error;
    bool ok = protect(self, profile, err);
    *repaired = abft_last_report(self->handle)->alarms > 0;
    return ok;
}

lf_tried_product *lf_blas_product_open(const lf_workload *workload, bool update, lf_error *err) {
    blas_product *self = NULL;
    if (!LF_NEW(self, 1, err))
        return NULL;
    lf_shape shape = workload->shape;
    abft_format format = lf_library_format(workload->format);
    self->base = (lf_tried_product){load, alarms, aim, repairs, close_product};
    self->workload = workload;
    self->update = update;
    self->handle = abft_handle_new((abft_blas){.run = multiply, .context = self});
    bool ok = (self->handle || LF_FAIL(err, "out of memory")) && load_blas(self, err) &&
              lf_product_new(&self->drawn, shape, workload->format, false, err);
    for (unsigned i = 0; ok && i < MATRICES; i++) {
        size_t rows = i == B ? shape.inner : shape.rows;
        size_t columns = i == A ? shape.inner : shape.columns;
        void *data = lf_calloc(rows * columns, abft_element_size(format), err);
        self->matrices[i] = abft_dense(data, rows, columns, format);
        ok = data != NULL;
    }
    if (ok)
        return &self->base;
    close_product(&self->base);
    return NULL;
}
