// A whole fault-free product with an H100's arithmetic, many columns at a time. lf_h100_dot defines
// the bits, and takes forty times as long.
#ifndef ABFT_TUNE_MODEL_H100_PRODUCT_H
#define ABFT_TUNE_MODEL_H100_PRODUCT_H

#include "abft/tune/model/chain.h"

// Each matrix is row after row. The rows of B and C are `width` apart.
typedef struct {
    const lf_blocking *blocking;
    size_t rows, inner, columns, width;
    const double *a, *b;
    double *c;
} lf_h100_product;

// Computes C. False, with C as it was, if an input is not finite or a sum might overflow.
bool lf_h100_multiply(const lf_h100_product *product);

#endif
