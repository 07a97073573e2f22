// A chain is a sequential sum or dot product, seen as numbered floating-point operations.
// Numbers of every format are held in doubles, which represent them exactly.
#ifndef ABFT_TUNE_MODEL_CHAIN_H
#define ABFT_TUNE_MODEL_CHAIN_H

#include "abft/tune/model/blocks.h"
#include "base/base.h"

#include <math.h>
#include <string.h>

typedef enum { LF_ADD, LF_SUB, LF_MUL, LF_FMA, LF_DOT, LF_ARITHMETIC_COUNT } lf_arithmetic;

extern const char *const lf_arithmetic_names[LF_ARITHMETIC_COUNT];

// The operands of a dot unit, packed in the product that they come from.
typedef struct {
    const lf_blocking *blocking;
    const uint64_t *a, *b;
} lf_blocks;

typedef struct {
    lf_arithmetic kind;
    double a, b, c;
    lf_blocks blocks; // for LF_DOT, in place of a and b
} lf_flop;

// A sum is x0 + x1 + ..., less `*minus` if there is one. A dot product multiplies each pair and
// adds it to those before; a fused one starts from +0. So does one of blocks, whose `length`
// counts those, and whose value is rounded to the format of C.
typedef struct {
    lf_format format;
    bool fused; // binary64 and binary32 only
    size_t length;
    const double *x, *y; // `y` is NULL in a sum
    size_t x_stride, y_stride;
    const double *minus;
    lf_blocks blocks; // the first ones; all NULL in a scalar chain
    double *out;
} lf_chain;

// Where a chain stands before operation `step`.
typedef struct {
    size_t step;
    double sum, term;
} lf_cursor;

// The magnitude without its fraction; 0 for a subnormal double.
static inline double lf_power_below(double value) {
    union {
        double value;
        uint64_t bits;
    } number = {value};
    number.bits &= UINT64_C(0x7ff) << 52;
    return number.value;
}

// Of a format narrower than binary64.
static inline double lf_least_normal(lf_format format) {
    union {
        uint64_t bits;
        double value;
    } number = {(UINT64_C(1025) - (UINT64_C(1) << (format.exponent_bits - 1))) << 52};
    return number.value;
}

// A double has over twice the digits of any narrower format, so rounding a sum or product of two
// such numbers a second time gives the correctly rounded result.
static inline double lf_round_to(lf_format format, double value) {
    if (format.bits == 64)
        return value;
    if (format.bits == 32)
        return (float)value;
    double power = lf_power_below(value), least = lf_least_normal(format);
    if (power * least > 1) // near overflow, or not finite
        return lf_float_value(format, lf_float_bits(format, value));
    // A double of this size has the format's last place.
    double shift = LF_MAX(power, least) * (double)(UINT64_C(1) << (52 - lf_fraction_bits(format)));
    return copysign((fabs(value) + shift) - shift, value);
}

// As lf_float_bits, for a value that is already in the format.
static inline uint64_t lf_pack(lf_format format, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (format.bits != 32)
        return format.bits == 64 ? bits : lf_float_bits(format, value);
    float narrow = (float)value;
    uint32_t word = 0;
    memcpy(&word, &narrow, sizeof word);
    return word;
}

// The reverse of lf_pack.
static inline double lf_unpack(lf_format format, uint64_t bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    if (format.bits != 32)
        return format.bits == 64 ? value : lf_float_value(format, bits);
    uint32_t word = (uint32_t)bits;
    float narrow = 0;
    memcpy(&narrow, &word, sizeof narrow);
    return narrow;
}

// As a bitwise comparison of replicas sees it: -0 is not +0.
static inline bool lf_identical(double first, double second) {
    return lf_pack(LF_BINARY64, first) == lf_pack(LF_BINARY64, second);
}

// `value` with the bits of `error` inverted.
static inline double lf_corrupt(lf_format format, double value, uint64_t error) {
    return lf_unpack(format, lf_pack(format, value) ^ error);
}

// The IEEE 754 result, to nearest even, or that of a dot unit's model.
double lf_flop_result(lf_format format, lf_flop flop);

// How many operations the chain has.
size_t lf_chain_steps(const lf_chain *chain);

// How many of the chain's operations are of one kind, and the step of the `index`th of those.
size_t lf_chain_count(const lf_chain *chain, lf_arithmetic kind);
size_t lf_chain_step_of(const lf_chain *chain, lf_arithmetic kind, size_t index);

// The cursor before the first operation.
lf_cursor lf_chain_start(const lf_chain *chain);

// The operation at the cursor, with its operands.
lf_flop lf_chain_flop(const lf_chain *chain, const lf_cursor *cursor);

// Takes `result`, right or wrong, for the operation at the cursor.
void lf_chain_accept(const lf_chain *chain, lf_cursor *cursor, double result);

// Runs fault-free up to operation `step`.
void lf_chain_seek(const lf_chain *chain, lf_cursor *cursor, size_t step);

// Runs fault-free to the end; returns the chain's value.
double lf_chain_finish(const lf_chain *chain, lf_cursor cursor);

typedef struct {
    lf_chain chain;
    lf_cursor cursor;
} lf_walk;

// Takes chains of a unit that is its own model to their ends, side by side, which its netlist does
// far faster than one by one.
void lf_walk_blocks(lf_walk *walks, size_t count);

// The chain's value if the operation at the cursor gives `result`.
double lf_chain_finish_with(const lf_chain *chain, const lf_cursor *cursor, double result);

// The value of a scalar chain that is not fused if the input at address `input` were `value`.
double lf_chain_value_with(const lf_chain *chain, const double *input, double value);

#endif
