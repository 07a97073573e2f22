// How far rounding moves a tensor core's product: a threshold for the check of a column, and a
// worst case for one element. Compiles as C and as CUDA.
#ifndef ABFT_LIB_CUDA_GUARD_BOUNDS_H
#define ABFT_LIB_CUDA_GUARD_BOUNDS_H

#include <float.h>
#include <lineflip/abft_cuda.h>
#include <math.h>
#include <stdbool.h>

#ifdef __CUDACC__
#define ABFT_ANYWHERE static inline __host__ __device__
#else
#define ABFT_ANYWHERE static inline
#endif

// A row's weight in the checks: 1/2 to 1 in size. Truncation pulls all the elements of a column the
// same way; under random signs that bias adds up as noise does. Random sizes keep two equal errors
// from cancelling.
ABFT_ANYWHERE float abft_row_weight(uint32_t row) {
    uint32_t mixed = (row + 1) * 0x9e3779b9u;
    mixed = (mixed ^ mixed >> 16) * 0x85ebca6bu;
    mixed = (mixed ^ mixed >> 13) * 0xc2b2ae35u;
    float half = (float)(int32_t)mixed * 0x1p-32f;
    return half + copysignf(0.5f, half);
}

typedef struct {
    double m, k;
    double factor;             // on the thresholds; a profile sets it
    double least_normal[2];    // of A and of B
    double input_unit;         // the relative error of rounding them, if the product does
    double terms, chain;       // that are added at once, and that go into one accumulator
    double sum_unit, term_cut; // the accumulator's last place, and the part of it that a term loses
    double output_unit, least_output, largest_output;
    double short_chain; // `chain`, if a small result is split along k to keep the GPU busy
    bool truncates;     // false for binary32 factors, which no tensor core takes
    double roundings;   // of a running sum to D's format, when k is split among blocks
} abft_tensor_model;

// The bytes of an element.
ABFT_ANYWHERE int abft_cuda_format_size(abft_cuda_format format) {
    return format == ABFT_CUDA_E4M3 || format == ABFT_CUDA_E5M2           ? 1
           : format == ABFT_CUDA_BFLOAT16 || format == ABFT_CUDA_BINARY16 ? 2
                                                                          : 4;
}

// The least magnitude that is not subnormal.
ABFT_ANYWHERE double abft_least_normal(abft_cuda_format format) {
    return format == ABFT_CUDA_E4M3                                   ? 0x1p-6
           : format == ABFT_CUDA_E5M2 || format == ABFT_CUDA_BINARY16 ? 0x1p-14
                                                                      : 0x1p-126;
}

// The arithmetic of a product, from its sizes and formats.
ABFT_ANYWHERE abft_tensor_model abft_tensor_model_of(const abft_cuda_product *product) {
    bool bytes = abft_cuda_format_size(product->a.format) == 1;
    bool tf32 = product->a.format == ABFT_CUDA_TF32 || product->b.format == ABFT_CUDA_TF32;
    bool half = product->d.format == ABFT_CUDA_BINARY16;
    abft_tensor_model model;
    model.m = (double)product->m;
    model.k = (double)product->k;
    model.factor = 1;
    model.least_normal[0] = abft_least_normal(product->a.format);
    model.least_normal[1] = abft_least_normal(product->b.format);
    model.input_unit = tf32 ? 0x1p-11 : 0;
    model.terms = bytes ? 32 : tf32 ? 8 : 16;
    model.chain = bytes && product->promotes ? fmin(model.k, 128.0) : model.k;
    model.sum_unit = bytes ? 0x1p-13 : 0x1p-23;
    model.term_cut = bytes ? 1 : 0.25;
    model.truncates = tf32 || product->a.format != ABFT_CUDA_BINARY32;
    model.output_unit = half ? 0x1p-11 : product->d.format == ABFT_CUDA_BFLOAT16 ? 0x1p-8 : 0x1p-24;
    model.least_output = half ? 0x1p-24 : 0x1p-126;
    model.largest_output = half ? 65504 : 0x1.fep127;
    // Only a small result leaves the GPU idle enough to be split many ways.
    double splits = fmin(fmax(0x1p26 / (model.m * (double)product->n), 32.0), 256.0);
    model.roundings = 3 + fmin(model.k / 32, splits);
    double tiles = model.m * (double)product->n * fmax((double)product->batch, 1.0) / (128 * 128);
    model.short_chain = fmin(model.chain, fmax(model.k * tiles / 32, 256.0));
    return model;
}

