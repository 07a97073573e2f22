// One product at a time, protected by the library's own code under any profile.
#ifndef ABFT_TUNE_PROFILE_TRIED_PRODUCT_H
#define ABFT_TUNE_PROFILE_TRIED_PRODUCT_H

#include "abft/lib/lib.h"
#include "abft/tune/model/workload.h"

typedef struct lf_tried_product lf_tried_product;

struct lf_tried_product {
    // Takes the matrices of run `index`, as lf_workload_fill gives them.
    bool (*load)(lf_tried_product *product, uint64_t index, lf_error *err);
    // Sets whether a check fires although nothing is wrong.
    bool (*alarms)(lf_tried_product *product, const abft_profile *profile, bool *fired,
                   lf_error *err);
    // Picks the largest element of C, and gives its magnitude.
    bool (*aim)(lf_tried_product *product, double *size, lf_error *err);
    // Sets whether an error in that element is repaired.
    bool (*repairs)(lf_tried_product *product, const abft_profile *profile, double error,
                    bool *repaired, lf_error *err);
    void (*close)(lf_tried_product *product);
};

// On the BLAS that libabft is linked to. The product is C = A B or, with `update`, C = C - A B on a
// drawn C, as in LU. The workload must outlive it. NULL on failure.
lf_tried_product *lf_blas_product_open(const lf_workload *workload, bool update, lf_error *err);

// The same for C = A B on the workload's dot unit, under the guard of tensor cores.
lf_tried_product *lf_guarded_product_open(const lf_workload *workload, lf_error *err);

#endif
