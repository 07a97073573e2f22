#ifndef TESTS_BENCH_ABFT_MEDIAN_H
#define TESTS_BENCH_ABFT_MEDIAN_H

#include "tests/bench/redundancy/median.h"

static inline double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

#endif
