// What IEEE 754 says an operation gives, computed with MPFR.
#ifndef CHARACTERIZE_IEEE_H
#define CHARACTERIZE_IEEE_H

#include "netlist/design.h"

// Whether the operation has a float format and is one of add, sub, mul, div, sqrt and fma.
bool lf_ieee_applies(const lf_operation *operation);

// The result for one operand set, and its flags. Tininess is detected before rounding, and a NaN
// result is the canonical one.
uint64_t lf_ieee_result(const lf_operation *operation, lf_rounding rounding,
                        const uint64_t *operands, uint8_t *flags);

// Whether a unit's result is right; any NaN stands for any other.
bool lf_ieee_agrees(lf_format format, uint64_t expected, uint64_t result);

#endif
