#include "sim/compile/network.h"

enum { FIRST_GATE = 4 };

// A table's inputs and gates, each after those that it reads: the constant, three inputs, the
// gates.
typedef struct {
    uint32_t nodes[FIRST_GATE + LF_MOST_CUT_GATES];
    struct {
        uint8_t select, low, high, invert;
    } gates[FIRST_GATE + LF_MOST_CUT_GATES];
    uint8_t count;
} cone;

typedef struct {
    uint32_t gate, table;
    uint32_t bits; // as from evaluate_cone
} held_gate;

typedef struct {
    const lf_program *program;
    lf_network *network;
    held_gate *held;
    size_t held_count, held_capacity;
} builder;

static uint8_t place_in_cone(const lf_program *program, cone *inside, uint32_t node) {
    for (uint8_t i = 0; i < inside->count; i++)
        if (inside->nodes[i] == node)
            return i;
    lf_node gate = program->nodes[node];
    uint8_t select = place_in_cone(program, inside, gate.select);
    uint8_t low = place_in_cone(program, inside, gate.low);
    uint8_t high = place_in_cone(program, inside, gate.high);
    uint8_t place = inside->count++;
    inside->nodes[place] = node;
    inside->gates[place].select = select;
    inside->gates[place].low = low;
    inside->gates[place].high = high;
    inside->gates[place].invert = gate.invert != 0;
    return place;
}

static void find_cone(const builder *self, uint32_t node, cone *inside) {
    const uint32_t *in = self->network->tables[node].in;
    inside->nodes[0] = 0;
    for (int i = 0; i < 3; i++)
        inside->nodes[1 + i] = in[i];
    inside->count = FIRST_GATE;
    place_in_cone(self->program, inside, node);
}

// The table's bits with each action on the gate at `struck`, a byte for each; then without any.
static uint32_t evaluate_cone(const cone *inside, unsigned struck) {
    uint32_t values[FIRST_GATE + LF_MOST_CUT_GATES] = {0, 0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0};
    for (unsigned i = FIRST_GATE; i < inside->count; i++) {
        uint32_t low = values[inside->gates[i].low];
        uint32_t high = values[inside->gates[i].high] ^ -(uint32_t)inside->gates[i].invert;
        values[i] = low ^ (values[inside->gates[i].select] & (low ^ high));
        if (i == struck)
            values[i] =
                (values[i] & 0xffff0000) ^ (0xffU << 8 * LF_HOLD_1 | 0xffU << 8 * LF_INVERT);
    }
    return values[inside->count - 1];
}

static void add_readers(const void *context, lf_lists *lists) {
    const builder *self = context;
    for (uint32_t node = self->program->first_gate; node < self->program->node_count; node++) {
        const lf_lut *table = &self->network->tables[node];
        for (int i = 0; table->used && i < 3 && table->in[i] != 0; i++)
            lf_lists_add(lists, table->in[i], node);
    }
}

static void add_holders(const void *context, lf_lists *lists) {
    const builder *self = context;
    for (size_t i = 0; i < self->held_count; i++)
        lf_lists_add(lists, self->held[i].gate, self->held[i].table);
}

static bool list_held_gates(builder *self, lf_error *err) {
    for (uint32_t node = self->program->first_gate; node < self->program->node_count; node++) {
        if (!self->network->tables[node].used)
            continue;
        cone inside;
        find_cone(self, node, &inside);
        if (!LF_RESERVE(self->held, self->held_capacity, self->held_count + inside.count, err))
            return false;
        uint32_t bits = 0;
        for (unsigned i = FIRST_GATE; i < inside.count; i++) {
            bits = evaluate_cone(&inside, i);
            self->held[self->held_count++] = (held_gate){inside.nodes[i], node, bits};
        }
        self->network->tables[node].bits = (uint8_t)(bits >> 8 * LF_ACTION_COUNT);
    }
    return true;
}

