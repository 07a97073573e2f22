// One operation lowered to what the fast engines run: a single feed-forward pass per cycle, from
// the stored bits and inputs to the outputs and the next stored bits. Latches, gated clocks,
// falling edges and asynchronous resets are all unrolled into that pass.
#ifndef SIM_COMPILE_PROGRAM_H
#define SIM_COMPILE_PROGRAM_H

#include "netlist/netlist.h"
#include "sim/compile/inline.h"

// 2 * node, plus 1 if inverted. Node 0 is the constant 0.
typedef uint32_t lf_literal;

LF_INLINE uint32_t lf_literal_node(lf_literal literal) {
    return literal >> 1;
}

// Every gate has one form, so engines need no dispatch:  select ? high ^ invert : low.
// All three are earlier nodes.
typedef struct {
    uint32_t select, low, high;
    uint32_t invert;
} lf_node;

// From `cycle` on, input node `node` is bit `bit` of the operand set's words.
#define LF_INPUT_0 (UINT32_MAX - 1)
#define LF_INPUT_1 UINT32_MAX
typedef struct {
    uint32_t cycle, node;
    uint32_t bit; // or LF_INPUT_0, LF_INPUT_1
} lf_input_change;

// Nodes are numbered: the constant, the inputs, the stored bits, the gates.
typedef struct {
    uint32_t first_state; // stored bit i of the netlist is node first_state + i
    uint32_t first_gate, node_count;
    lf_node *nodes;   // [node_count]; zero below first_gate. Gates that feed nothing are left out.
    uint8_t *initial; // [first_gate]: inputs and stored bits as the reset phases leave them
    lf_literal *next; // [stored bit]: its value at the end of the cycle

    lf_literal *result;
    uint32_t result_bits;
    lf_literal flags[LF_FLAG_COUNT]; // the constant 0 where absent
    lf_literal done;
    uint32_t from, timeout;

    lf_input_change *changes; // sorted by cycle; at most one for a node and cycle
    size_t change_count;
    size_t operand_words, used_words; // in one operand set; up to the last that drives an input

    // Site s is the literals site_literals[site_start[s] .. site_start[s + 1] - 1]: none if it
    // feeds nothing, several if clock phases see different values on it. Each is a gate of that
    // site alone, in ascending order, and all that the site's readers see passes through them.
    uint32_t *site_start;
    lf_literal *site_literals;
} lf_program;

// Refuses, by name, what one pass cannot reproduce: a loop through open latches or asynchronous
// pins, a clock that can glitch, or one that does not come from the clock port.
bool lf_program_build(const lf_design *design, const lf_operation *operation, lf_rounding rounding,
                      lf_program *program, lf_error *err);

// A zeroed program is fine.
void lf_program_free(lf_program *program);

// The cycle of `done` if no operand has a say in it, and else the timeout.
bool lf_program_latest_end(const lf_program *program, uint32_t *cycle, lf_error *err);

#endif
