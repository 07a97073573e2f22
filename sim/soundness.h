// Refuses operands on which the fault-free run itself has no defined result.
#ifndef SIM_SOUNDNESS_H
#define SIM_SOUNDNESS_H

#include "sim/work.h"

// Runs without any check: on the unit at hand if `other` is NULL, and else on one with those
// options.
typedef bool (*lf_plain_runner)(void *unit, const lf_unit_options *other, const lf_runs *runs,
                                lf_error *err);

// Fails, naming the cause, if on one of the operand sets a combinational loop does not settle, or
// an undriven net's value changes the result, the flags or `done`. It costs nothing for a design
// with neither.
bool lf_check_soundness(const lf_unit_options *options, lf_plain_runner run, void *unit,
                        const uint64_t *operands, size_t count, lf_error *err);

// A copy of a floating design's gates, with a pattern on the first `limit` undriven nets: all 1 for
// pattern 0, and else random. The caller frees it; NULL on failure.
lf_gate *lf_raise_undriven(const lf_netlist *floating, unsigned pattern, uint32_t limit,
                           lf_error *err);

#endif
