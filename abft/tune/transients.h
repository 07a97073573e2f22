// A run of the product in which several operations are struck.
#ifndef ABFT_TUNE_TRANSIENTS_H
#define ABFT_TUNE_TRANSIENTS_H

#include "abft/tune/injector.h"

// Makes `run` from `clean`. The strikes, drawn on `clean` and no two on one operation, get sorted;
// one whose operands an earlier one changed is simulated again. With LF_C_ONLY, only C is valid.
bool lf_run_with_strikes(const lf_injector *injector, const lf_product *clean, lf_scope scope,
                         lf_strike *strikes, size_t count, lf_product *run, bool *hung,
                         lf_error *err);

// Negative if the first comes earlier in a run.
int lf_place_order(lf_place first, lf_place second);

#endif
