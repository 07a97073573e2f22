#include "sim/schedule/pairs.h"

// Giving up only leaves a node to be followed by itself.
enum { MOST_SEARCH_STEPS = 64 };

static uint8_t with_input_inverted(const lf_lut *table, uint32_t node) {
    unsigned input = table->in[0] == node ? 1 : table->in[1] == node ? 2 : 4, bits = 0;
    for (unsigned row = 0; row < 8; row++)
        bits |= (table->bits >> (row ^ input) & 1U) << row;
    return (uint8_t)bits;
}

// The tables that read the node or have it inside, if those are two.
static bool list_tables(const lf_network *network, uint32_t node, lf_table_pair *pair) {
    const lf_lists *holders = &network->holders, *readers = &network->readers;
    uint32_t own = network->tables[node].used, count = 0;
    if (lf_lists_size(holders, node) - own + lf_lists_size(readers, node) != 2)
        return false;
    for (uint32_t i = holders->start[node] + own; i < holders->start[node + 1]; i++) {
        pair->tables[count] = holders->items[i];
        pair->bits[count++] = network->faulty_bits[i][LF_INVERT];
    }
    for (uint32_t i = readers->start[node]; i < readers->start[node + 1]; i++) {
        pair->tables[count] = readers->items[i];
        pair->bits[count++] = with_input_inverted(&network->tables[readers->items[i]], node);
    }
    return true;
}

static bool may_depend(const lf_network *network, uint32_t node, uint32_t on, int *steps) {
    if (node <= on)
        return node == on;
    const uint32_t *in = network->tables[node].in;
    return --*steps < 0 || may_depend(network, in[0], on, steps) ||
           may_depend(network, in[1], on, steps) || may_depend(network, in[2], on, steps);
}

// The values of the two tables' inputs, as 64 rows, for which each is flipped.
static void find_flips(const lf_network *network, const lf_table_pair *pair, uint64_t flips[2]) {
    static const uint64_t columns[6] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                        0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
    const uint32_t *first_in = network->tables[pair->tables[0]].in;
    for (int which = 0; which < 2; which++) {
        const lf_lut *table = &network->tables[pair->tables[which]];
        uint64_t in[3];
        for (int i = 0; i < 3; i++) {
            in[i] = table->in[i] ? columns[3 + i] : 0;
            for (int j = 0; j < 3; j++)
                if (table->in[i] && table->in[i] == first_in[j])
                    in[i] = columns[j];
        }
        flips[which] = lf_look_up(table->bits ^ pair->bits[which], in[0], in[1], in[2]);
    }
}

bool lf_find_pair(const lf_network *network, uint32_t node, lf_table_pair *pair) {
    if (!list_tables(network, node, pair))
        return false;
    uint32_t first = pair->tables[0], second = pair->tables[1];
    int steps = MOST_SEARCH_STEPS;
    if (!lf_network_exposes(network, first) || !lf_network_exposes(network, second) ||
        may_depend(network, LF_MAX(first, second), LF_MIN(first, second), &steps))
        return false;
    uint64_t flips[2];
    find_flips(network, pair, flips);
    if ((flips[1] & ~flips[0]) == 0)
        return true;
    *pair = (lf_table_pair){{second, first}, {pair->bits[1], pair->bits[0]}};
    return (flips[0] & ~flips[1]) == 0;
}
