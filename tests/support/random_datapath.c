#include "tests/support/random_design.h"

#include "base/base.h"

enum { ROOM = 512, WIDTH = 6, DATAPATH_STREAM = 0xadde, LOOP_STREAM = 0x100b };

typedef struct {
    circuit *circuit;
    lf_random random;
    lf_net lines[WIDTH]; // what the next cell may read
    lf_net valid;        // 1 in the cycle in which this stage works
} generator;

static uint32_t below(generator *self, uint32_t bound) {
    return (uint32_t)lf_random_below(&self->random, bound);
}

static lf_net gate(generator *self, uint8_t table, lf_net a, lf_net b) {
    return circuit_site(self->circuit, circuit_gate(self->circuit, table, a, b, LF_NET_0), NULL);
}

static lf_net mux(generator *self, lf_net low, lf_net high, lf_net select) {
    return circuit_site(self->circuit, circuit_gate(self->circuit, GATE_MUX, low, high, select),
                        NULL);
}

// The sum, and in `*neither` a line of it that the carry can share.
static lf_net xnor_of_nors(generator *self, lf_net a, lf_net b, lf_net *neither) {
    *neither = gate(self, GATE_NOR, a, b);
    lf_net only_b = gate(self, GATE_NOR, a, *neither);
    return gate(self, GATE_NOR, only_b, gate(self, GATE_NOR, b, *neither));
}

// An adder in one of the ways that they are built, whose outputs replace two of its inputs.
static void add_adder(generator *self) {
    uint32_t first = below(self, WIDTH), style = below(self, 4);
    lf_net *a = &self->lines[first], *b = &self->lines[(first + 1) % WIDTH],
           *c = &self->lines[(first + 2) % WIDTH];
    lf_net sum = 0, carry = 0;
    if (style == 0) {
        sum = gate(self, GATE_XOR, *a, *b);
        carry = gate(self, below(self, 2) ? GATE_AND : GATE_NOR, *a, *b);
    } else if (style == 1) {
        lf_net first_neither = 0, second_neither = 0;
        sum = xnor_of_nors(self, xnor_of_nors(self, *a, *b, &first_neither), *c, &second_neither);
        carry = gate(self, GATE_NOR, first_neither, second_neither);
    } else {
        lf_net half = gate(self, GATE_XOR, *a, *b), both = gate(self, GATE_AND, *a, *b);
        sum = gate(self, GATE_XNOR, half, *c);
        carry = style == 2 ? gate(self, GATE_OR, both, gate(self, GATE_AND, half, *c))
                           : mux(self, both, *c, half);
    }
    *a = sum;
    *b = carry;
    // Or the third input would have readers outside the adder.
    if (style != 0 && below(self, 3))
        *c = gate(self, GATE_XOR, self->lines[(first + 3) % WIDTH],
                  self->lines[(first + 4) % WIDTH]);
}

static lf_net add_register(generator *self, lf_net data, bool with_enable) {
    lf_storage *bit = circuit_storage(self->circuit);
    bit->init = with_enable && below(self, 2);
    circuit_site(self->circuit, bit->q, bit);
    bit->data = with_enable ? mux(self, bit->q, data, self->valid) : data;
    return bit->q;
}

static void add_stage(generator *self) {
    for (uint32_t cells = 1 + below(self, 4); cells > 0; cells--)
        add_adder(self);
    bool with_enable = below(self, 2);
    for (int i = 0; i < WIDTH; i++)
        if (below(self, 12))
            self->lines[i] = add_register(self, self->lines[i], with_enable);
    self->valid = add_register(self, self->valid, false);
}

// Gives the lines an operand's bits.
static generator begin(uint64_t seed, uint64_t stream) {
    generator self = {circuit_new(ROOM), .random = lf_random_stream(seed, stream, 0)};
    circuit *made = self.circuit;
    lf_operation *operation = &made->operation;
    for (unsigned mode = 0; mode < LF_ROUNDING_COUNT; mode++)
        made->design.has_rounding[mode] = true;
    for (uint32_t bit = 0; bit < WIDTH; bit++) {
        lf_net input = circuit_input(made);
        circuit_drive(made, &operation->drives, (lf_drive){0, input, LF_DRIVE_A, bit});
        self.lines[bit] = gate(&self, GATE_BUF, input, LF_NET_0);
    }
    self.valid = circuit_input(made);
    circuit_drive(made, &operation->drives, (lf_drive){0, self.valid, LF_DRIVE_CONSTANT, 1});
    circuit_drive(made, &operation->drives, (lf_drive){1, self.valid, LF_DRIVE_CONSTANT, 0});
    return self;
}