// Weighted sums over one column.
typedef struct {
    double residual, products;      // of D less what it should be, and of all the terms alpha a b
    double results, terms, addends; // of squares: of D, of those terms, and of beta C and the bias
} abft_column_sums;

// A column's threshold lies between two bounds. `likely` is for the kernel that rounds least, and
// for data whose roundings are independent. `widest` is for one chain, and roundings that agree.
// Neither kernel nor data is known, so the other columns of a group show where between them.
enum { ABFT_COLUMN_GROUP = 256, ABFT_DOUBLINGS = 16 };

typedef struct {
    double residual, likely, widest;
    int doublings; // that take `likely` to four times the residual, or to `widest`
} abft_column;

// What narrow sums and rounded factors add to the likely bound.
ABFT_ANYWHERE double abft_likely_error(const abft_tensor_model *model, abft_column_sums sums,
                                       double size, double drift) {
    // Factors round term by term. Values that repeat round alike, which counts if the terms add up.
    double inputs = 4 * model->input_unit * sqrt(sums.terms + fmin(sums.results, 2 * sums.terms));
    // Each addition rounds at the size of its chain's running sum.
    double part = model->short_chain / model->k;
    double noise = sqrt(model->short_chain * (sums.terms + part * sums.results));
    if (!model->truncates) {
        return inputs + 0.75 * model->sum_unit * noise;
    }
    // A cut takes half a last place of the running sum, which is on average a third of the final
    // one's. All elements shrink by about that share, and so does their weighted sum.
    double shrinkage = drift * model->short_chain / model->chain / 6;
    return inputs + model->sum_unit *
                        (model->term_cut * noise + shrinkage * (fabs(sums.products) + size / 4));
}

ABFT_ANYWHERE abft_column abft_column_of(const abft_tensor_model *model, abft_column_sums sums) {
    double size = sqrt(sums.results + sums.terms + sums.addends);
    double output = 3.5 * model->output_unit * size + 4 * sqrt(model->m) * model->least_output;
    // Near 1 if an element's terms share a sign, so that their cuts do too.
    double coherence = fmin(1.0, 2 * sqrt(sums.results / (model->k * sums.terms + DBL_MIN)));
    double steps = ceil(model->chain / model->terms);
    double cuts = steps * model->terms * model->term_cut * coherence;
    double noise = 3 * sqrt(model->chain) * model->term_cut;
    double own_rounding = 0x1p-23 * size; // the check's sums are binary32
    abft_column column;
    column.residual = fabs(sums.residual);
    column.widest = output + 24 * own_rounding +
                    (6 * model->input_unit + (steps + cuts + noise) * model->sum_unit) * size;
    column.likely = output + 3 * own_rounding +
                    abft_likely_error(model, sums, size, steps * (1 - model->term_cut) + cuts);
    double enough = fmin(4 * column.residual, column.widest);
    for (column.doublings = 0;
         column.doublings < ABFT_DOUBLINGS && column.likely * (1 << column.doublings) < enough;) {
        column.doublings++;
    }
    return column;
}

// Starts as zeros.
typedef struct {
    int witnesses;              // a column of zeros shows nothing of the rounding, and is none
    int beyond[ABFT_DOUBLINGS]; // the columns that take more than so many doublings
} abft_column_group;

// Adds a column `times` times: 1 or -1. The device counts all of a group at once.
ABFT_ANYWHERE void abft_group_add(abft_column_group *group, abft_column column, int times) {
    group->witnesses += column.residual > 0 ? times : 0;
    for (int i = 0; i < column.doublings; i++) {
        group->beyond[i] += times;
    }
}

