// A program as tables of three inputs, about one for every two gates. A table has the number and
// the value of the last gate that it stands for; the others are inside it, and may be in several.
// A fault on a node is a change of the tables that hold it, so nothing is lost by this.
#ifndef SIM_COMPILE_NETWORK_H
#define SIM_COMPILE_NETWORK_H

#include "sim/compile/cuts.h"

// What a fault does to a node.
typedef enum { LF_HOLD_0, LF_HOLD_1, LF_INVERT, LF_ACTION_COUNT } lf_action;

typedef struct {
    uint32_t in[3]; // 0 where there are fewer
    uint8_t bits;   // bit a + 2 b + 4 c is the value for inputs a, b, c
    bool used;      // else the node is no table
} lf_lut;

// The value of a table with these bits, in each of 64 lanes.
static inline uint64_t lf_look_up(unsigned bits, uint64_t a, uint64_t b, uint64_t c) {
    uint64_t value = 0;
    for (unsigned row = 0; row < 8; row++)
        value |= -(uint64_t)(bits >> row & 1) & (row & 1 ? a : ~a) & (row & 2 ? b : ~b) &
                 (row & 4 ? c : ~c);
    return value;
}

typedef struct {
    lf_lut *tables;   // [node]
    lf_lists readers; // tables, ascending, each once
    // The tables that hold a gate, ascending, so its own is first; and for each such item the
    // table's bits under each action. No table holds two nodes of one site.
    lf_lists holders;
    uint8_t (*faulty_bits)[LF_ACTION_COUNT];
    // Where a faulty value is kept. A register is reused once its last reader has run, which keeps
    // the values in the cache. Stored bit i alternates between 2 i and 2 i + 1. The count has
    // one to spare for each stored bit, as a tape keeps those among the tables' registers.
    uint32_t *registers;
    uint32_t register_count;
} lf_network;

// `site_count` is the netlist's.
bool lf_network_build(const lf_graph *graph, uint32_t site_count, lf_network *network,
                      lf_error *err);

// A zeroed network is fine.
void lf_network_free(lf_network *network);

// Whether all that reads the gate reads its table.
static inline bool lf_network_exposes(const lf_network *network, uint32_t node) {
    return network->tables[node].used && lf_lists_size(&network->holders, node) == 1;
}

#endif
