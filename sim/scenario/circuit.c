#include "sim/scenario/circuit.h"

#include "sim/compile/graph.h"

// Gives the program's nodes their numbers, by a counting sort, and returns each number's depth.
static uint32_t *sort_by_depth(lf_ranked_circuit *circuit, lf_error *err) {
    const lf_program *program = &circuit->program;
    uint32_t *depths = NULL, *starts = NULL, *sorted = NULL;
    if (LF_NEW(depths, program->node_count, err) &&
        LF_NEW(starts, (size_t)program->node_count + 1, err) &&
        LF_NEW(sorted, circuit->node_count, err)) {
        for (uint32_t i = program->first_gate; i < program->node_count; i++) {
            lf_node gate = program->nodes[i];
            depths[i] =
                1 + LF_MAX(depths[gate.select], LF_MAX(depths[gate.low], depths[gate.high]));
        }
        for (uint32_t i = 0; i < program->node_count; i++)
            starts[depths[i] + 1]++;
        for (uint32_t depth = 0; depth < program->node_count; depth++)
            starts[depth + 1] += starts[depth];
        for (uint32_t i = 0; i < program->node_count; i++)
            sorted[circuit->numbers[i] = starts[depths[i]]++] = depths[i];
        for (uint32_t i = circuit->first_next; i < circuit->node_count; i++)
            sorted[i] = LF_NONE;
    }
    free(depths);
    free(starts);
    return sorted;
}

static bool place_marks(lf_ranked_circuit *circuit, lf_error *err) {
    uint32_t *depths = sort_by_depth(circuit, err), bit = 64;
    if (!depths)
        return false;
    for (uint32_t node = 0; node < circuit->node_count; node++) {
        if (bit == 64 || depths[node] != depths[node - 1]) {
            circuit->word_starts[circuit->word_count++] = node;
            bit = 0;
        }
        circuit->marks[node] = 64 * (circuit->word_count - 1) + bit++;
    }
    free(depths);
    return circuit->word_count <= UINT32_MAX / 64 || LF_FAIL(err, "the design's logic is too deep");
}

static void copy_gates(lf_ranked_circuit *circuit) {
    const lf_program *program = &circuit->program;
    const uint32_t *numbers = circuit->numbers;
    for (uint32_t i = program->first_gate; i < program->node_count; i++) {
        lf_node gate = program->nodes[i];
        circuit->nodes[numbers[i]].gate = (lf_node){numbers[gate.select], numbers[gate.low],
                                                    numbers[gate.high], gate.invert != 0};
    }
    for (uint32_t i = circuit->first_next; i < circuit->node_count; i++) {
        lf_literal literal = i < circuit->first_watched
                                 ? program->next[i - circuit->first_next]
                                 : program->result[i - circuit->first_watched];
        circuit->nodes[i].gate = (lf_node){.low = numbers[lf_literal_node(literal)]};
        circuit->inverted[i - circuit->first_next] = literal & 1;
    }
}

// Counts each node's readers, and with room for them lists them too.
static void visit_readers(lf_ranked_circuit *circuit, uint32_t *counts) {
    for (uint32_t node = circuit->program.first_gate; node < circuit->node_count; node++) {
        uint32_t inputs[3];
        for (unsigned i = lf_node_inputs(circuit->nodes[node].gate, inputs); i-- > 0;) {
            lf_ranked_node *read = &circuit->nodes[inputs[i]];
            uint32_t index = counts[inputs[i]]++;
            if (circuit->more_readers)
                *(index < 2 ? &read->readers[index]
                            : &circuit->more_readers[read->first_more + index - 2]) =
                    circuit->marks[node];
        }
    }
}

