// The checks with which libabft guards a tensor core's product: a weighted sum of each column and,
// where that fires, a recomputation of its elements. The bounds are the library's own.
#ifndef ABFT_TUNE_THRESHOLDS_GUARD_CHECKS_H
#define ABFT_TUNE_THRESHOLDS_GUARD_CHECKS_H

#include "abft/lib/lib.h"
#include "abft/tune/model/product.h"

// A weighted sum and a weighted sum of squares; or the weights of the two.
typedef struct {
    float sum, squares;
} lf_guard_sum;

typedef struct {
    lf_guard_sum expected, found; // from A and B, and from C
    abft_column bounds;
} lf_guarded_column;

typedef struct {
    const lf_product *product;
    abft_tensor_model model;
    lf_guarded_column *columns;
    abft_column_group *groups;
    lf_guard_sum *weights; // of the rows; then the sums of A's columns, which weigh B's rows
} lf_guard_checks;

// The library's name for a format of an H100.
abft_cuda_format lf_guard_format(lf_format format);

// The library's bounds are those of an H100's arithmetic. A coarser unit would always exceed them.
static inline bool lf_guard_covers(const lf_blocking *blocking) {
    return lf_is_h100_dot(blocking->dot) && !blocking->own;
}

// Replaces what `checks` held; start from {0}. The product is computed, and must outlast them.
bool lf_guard_checks_make(lf_guard_checks *checks, const lf_product *product, lf_error *err);

// Moves the checks to another C of the same A and B.
void lf_guard_checks_read(lf_guard_checks *checks, const lf_product *product);

// Releases the checks.
void lf_guard_checks_free(lf_guard_checks *checks);

// A column's residual, as a multiple of its threshold.
double lf_guard_column_share(const lf_guard_checks *checks, size_t column);

// The largest of those.
double lf_guard_clean_share(const lf_guard_checks *checks);

// Whether a recomputation would replace an element that is `value`, and not take it for rounding.
bool lf_guard_replaces(const lf_guard_checks *checks, size_t row, size_t column, double value);

// A column's share if one element were `value`; 0 if the library would leave that in place.
double lf_guard_share_with(const lf_guard_checks *checks, size_t row, size_t column, double value);

#endif
