#include "sim/schedule/tape.h"

// A function of up to three leaves: slots, or LF_IN_REGISTER and a node. Spare leaves are 0.
typedef struct {
    uint32_t leaves[3];
    uint8_t bits;
} formula;

enum { FIRST_LEAF = 0xaa };
static const uint8_t columns[3] = {FIRST_LEAF, 0xcc, 0xf0};

typedef struct {
    formula value;
    float cost;    // its share of the steps that it takes
    uint32_t uses; // by steps to come, and by the next cycle
    uint32_t place;
    bool is_home; // of a bit in the next cycle
} tape_node;

typedef struct {
    const lf_program *program;
    const lf_network *network;
    lf_clean_run *clean;
    const lf_frame *frame;
    tape_node *nodes;
    uint32_t *tables, table_count; // those of this cycle that may get a step
    uint32_t *spare, spare_count, next_register;
    size_t step_count, step_capacity, home_count, home_capacity;
} builder;

static bool is_data(const lf_frame *frame, uint32_t node) {
    return (frame->marks[node] & (LF_NEEDED | LF_CONTROL)) == LF_NEEDED;
}

// Whether the stored bits are needed in more than two cycles on average.
static bool is_iterative(const lf_program *program, const lf_clean_run *clean) {
    size_t bits = 0, uses = 0;
    for (uint32_t node = program->first_state; node < program->first_gate; node++) {
        size_t before = uses;
        for (uint32_t cycle = 1; cycle <= clean->last_end; cycle++)
            uses += is_data(&clean->frames[cycle], node);
        bits += uses > before;
    }
    return uses > 2 * bits;
}

static formula just(uint32_t leaf) {
    if (leaf == LF_SLOT_0 || leaf == LF_SLOT_1)
        return (formula){.bits = leaf == LF_SLOT_1 ? 0xff : 0};
    return (formula){{leaf}, FIRST_LEAF};
}

static formula without_idle_leaves(formula whole) {
    formula kept = {0};
    uint8_t in[3] = {0};
    for (unsigned i = 0, count = 0; i < 3; i++) {
        if ((whole.bits ^ whole.bits << (1 << i)) & columns[i]) {
            in[i] = columns[count];
            kept.leaves[count++] = whole.leaves[i];
        }
    }
    kept.bits = (uint8_t)lf_look_up(whole.bits, in[0], in[1], in[2]);
    return kept;
}

// A table of three formulas; false if they have more than three leaves together.
static bool compose(uint8_t bits, const formula parts[3], formula *whole) {
    uint8_t values[3];
    *whole = (formula){0};
    for (int part = 0; part < 3; part++) {
        uint8_t in[3] = {0};
        for (int i = 0; i < 3 && parts[part].leaves[i] != 0; i++) {
            int at = 0;
            while (at < 3 && whole->leaves[at] != 0 && whole->leaves[at] != parts[part].leaves[i])
                at++;
            if (at == 3)
                return false;
            whole->leaves[at] = parts[part].leaves[i];
            in[i] = columns[at];
        }
        values[part] = (uint8_t)lf_look_up(parts[part].bits, in[0], in[1], in[2]);
    }
    whole->bits = (uint8_t)lf_look_up(bits, values[0], values[1], values[2]);
    *whole = without_idle_leaves(*whole);
    return true;
}

static tape_node *node_at(const builder *self, uint32_t leaf) {
    return leaf & LF_IN_REGISTER ? &self->nodes[leaf - LF_IN_REGISTER] : NULL;
}

// A node's value by one leaf at most. What is not needed may have any value.
static formula refer_to(const builder *self, uint32_t node) {
    if (!(self->frame->marks[node] & LF_NEEDED))
        return just(LF_SLOT_0);
    if (node < self->program->first_state || !is_data(self->frame, node))
        return just(self->frame->slots[node]);
    return self->nodes[node].value.leaves[1] ? just(LF_IN_REGISTER | node)
                                             : self->nodes[node].value;
}