static bool fill_faulty_bits(const builder *self, lf_error *err) {
    lf_network *network = self->network;
    uint32_t *filled = NULL;
    if (!LF_NEW(network->faulty_bits, self->held_count, err) ||
        !LF_NEW(filled, self->program->node_count, err))
        return false;
    for (size_t i = 0; i < self->held_count; i++) {
        const held_gate *held = &self->held[i];
        uint8_t *faulty =
            network->faulty_bits[network->holders.start[held->gate] + filled[held->gate]++];
        for (int action = 0; action < LF_ACTION_COUNT; action++)
            faulty[action] = (uint8_t)(held->bits >> 8 * action);
    }
    free(filled);
    return true;
}

static bool choose_tables(const lf_graph *graph, uint32_t site_count, lf_lut *tables,
                          lf_error *err) {
    const lf_program *program = graph->program;
    bool *pinned = NULL;
    lf_cut *cuts = NULL;
    bool ok = LF_NEW(pinned, program->node_count, err) && LF_NEW(cuts, program->node_count, err);
    for (const uint32_t *start = program->site_start;
         ok && start < program->site_start + site_count; start++)
        for (uint32_t i = start[0]; i < start[1]; i++)
            pinned[lf_literal_node(program->site_literals[i])] = start[1] - start[0] > 1;
    ok = ok && lf_choose_cuts(graph, pinned, cuts, err);
    for (uint32_t node = program->node_count; ok && node-- > program->first_gate;) {
        tables[node].used |= graph->observed[node];
        for (int i = 0; tables[node].used && i < 3; i++) {
            uint32_t input = tables[node].in[i] = cuts[node].in[i];
            tables[input].used = input >= program->first_gate;
        }
    }
    free(pinned);
    free(cuts);
    return ok;
}

static bool assign_registers(const lf_graph *graph, lf_network *network, lf_error *err) {
    const lf_program *program = graph->program;
    const lf_lists *readers = &network->readers;
    // A stack, so that the register taken next is the one just read.
    uint32_t *spare = NULL, spare_count = 0;
    if (!LF_NEW(network->registers, program->node_count, err) ||
        !LF_NEW(spare, program->node_count, err))
        return false;
    for (uint32_t bit = 0; bit < graph->state_count; bit++)
        network->registers[program->first_state + bit] = 2 * bit;
    network->register_count = 2 * graph->state_count + 1;
    for (uint32_t node = program->first_gate; node < program->node_count; node++) {
        if (!network->tables[node].used)
            continue;
        for (int i = 3; i-- > 0;) {
            uint32_t input = network->tables[node].in[i];
            if (input >= program->first_gate && !graph->observed[input] &&
                readers->items[readers->start[input + 1] - 1] == node)
                spare[spare_count++] = network->registers[input];
        }
        network->registers[node] = spare_count ? spare[--spare_count] : network->register_count++;
    }
    network->register_count += graph->state_count;
    free(spare);
    return true;
}

bool lf_network_build(const lf_graph *graph, uint32_t site_count, lf_network *network,
                      lf_error *err) {
    uint32_t nodes = graph->program->node_count;
    builder self = {graph->program, .network = network};
    *network = (lf_network){0};
    bool ok = LF_NEW(network->tables, nodes, err) &&
              choose_tables(graph, site_count, network->tables, err) &&
              lf_lists_build(&network->readers, nodes, add_readers, &self, err) &&
              list_held_gates(&self, err) &&
              lf_lists_build(&network->holders, nodes, add_holders, &self, err) &&
              fill_faulty_bits(&self, err) && assign_registers(graph, network, err);
    free(self.held);
    if (!ok)
        lf_network_free(network);
    return ok;
}

void lf_network_free(lf_network *network) {
    free(network->tables);
    lf_lists_free(&network->readers);
    lf_lists_free(&network->holders);
    free(network->faulty_bits);
    free(network->registers);
    *network = (lf_network){0};
}