circuit *random_datapath(uint64_t seed) {
    generator self = begin(seed, DATAPATH_STREAM);
    circuit *made = self.circuit;
    lf_operation *operation = &made->operation;
    uint32_t stages = below(&self, 4);
    for (uint32_t i = 0; i < stages; i++)
        add_stage(&self);
    for (uint32_t cells = below(&self, 4); cells > 0; cells--)
        add_adder(&self);
    for (uint32_t i = below(&self, 3); i < WIDTH; i++)
        circuit_result(made, self.lines[i]);
    operation->flags[0] = self.lines[0];
    operation->from = operation->timeout = stages + below(&self, 2) * below(&self, 4);
    if (below(&self, 3) == 0) {
        operation->done = self.valid;
        operation->from = 0;
    }
    return made;
}

// Adds to the lines, from the lowest up.
static void add_word(generator *self, const lf_net *addend) {
    lf_net carry = LF_NET_0;
    for (int i = 0; i < WIDTH; i++) {
        lf_net half = gate(self, GATE_XOR, self->lines[i], addend[i]);
        self->lines[i] = gate(self, GATE_XOR, half, carry);
        carry = mux(self, addend[i], carry, half);
    }
}

// An input that the operation steers the loop with.
static lf_net add_control(generator *self, uint32_t cycles) {
    lf_net input = circuit_input(self->circuit);
    for (uint32_t cycle = 0; cycle <= cycles; cycle++)
        circuit_drive(self->circuit, &self->circuit->operation.drives,
                      (lf_drive){cycle, input, LF_DRIVE_CONSTANT, below(self, 3) == 0});
    return gate(self, GATE_BUF, input, LF_NET_0);
}

// Now and then a line is inverted, or for a cycle is cleared or a copy of another.
static lf_net disturb(generator *self, lf_net line, lf_net control) {
    switch (below(self, 12)) {
    case 0:
        return gate(self, GATE_NOT, line, LF_NET_0);
    case 1:
        return gate(self, GATE_ANDNOT, line, control);
    case 2:
        return mux(self, line, self->lines[below(self, WIDTH)], control);
    default:
        return line;
    }
}

circuit *random_loop(uint64_t seed) {
    generator self = begin(seed, LOOP_STREAM);
    circuit *made = self.circuit;
    uint32_t cycles = 3 + below(&self, below(&self, 8) ? 6 : 20), shift = below(&self, 3);
    lf_net control = add_control(&self, cycles), loaded[WIDTH], addend[WIDTH];
    lf_storage *bits[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        loaded[i] = self.lines[i];
        bits[i] = circuit_storage(made);
        self.lines[i] = circuit_site(made, bits[i]->q, bits[i]);
        circuit_result(made, self.lines[i]);
    }
    for (int i = 0; i < WIDTH; i++) {
        lf_net other = loaded[below(&self, WIDTH)];
        addend[i] = below(&self, 2) ? add_register(&self, other, true) : other;
    }
    // As in a divider, the sum itself may decide what is added.
    bool steers_itself = below(&self, 2);
    for (int i = 0; steers_itself && i < WIDTH; i++)
        addend[i] = gate(&self, GATE_XOR, addend[i], self.lines[WIDTH - 1]);
    add_word(&self, addend);
    if (below(&self, 4) == 0)
        add_adder(&self);
    for (uint32_t i = 0; i < WIDTH; i++) {
        lf_net next = disturb(&self, self.lines[(i + WIDTH - shift) % WIDTH], control);
        bits[i]->data = mux(&self, next, loaded[i], self.valid);
    }
    made->operation.flags[0] = self.lines[0];
    made->operation.from = made->operation.timeout = cycles;
    // Some operands end early.
    if (below(&self, 3) == 0) {
        lf_net last = circuit_input(made);
        circuit_drive(made, &made->operation.drives,
                      (lf_drive){cycles, last, LF_DRIVE_CONSTANT, 1});
        made->operation.done =
            gate(&self, GATE_OR, last, gate(&self, GATE_AND, control, loaded[0]));
        made->operation.from = 1;
        made->operation.timeout += below(&self, 3);
    }
    return made;
}