static float cost_of(const builder *self, formula value) {
    float cost = value.leaves[1] ? 1.0F : 0.0F;
    for (int i = 0; i < 3; i++)
        cost += node_at(self, value.leaves[i]) ? node_at(self, value.leaves[i])->cost : 0;
    return cost;
}

// Control that has become constant leaves room in a table for those before it.
static void simplify_table(builder *self, uint32_t node) {
    const lf_lut *table = &self->network->tables[node];
    formula inputs[3], plain, best;
    for (int i = 0; i < 3; i++)
        inputs[i] = refer_to(self, table->in[i]);
    compose(table->bits, inputs, &plain);
    best = plain;
    for (unsigned taken = 1; plain.leaves[1] && taken < (plain.leaves[2] ? 8U : 4U); taken++) {
        for (int i = 0; i < 3; i++) {
            bool is_table = plain.leaves[i] >= (LF_IN_REGISTER | self->program->first_gate);
            inputs[i] = taken >> i & 1 && is_table ? node_at(self, plain.leaves[i])->value
                                                   : just(plain.leaves[i]);
        }
        formula merged;
        if (compose(plain.bits, inputs, &merged) && cost_of(self, merged) < cost_of(self, best))
            best = merged;
    }
    if (!((best.leaves[0] | best.leaves[1] | best.leaves[2]) & LF_IN_REGISTER))
        best = just(self->frame->slots[node]);
    uint32_t readers = LF_MAX(lf_lists_size(&self->network->readers, node), 1U);
    self->nodes[node] = (tape_node){best, .cost = cost_of(self, best) / (float)readers};
    if (best.leaves[1])
        self->tables[self->table_count++] = node;
}

static formula next_value(const builder *self, uint32_t node) {
    lf_literal next = self->program->next[node - self->program->first_state];
    formula value = refer_to(self, lf_literal_node(next));
    value.bits ^= next & 1 ? 0xff : 0;
    return value;
}

static void use_leaves(builder *self, formula value) {
    for (int i = 0; i < 3; i++)
        if (node_at(self, value.leaves[i]))
            node_at(self, value.leaves[i])->uses++;
}

static uint32_t take_register(builder *self) {
    return self->spare_count ? self->spare[--self->spare_count] : self->next_register++;
}

static bool add_step(builder *self, formula value, uint32_t *place, lf_error *err) {
    if (!LF_RESERVE(self->clean->steps, self->step_capacity, self->step_count + 1, err))
        return false;
    lf_step *step = &self->clean->steps[self->step_count++];
    for (int i = 0; i < 3; i++) {
        tape_node *input = node_at(self, value.leaves[i]);
        step->in[i] = input ? LF_IN_REGISTER | input->place : value.leaves[i];
        if (input && --input->uses == 0)
            self->spare[self->spare_count++] = input->place;
    }
    step->bits = value.bits;
    *place = take_register(self);
    step->out = *place % (1U << 24);
    return true;
}

static bool add_home(builder *self, uint32_t node, bool inverted, uint32_t place, lf_error *err) {
    if (!LF_RESERVE(self->clean->homes, self->home_capacity, self->home_count + 1, err))
        return false;
    self->clean->homes[self->home_count++] = (lf_home){node, place, inverted};
    return true;
}

// A bit stays where its value is. One that shares its value, or is sure to be right, gets a copy:
// a leap may begin with any bit wrong.
static bool house_bit(builder *self, uint32_t node, lf_error *err) {
    formula value = next_value(self, node);
    tape_node *source = node_at(self, value.leaves[0]);
    if (source && !source->is_home) {
        source->is_home = true;
        return add_home(self, node, value.bits != FIRST_LEAF, source->place, err);
    }
    uint32_t place = 0;
    return add_step(self, value, &place, err) && add_home(self, node, false, place, err);
}

static bool is_computed(const builder *self, uint32_t node) {
    return is_data(self->frame + 1, node) &&
           next_value(self, node).leaves[0] >= (LF_IN_REGISTER | self->program->first_gate);
}

