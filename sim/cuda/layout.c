#include "sim/cuda/layout.h"

#include "base/memory.h"

static bool dies_at(const lf_graph *graph, uint32_t node, uint32_t reader) {
    return node >= graph->program->first_gate && !graph->sampled[node] &&
           lf_lists_size(&graph->stores, node) == 0 &&
           graph->readers.items[graph->readers.start[node + 1] - 1] == reader;
}

lf_gpu_gate *lf_gpu_lay_out(const lf_graph *graph, uint32_t *register_count, lf_error *err) {
    const lf_program *program = graph->program;
    lf_gpu_gate *gates = NULL;
    // A stack, so that the register taken next is the one most likely to be in the cache.
    uint32_t *spare = NULL, spare_count = 0;
    if (!LF_NEW(gates, program->node_count, err) || !LF_NEW(spare, program->node_count, err)) {
        free(gates);
        return NULL;
    }
    *register_count = 2 * graph->state_count + 1;
    for (uint32_t node = 0; node < program->node_count; node++) {
        lf_node from = program->nodes[node];
        if (dies_at(graph, from.select, node))
            spare[spare_count++] = gates[from.select].own_register;
        if (from.low != from.select && dies_at(graph, from.low, node))
            spare[spare_count++] = gates[from.low].own_register;
        if (from.high != from.select && from.high != from.low && dies_at(graph, from.high, node))
            spare[spare_count++] = gates[from.high].own_register;
        uint32_t own = 0;
        if (node >= program->first_gate)
            own = spare_count ? spare[--spare_count] : (*register_count)++;
        else if (node >= program->first_state)
            own = 2 * (node - program->first_state);
        gates[node] = (lf_gpu_gate){from.select,
                                    from.low,
                                    from.high,
                                    from.invert ? UINT32_MAX : 0,
                                    gates[from.select].own_register,
                                    gates[from.low].own_register,
                                    gates[from.high].own_register,
                                    own,
                                    graph->readers.start[node],
                                    lf_lists_size(&graph->readers, node),
                                    graph->stores.start[node],
                                    lf_lists_size(&graph->stores, node)};
    }
    free(spare);
    return gates;
}
