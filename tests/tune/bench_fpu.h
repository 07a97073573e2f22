// A design ready to be struck, for the tests that need a netlist.
#ifndef TESTS_TUNE_BENCH_FPU_H
#define TESTS_TUNE_BENCH_FPU_H

#include "abft/tune/injector.h"

typedef struct {
    lf_design design;
    lf_fpu fpu;
    lf_injector injector;
} bench_fpu;

#define ONE_CYCLE_FLIPS ((lf_fault_plan){LF_FLIP, 0, LF_FOREVER, 1})

// Keeps every `stride`th site. The name "example" is the serial multiplier, whose latency varies.
void bench_fpu_open(bench_fpu *bench, const char *name, lf_fault_plan plan, size_t stride);
void bench_fpu_close(bench_fpu *bench);

#endif