static void simplify_cycle(builder *self) {
    const lf_program *program = self->program;
    const lf_home *homes = self->clean->homes;
    for (size_t i = self->frame->first_home; i < self->home_count; i++) {
        formula value = just(LF_IN_REGISTER | homes[i].node);
        value.bits ^= homes[i].inverted ? 0xff : 0;
        self->nodes[homes[i].node] = (tape_node){value, .place = homes[i].place};
    }
    self->table_count = 0;
    for (uint32_t node = program->first_gate; node < program->node_count; node++)
        if (is_data(self->frame, node) && self->network->tables[node].used)
            simplify_table(self, node);
}

// Counts the uses of what the next cycle needs, and frees the registers of bits that have none.
static void count_uses(builder *self) {
    for (uint32_t node = self->program->first_state; node < self->program->first_gate; node++)
        if (is_data(self->frame + 1, node))
            use_leaves(self, next_value(self, node));
    for (uint32_t i = self->table_count; i-- > 0;)
        if (self->nodes[self->tables[i]].uses)
            use_leaves(self, self->nodes[self->tables[i]].value);
    for (size_t i = self->frame->first_home; i < self->home_count; i++)
        if (self->nodes[self->clean->homes[i].node].uses == 0)
            self->spare[self->spare_count++] = self->clean->homes[i].place;
}

static bool add_cycle(builder *self, uint32_t cycle, lf_error *err) {
    lf_frame *next = &self->clean->frames[cycle + 1];
    self->frame = next - 1;
    simplify_cycle(self);
    count_uses(self);
    bool ok = true;
    for (uint32_t i = 0; ok && i < self->table_count; i++) {
        tape_node *table = &self->nodes[self->tables[i]];
        ok = table->uses == 0 || add_step(self, table->value, &table->place, err);
    }
    next->first_home = (uint32_t)self->home_count;
    for (uint32_t node = self->program->first_state; ok && node < self->program->first_gate; node++)
        ok = !is_data(next, node) || house_bit(self, node, err);
    next->end_home = (uint32_t)self->home_count;
    for (uint32_t node = self->program->first_state; node + 1 < self->program->first_gate; node++)
        next->marks[node] |=
            is_computed(self, node) && is_computed(self, node + 1) ? LF_CARRIES : 0;
    next->first_step = (uint32_t)self->step_count;
    return ok;
}

static size_t bytes_so_far(const builder *self) {
    return self->step_count * sizeof(lf_step) + self->home_count * sizeof(lf_home);
}

static bool fits(const builder *self, size_t bytes) {
    return self->next_register <= self->network->register_count && bytes_so_far(self) <= bytes;
}

bool lf_tape_build(const lf_graph *graph, const lf_network *network, size_t *spare_bytes,
                   lf_clean_run *clean, lf_error *err) {
    const lf_program *program = graph->program;
    lf_tape_free(clean);
    if (!is_iterative(program, clean))
        return true;
    builder self = {program, network, clean, .next_register = 2 * graph->state_count};
    bool ok = LF_NEW(self.nodes, program->node_count, err) &&
              LF_NEW(self.tables, program->node_count, err) &&
              LF_NEW(self.spare, (size_t)program->node_count + graph->state_count, err);
    lf_frame *first = &clean->frames[1];
    for (uint32_t node = program->first_state; ok && node < program->first_gate; node++)
        ok = !is_data(first, node) || add_home(&self, node, false, take_register(&self), err);
    first->first_step = first->first_home = 0;
    first->end_home = (uint32_t)self.home_count;
    for (uint32_t cycle = 1; ok && cycle < clean->last_end && fits(&self, *spare_bytes); cycle++)
        ok = add_cycle(&self, cycle, err);
    if (ok && fits(&self, *spare_bytes))
        *spare_bytes -= bytes_so_far(&self);
    else
        lf_tape_free(clean);
    free(self.nodes);
    free(self.tables);
    free(self.spare);
    return ok;
}

void lf_tape_free(lf_clean_run *clean) {
    free(clean->steps);
    free(clean->homes);
    clean->steps = NULL;
    clean->homes = NULL;
}
