// A tried product on the model of a dot unit, under the model of the guard's checks.
#include "abft/tune/profile/tried_product.h"
#include "abft/tune/thresholds/guard_checks.h"

typedef struct {
    lf_tried_product base;
    const lf_workload *workload;
    lf_product product;
    lf_guard_checks checks;
    size_t row, column;
} guarded_product;

static bool load(lf_tried_product *base, uint64_t index, lf_error *err) {
    guarded_product *self = (guarded_product *)base;
    if (!lf_workload_fill(self->workload, index, &self->product, err))
        return false;
    lf_product_compute(&self->product);
    return lf_workload_check_range(&self->product, err) &&
           lf_guard_checks_make(&self->checks, &self->product, err);
}

static bool alarms(lf_tried_product *base, const abft_profile *profile, bool *fired,
                   lf_error *err) {
    (void)err;
    guarded_product *self = (guarded_product *)base;
    self->checks.model.factor = profile->value;
    *fired = lf_guard_clean_share(&self->checks) > 1;
    return true;
}

static bool aim(lf_tried_product *base, double *largest, lf_error *err) {
    (void)err;
    guarded_product *self = (guarded_product *)base;
    *largest = 0;
    for (size_t row = 0; row < self->product.shape.rows; row++) {
        for (size_t column = 0; column < self->product.shape.columns; column++) {
            double size = fabs(*lf_product_element(&self->product, row, column));
            if (size > *largest) {
                *largest = size;
                self->row = row;
                self->column = column;
            }
        }
    }
    return true;
}

static bool repairs(lf_tried_product *base, const abft_profile *profile, double error,
                    bool *repaired, lf_error *err) {
    (void)err;
    guarded_product *self = (guarded_product *)base;
    double wrong =
        lf_round_to(self->product.blocking.result,
                    *lf_product_element(&self->product, self->row, self->column) + error);
    self->checks.model.factor = profile->value;
    *repaired = lf_guard_share_with(&self->checks, self->row, self->column, wrong) > 1;
    return true;
}

static void close_product(lf_tried_product *base) {
    guarded_product *self = (guarded_product *)base;
    lf_guard_checks_free(&self->checks);
    lf_product_free(&self->product);
    free(self);
}

lf_tried_product *lf_guarded_product_open(const lf_workload *workload, lf_error *err) {
    guarded_product *self = NULL;
    if (!LF_NEW(self, 1, err))
        return NULL;
    self->base = (lf_tried_product){load, alarms, aim, repairs, close_product};
    self->workload = workload;
    if (lf_workload_new_product(workload, &self->product, err))
        return &self->base;
    free(self);
    return NULL;
}
