// Operand sets from the user's own tensors.
#include "base/base.h"
#include "characterize/stimulus/operands.h"

#include <string.h>

static const uint64_t purpose = 0x74656e736f7273; // "tensors"

static void draw_step(const lf_matrix *a, const lf_matrix *b, const lf_operation *operation,
                      lf_random random, uint64_t *set) {
    lf_dot dot = operation->dot;
    size_t words = lf_words(operation->format.bits), inner = a->columns;
    size_t row = lf_random_below(&random, a->rows), column = lf_random_below(&random, b->columns);
    size_t last = lf_random_below(&random, (inner + dot.terms - 1) / dot.terms);
    uint64_t *c = set + 2 * words;
    for (size_t block = 0; block <= last; block++) {
        if (block > 0)
            *c = lf_is_h100_dot(dot)
                     ? lf_h100_dot(dot, set, set + words, (uint32_t)*c)
                     : lf_float_bits(dot.accumulator, lf_dot_sum(dot, set, set + words, *c, NULL));
        memset(set, 0, 2 * words * sizeof *set);
        for (size_t i = 0, k = block * dot.terms; i < dot.terms && k < inner; i++, k++) {
            lf_put_element(dot.element, set, i,
                           lf_float_bits(dot.element, a->values[row * inner + k]));
            lf_put_element(dot.element, set + words, i,
                           lf_float_bits(dot.element, b->values[k * b->columns + column]));
        }
    }
}

bool lf_operands_of_product(const char *path_a, const char *path_b, const lf_operation *operation,
                            uint64_t seed, size_t count, uint64_t **operands, lf_error *err) {
    if (!operation->dot.terms)
        return LF_FAIL_USAGE(err,
                             "--matrix-a and --matrix-b are for the operation dot, not %s; "
                             "'lineflip run --record' gives operands of add, mul and fma",
                             operation->name);
    lf_matrix a = {0}, b = {0};
    size_t words = lf_operand_set_words(operation);
    bool ok = lf_tensor_read(path_a, operation->dot.element, &a, err) &&
              lf_tensor_read(path_b, operation->dot.element, &b, err) &&
              (a.columns == b.rows ||
               LF_FAIL(err, "%s has %zu columns, but %s has %zu rows (transpose it?)", path_a,
                       a.columns, path_b, b.rows)) &&
              (*operands = lf_calloc(count, words * sizeof **operands, err));
    for (size_t i = 0; ok && i < count; i++)
        draw_step(&a, &b, operation, lf_random_stream(seed, purpose, i), *operands + i * words);
    free(a.values);
    free(b.values);
    return ok;
}
