// Binary64 holds every product and every block's sum exactly. Exponents are kept as powers of two.
#include "abft/tune/model/h100_product.h"

enum { TILE = 32, MOST_TERMS = 32 };

// One block of some columns of B, filled with zeros.
typedef struct {
    size_t terms;
    double values[MOST_TERMS][TILE], powers[MOST_TERMS][TILE];
} tile;

// Of the exponent that a unit sees; 0 for a zero, which does not count.
static inline double power_of(double value, double least_normal) {
    double power = lf_power_below(value);
    return power > least_normal ? power : value != 0 ? least_normal : 0;
}

// Adds one block to TILE sums. `a` is that block of their row.
LF_CLONED_FOR("fma")
static void add_block(lf_format format, const double *a, const tile *b, double *sums) {
    double least_normal = lf_least_normal(format), kept = format.bits == 8 ? 0x1p13 : 0x1p25;
    double last_place = format.bits == 8 ? 0x1p-13 : 0x1p-23, scales[TILE];
    int32_t terms[TILE] = {0};
    for (size_t j = 0; j < TILE; j++)
        scales[j] = sums[j] != 0 ? power_of(sums[j], 0x1p-126) : 0x1p-133;
    for (size_t l = 0; l < b->terms; l++) {
        double power = power_of(a[l], least_normal);
#pragma omp simd
        for (size_t j = 0; j < TILE; j++)
            scales[j] = LF_MAX(scales[j], power * b->powers[l][j]);
    }
#pragma omp simd
    for (size_t j = 0; j < TILE; j++)
        scales[j] = kept / scales[j];
    for (size_t l = 0; l < b->terms; l++) {
#pragma omp simd
        for (size_t j = 0; j < TILE; j++)
            terms[j] += (int32_t)(a[l] * b->values[l][j] * scales[j]);
    }
#pragma omp simd
    for (size_t j = 0; j < TILE; j++) {
        double sum = ((double)terms[j] + (int32_t)(sums[j] * scales[j])) / scales[j];
        double place = LF_MAX(lf_power_below(sum) * last_place, 0x1p-149);
        sums[j] = (int32_t)(sum / place) * place;
    }
}

static void multiply_tile(const lf_h100_product *product, size_t column, size_t first) {
    lf_dot dot = product->blocking->dot;
    size_t width = LF_MIN((size_t)TILE, product->columns - column);
    tile b = {.terms = LF_MIN(dot.terms, product->inner - first)};
    for (size_t l = 0; l < b.terms; l++) {
        for (size_t j = 0; j < width; j++) {
            b.values[l][j] = product->b[(first + l) * product->width + column + j];
            b.powers[l][j] = power_of(b.values[l][j], lf_least_normal(dot.element));
        }
    }
    bool last = first + b.terms == product->inner;
    for (size_t i = 0; i < product->rows; i++) {
        double sums[TILE] = {0}, *c = &product->c[i * product->width + column];
        memcpy(sums, c, first ? width * sizeof *c : 0);
        add_block(dot.element, &product->a[i * product->inner + first], &b, sums);
        for (size_t j = 0; j < width; j++)
            c[j] = last ? lf_round_to(product->blocking->result, sums[j]) : sums[j];
    }
}

static double largest_of(const double *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = isnan(values[i]) ? INFINITY : LF_MAX(largest, fabs(values[i]));
    return largest;
}

bool lf_h100_multiply(const lf_h100_product *product) {
    double largest = largest_of(product->a, product->rows * product->inner) *
                     largest_of(product->b, product->inner * product->width);
    if (!(largest * (double)product->inner < 0x1p127))
        return false;
    for (size_t column = 0; column < product->columns; column += TILE)
        for (size_t first = 0; first < product->inner; first += product->blocking->dot.terms)
            multiply_tile(product, column, first);
    return true;
}
