// Works backwards from the nodes that nothing reads. Those that reach a loop are never finished.
#include "sim/window/lifetimes.h"

#include "sim/compile/graph.h"

typedef struct {
    uint32_t *lifetimes, *readers_left, *finished, count;
} search;

static void pass_back(search *self, uint32_t node, uint32_t lifetime) {
    self->lifetimes[node] = LF_MAX(self->lifetimes[node], lifetime);
    if (--self->readers_left[node] == 0)
        self->finished[self->count++] = node;
}

static void finish_nodes(const lf_ranked_circuit *circuit, search *self) {
    const lf_program *program = &circuit->program;
    for (uint32_t node = 1; node < circuit->node_count; node++) {
        self->readers_left[node] = lf_reader_count(circuit, node) +
                                   (node >= circuit->first_next && node < circuit->first_watched);
        if (self->readers_left[node] == 0)
            self->finished[self->count++] = node;
    }
    for (uint32_t i = 0; i < self->count; i++) {
        uint32_t node = self->finished[i], lifetime = self->lifetimes[node], inputs[3];
        if (node >= program->first_state && node < program->first_gate)
            pass_back(self, circuit->first_next + node - program->first_state, lifetime + 1);
        for (unsigned j = lf_node_inputs(circuit->nodes[node].gate, inputs); j-- > 0;)
            pass_back(self, inputs[j], lifetime);
    }
    for (uint32_t node = 1; node < circuit->node_count; node++)
        if (self->readers_left[node] != 0)
            self->lifetimes[node] = LF_NONE;
}

uint32_t *lf_node_lifetimes(const lf_ranked_circuit *circuit, lf_error *err) {
    search self = {0};
    if (LF_NEW(self.readers_left, circuit->node_count, err) &&
        LF_NEW(self.finished, circuit->node_count, err) &&
        LF_NEW(self.lifetimes, circuit->node_count, err))
        finish_nodes(circuit, &self);
    free(self.readers_left);
    free(self.finished);
    return self.lifetimes;
}