// `likely`, doubled until that suits all but one in 64 of the group's other columns. The group
// includes this one, but an error must not raise its own threshold.
ABFT_ANYWHERE double abft_column_threshold(abft_column column, const abft_column_group *group) {
    int others = group->witnesses - (column.residual > 0);
    double threshold = column.likely;
    for (int i = 0; i < ABFT_DOUBLINGS; i++) {
        threshold *= group->beyond[i] - (column.doublings > i) > others / 64 ? 2 : 1;
    }
    return others < 8 ? column.widest : fmin(threshold, column.widest);
}

// The residual as a multiple of the threshold, so that above 1 the check fires. Never NaN.
ABFT_ANYWHERE double abft_column_share(const abft_tensor_model *model, abft_column column,
                                       const abft_column_group *group) {
    return isfinite(column.residual + column.widest)
               ? column.residual / (model->factor * abft_column_threshold(column, group))
               : INFINITY;
}

// One element, recomputed in binary64. Starts as zeros.
typedef struct {
    double sum, lowest, highest; // the last two of the sums so far
    double magnitudes, largest;  // of the terms, with subnormal factors taken as the least normal
    double flushable;            // the terms that a kernel without subnormals would lose
} abft_element_sums;

// Adds the next term along k.
ABFT_ANYWHERE void abft_add_term(const abft_tensor_model *model, abft_element_sums *sums, double a,
                                 double b) {
    double term = a * b;
    double nominal =
        term == 0 ? 0
                  : fmax(fabs(a), model->least_normal[0]) * fmax(fabs(b), model->least_normal[1]);
    sums->sum += term;
    sums->lowest = fmin(sums->lowest, sums->sum);
    sums->highest = fmax(sums->highest, sums->sum);
    sums->magnitudes += nominal;
    sums->largest = fmax(sums->largest, nominal);
    sums->flushable += fmin(fabs(a), fabs(b)) < FLT_MIN ? fabs(term) : 0;
}

typedef struct {
    double value, bound; // no rounding takes a finite result further from the value
    bool may_overflow;
} abft_element;

// alpha sum + addend + bias. Sums in binary32 may take any order. Narrower running sums are taken
// to cover consecutive terms, and to be rounded to D's format at most model->roundings times.
ABFT_ANYWHERE abft_element abft_element_of(const abft_tensor_model *model,
                                           const abft_element_sums *sums, double alpha,
                                           double addend, double bias) {
    double scale = fabs(alpha), added = fabs(addend) + fabs(bias), all = sums->magnitudes;
    double range = fmax(sums->highest - sums->lowest, sums->largest);
    double error = (expm1((model->k + 16) * 0x1p-23) + 4.01 * model->input_unit) * all +
                   sums->flushable + 2 * (model->k + 1) * FLT_MIN;
    if (model->sum_unit > 0x1p-23) {
        error += fmin(2 * all, expm1(1.1 * (model->k + model->terms) * model->sum_unit) * range);
    }
    abft_element element;
    element.value = alpha * sums->sum + addend + bias;
    element.bound =
        scale * error + 0x1p-21 * added + model->output_unit * scale * (all + error) +
        expm1(model->roundings * model->output_unit) * (scale * (range + error) + added) +
        model->roundings * model->least_output * fmax(1.0, scale);
    element.may_overflow =
        !(fmax(1.0, scale) * (all + error) + added + element.bound < model->largest_output);
    if (scale != 0 && !(scale >= FLT_MIN && scale <= FLT_MAX)) {
        element.bound = INFINITY;
    }
    return element;
}

typedef enum {
    ABFT_ELEMENT_PLAUSIBLE,
    ABFT_ELEMENT_WRONG,
    ABFT_ELEMENT_UNKNOWN
} abft_element_verdict;

// What a computed element is, beside its recomputation.
ABFT_ANYWHERE abft_element_verdict abft_judge_element(abft_element element, double found) {
    if (!isfinite(element.value + element.bound) || (!isfinite(found) && element.may_overflow)) {
        return ABFT_ELEMENT_UNKNOWN;
    }
    return fabs(found - element.value) <= element.bound ? ABFT_ELEMENT_PLAUSIBLE
                                                        : ABFT_ELEMENT_WRONG;
}

#endif