static bool list_readers(lf_ranked_circuit *circuit, lf_error *err) {
    uint32_t *counts = NULL, total = 0;
    if (!LF_NEW(counts, circuit->node_count, err))
        return false;
    visit_readers(circuit, counts);
    for (uint32_t node = 0; node < circuit->node_count; node++) {
        lf_ranked_node *at = &circuit->nodes[node];
        at->readers[0] = at->readers[1] = circuit->marks[node];
        at->first_more = total;
        total += at->more_count = LF_MAX(counts[node], 2) - 2;
        counts[node] = 0;
    }
    bool ok = LF_NEW(circuit->more_readers, total, err);
    if (ok)
        visit_readers(circuit, counts);
    free(counts);
    return ok;
}

bool lf_rank_circuit(const lf_design *design, const lf_operation *operation, lf_rounding rounding,
                     const lf_net *watched, uint32_t watched_count, lf_ranked_circuit *circuit,
                     lf_error *err) {
    *circuit = (lf_ranked_circuit){0};
    lf_operation watching = *operation;
    watching.result = (lf_net *)watched;
    watching.result_bits = watched_count;
    if (!lf_program_build(design, &watching, rounding, &circuit->program, err))
        return false;
    circuit->first_next = circuit->program.node_count;
    circuit->first_watched = circuit->first_next + design->netlist.storage_count;
    circuit->node_count = circuit->first_watched + watched_count;
    if (!LF_NEW(circuit->numbers, circuit->program.node_count, err) ||
        !LF_NEW(circuit->nodes, circuit->node_count, err) ||
        !LF_NEW(circuit->marks, circuit->node_count, err) ||
        !LF_NEW(circuit->word_starts, circuit->node_count, err) ||
        !LF_NEW(circuit->inverted, circuit->node_count - circuit->first_next, err) ||
        !place_marks(circuit, err))
        return false;
    copy_gates(circuit);
    return list_readers(circuit, err);
}

lf_net *lf_watched_nets(const lf_unit_options *options, uint32_t *total, lf_error *err) {
    const lf_waveform *waveform = options->waveform;
    const lf_design *design = waveform ? &waveform->design : options->design;
    const lf_operation *operation = waveform ? &waveform->operation : options->operation;
    uint32_t observed = waveform ? waveform->observed_count : 0, count = 0;
    lf_net *nets = NULL;
    if (!LF_NEW(nets,
                design->alarm_count + 2 * (size_t)observed + operation->result_bits +
                    LF_FLAG_COUNT + 2,
                err))
        return NULL;
    for (uint32_t i = 0; i < design->alarm_count; i++)
        nets[count++] = design->alarms[i];
    for (uint32_t i = 0; i < 2 * observed; i++)
        nets[count++] =
            i < observed ? waveform->observed[i].net : waveform->observed[i - observed].when;
    for (uint32_t i = 0; i < operation->result_bits; i++)
        nets[count++] = operation->result[i];
    for (unsigned flag = 0; flag < LF_FLAG_COUNT; flag++)
        nets[count++] = operation->flags[flag] == LF_NONE ? LF_NET_0 : operation->flags[flag];
    nets[count++] = operation->done;
    nets[count++] = design->unsettled;
    *total = count;
    return nets;
}

bool lf_rank_watched(const lf_unit_options *options, lf_ranked_circuit *circuit, lf_error *err) {
    const lf_waveform *waveform = options->waveform;
    uint32_t count = 0;
    lf_net *nets = lf_watched_nets(options, &count, err);
    bool ok = nets && lf_rank_circuit(waveform ? &waveform->design : options->design,
                                      waveform ? &waveform->operation : options->operation,
                                      options->rounding, nets, count, circuit, err);
    free(nets);
    return ok;
}

void lf_ranked_circuit_free(lf_ranked_circuit *circuit) {
    lf_program_free(&circuit->program);
    void *arrays[] = {circuit->numbers,      circuit->nodes,       circuit->marks,
                      circuit->more_readers, circuit->word_starts, circuit->inverted};
    for (size_t i = 0; i < LF_COUNT_OF(arrays); i++)
        free(arrays[i]);
    *circuit = (lf_ranked_circuit){0};
}
