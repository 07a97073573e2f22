// Seeded designs that are legal but as awkward as can be, for comparing engines.
#ifndef TESTS_SUPPORT_RANDOM_DESIGN_H
#define TESTS_SUPPORT_RANDOM_DESIGN_H

#include "base/base.h"
#include "tests/support/circuit.h"

// Of each eight seeds, one is combinational, four have plain rising-edge flip-flops only, and three
// add latches, gated clocks, falling edges and asynchronous pins. Every rounding mode has a code,
// and a fault-free run always signals `done`.
circuit *random_design(uint64_t seed);

// Whether the seed gives one of the three.
static inline bool random_design_is_exotic(uint64_t seed) {
    return seed % 8 >= 5;
}

// A dozen gates or two: a data path with feedback, steered by control that no operand reaches. Rare
// meetings of a long fault with the engines' shortcuts are far likelier here, for the time spent.
circuit *random_machine(uint64_t seed);

// A pipeline of adders, with and without register enables.
circuit *random_datapath(uint64_t seed);

// An accumulator that is loaded and then goes round for some cycles.
circuit *random_loop(uint64_t seed);

// Fills one operand set.
void random_operands(const lf_operation *operation, lf_random *random, uint64_t *operands);

// The seeds that a test tries: `usual` of them times $LINEFLIP_SEEDS (default 1), or only
// $LINEFLIP_SEED. A sanitized run takes a third as many.
typedef struct {
    uint64_t first, end;
} seed_range;

seed_range test_seeds(uint64_t usual);

#endif
