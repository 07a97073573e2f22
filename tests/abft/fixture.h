// Matrices, a plain GEMM and a faulty one, for the tests and benchmarks of libabft.
#ifndef TESTS_ABFT_FIXTURE_H
#define TESTS_ABFT_FIXTURE_H

#include "abft/lib/handle/handle.h"
#include "base/base.h"

typedef enum {
    UNIFORM,
    SIGNED,
    NORMAL,
    SCALED_LINES,    // each row of A and column of B by its own factor, over 12 decades
    SCALED_ELEMENTS, // each element by its own
    CONSTANT,
    ONE_DECIMAL,
    FAMILIES
} family;

extern const char *const family_names[FAMILIES];

// Uniform, with both ends.
int between(lf_random *random, int least, int most);

// Rows are the lines that SCALED_LINES scales.
void fill(abft_view matrix, family kind, double scale, lf_random *random);

// A GEMM with its matrices. Gaps due to the leading dimensions hold NaN.
typedef struct {
    abft_call call;
    abft_product product;
    size_t a_size, b_size, c_size; // in bytes
} problem;

// Takes the call's shape and scalars; leading dimensions exceed the least by `gap`.
problem problem_new(abft_call call, int gap, family kind, lf_random *random);
// Row-major, binary64, alpha = 1, beta = 0.
abft_call plain_call(int m, int n, int k);
// Any format, layout, transpositions and scalars; dimensions from `least` to `most`.
abft_call random_call(lf_random *random, int least, int most);
// A times its transpose.
problem gram_problem(abft_view a);
void problem_free(problem *self);

void *allocate(size_t size);
void *duplicate(const void *data, size_t size);

// Through abft_dgemm or abft_sgemm.
abft_status protected_gemm(abft_handle *handle, const abft_call *call);

// Each element is one sum in order, without FMA.
void sequential_gemm(const abft_call *call);

// Lets the handle compute with `multiply`, then calls `strike`, unless NULL, on the result.
typedef struct injector injector;
struct injector {
    void (*multiply)(const abft_call *call);
    void (*strike)(injector *self, const abft_product *product);
    void *context;
    size_t calls; // before this one
};

abft_backend injecting_backend(injector *self);
void inject(abft_handle *handle, injector *self);

// Each check's residual over its threshold, for a finished product with beta = 0.
typedef struct {
    double sum, largest;
    size_t alarms;
} quotients;

quotients screen_quotients(abft_handle *handle, const abft_profile *profile,
                           const abft_product *product);

void flip_bit(const abft_view *matrix, size_t row, size_t column, unsigned bit);

#endif
