#include "sim/compile/program.h"

#include "base/base.h"
#include "sim/compile/lowering.h"

#include <string.h>

static bool lower_outputs(lf_lowering *lowering, const lf_operation *operation, lf_program *program,
                          lf_error *err) {
    if (!LF_NEW(program->result, operation->result_bits, err))
        return false;
    for (uint32_t i = 0; i < operation->result_bits; i++)
        if (!lf_lower_net(lowering, LF_PHASE_LOW, operation->result[i], &program->result[i], err))
            return false;
    for (unsigned i = 0; i < LF_FLAG_COUNT; i++)
        if (operation->flags[i] != LF_NONE &&
            !lf_lower_net(lowering, LF_PHASE_LOW, operation->flags[i], &program->flags[i], err))
            return false;
    lf_net watch = lowering->design->unsettled;
    lf_literal unsettled = LF_FALSE;
    if (!lf_lower_net(lowering, LF_PHASE_LOW, operation->done, &program->done, err) ||
        !lf_lower_net(lowering, LF_PHASE_LOW, watch, &unsettled, err))
        return false;
    program->done = lf_draft_select(&lowering->draft, watch, unsettled, program->done, LF_FALSE);
    return !lowering->draft.failed;
}

static bool lower_next_state(lf_lowering *lowering, lf_program *program, lf_error *err) {
    const lf_netlist *netlist = &lowering->design->netlist;
    if (!LF_NEW(program->next, netlist->storage_count, err))
        return false;
    for (uint32_t i = 0; i < netlist->storage_count; i++) {
        lf_literal q = 0;
        if (!lf_lower_net(lowering, LF_PHASE_END, netlist->storage[i].q, &q, err))
            return false;
        program->next[i] = lowering->shown[LF_PHASE_END][i];
    }
    return true;
}

typedef struct {
    lf_literal *literals;
    size_t count;
} sink_list;

enum { SINK_LISTS = 4 };

static void list_sinks(lf_program *program, sink_list lists[SINK_LISTS]) {
    lists[0] = (sink_list){program->result, program->result_bits};
    lists[1] = (sink_list){program->flags, LF_FLAG_COUNT};
    lists[2] = (sink_list){&program->done, 1};
    lists[3] = (sink_list){program->next, program->first_gate - program->first_state};
}

// Gives the nodes that feed a sink their final numbers, in the order they were made: depth first
// from the sinks. Other gates keep the number 0.
static void number_live_nodes(const lf_draft *draft, lf_program *program, uint32_t *numbers) {
    sink_list sinks[SINK_LISTS];
    list_sinks(program, sinks);
    for (unsigned list = 0; list < SINK_LISTS; list++)
        for (size_t i = 0; i < sinks[list].count; i++)
            numbers[lf_literal_node(sinks[list].literals[i])] = 1;
    for (size_t i = draft->count; i-- > program->first_gate;) {
        const lf_node *node = &draft->nodes[i].node;
        if (numbers[i])
            numbers[node->select] = numbers[node->low] = numbers[node->high] = 1;
    }
    for (size_t i = 0; i < draft->count; i++)
        if (i < program->first_gate || numbers[i])
            numbers[i] = program->node_count++;
    for (unsigned list = 0; list < SINK_LISTS; list++) {
        for (size_t i = 0; i < sinks[list].count; i++) {
            lf_literal *literal = &sinks[list].literals[i];
            *literal = 2 * numbers[lf_literal_node(*literal)] + (*literal & 1);
        }
    }
}

static bool copy_live_nodes(const lf_draft *draft, const uint32_t *numbers, lf_program *program,
                            lf_error *err) {
    if (!LF_NEW(program->nodes, program->node_count, err))
        return false;
    for (size_t i = program->first_gate; i < draft->count; i++) {
        const lf_node *node = &draft->nodes[i].node;
        if (numbers[i])
            program->nodes[numbers[i]] = (lf_node){numbers[node->select], numbers[node->low],
                                                   numbers[node->high], node->invert};
    }
    return true;
}

// A counting sort of the live nodes by site.
static bool list_site_literals(const lf_draft *draft, const uint32_t *numbers, uint32_t site_count,
                               lf_program *program, lf_error *err) {
    if (!LF_NEW(program->site_start, (size_t)site_count + 1, err))
        return false;
    uint32_t *start = program->site_start;
    for (size_t i = program->first_gate; i < draft->count; i++)
        if (numbers[i] && draft->nodes[i].site != LF_NONE)
            start[draft->nodes[i].site]++;
    for (uint32_t site = 0; site < site_count; site++)
        start[site + 1] += start[site];
    if (!LF_NEW(program->site_literals, start[site_count], err))
        return false;
    for (size_t i = draft->count; i-- > program->first_gate;) {
        const lf_draft_node *node = &draft->nodes[i];
        if (numbers[i] && node->site != LF_NONE)
            program->site_literals[--start[node->site]] = 2 * numbers[i] + node->site_inverted;
    }
    return true;
}

static bool keep_live_nodes(const lf_lowering *lowering, lf_program *program, lf_error *err) {
    const lf_draft *draft = &lowering->draft;
    uint32_t *numbers = NULL;
    if (!LF_NEW(numbers, draft->count, err))
        return false;
    number_live_nodes(draft, program, numbers);
    bool ok =
        copy_live_nodes(draft, numbers, program, err) &&
        list_site_literals(draft, numbers, lowering->design->netlist.site_count, program, err);
    free(numbers);
    return ok;
}

// 0 if the net is no input of the program, as the clock is not.
static uint32_t input_node(const lf_lowering *lowering, lf_net net) {
    uint32_t node = lf_literal_node(lowering->literals[LF_PHASE_LOW][net]);
    return lowering->driver[net] == LF_NONE && node < lowering->first_state ? node : 0;
}

static uint32_t source_bit(const lf_drive *drive, const lf_operation *operation, uint64_t code) {
    uint32_t bits = operation->format.bits;
    if (drive->source == LF_DRIVE_CONSTANT)
        return drive->bit ? LF_INPUT_1 : LF_INPUT_0;
    if (drive->source == LF_DRIVE_ROUNDING)
        return drive->bit < 64 && (code >> drive->bit & 1) ? LF_INPUT_1 : LF_INPUT_0;
    if (drive->bit >= bits)
        return LF_INPUT_0;
    return (uint32_t)(drive->source * lf_words(bits) * 64) + drive->bit;
}

static bool list_changes(const lf_lowering *lowering, const lf_operation *operation,
                         lf_rounding rounding, lf_program *program, lf_error *err) {
    size_t *latest = NULL; // [input node]: its last change so far, counted from 1
    if (!LF_NEW(program->changes, operation->drives.count, err) ||
        !LF_NEW(latest, program->first_state, err))
        return false;
    for (size_t i = 0; i < operation->drives.count; i++) {
        const lf_drive *drive = &operation->drives.items[i];
        uint32_t node = input_node(lowering, drive->net);
        if (node == 0)
            continue;
        if (!latest[node] || program->changes[latest[node] - 1].cycle != drive->cycle)
            latest[node] = ++program->change_count;
        uint32_t bit = source_bit(drive, operation, lowering->design->rounding_code[rounding]);
        program->changes[latest[node] - 1] = (lf_input_change){drive->cycle, node, bit};
        if (bit < LF_INPUT_0)
            program->used_words = LF_MAX(program->used_words, bit / 64 + 1);
    }
    free(latest);
    return true;
}

// Moves `initial` on by one cycle.
static void step(lf_program *program, uint8_t *values) {
    memcpy(values, program->initial, program->first_gate);
    for (uint32_t i = program->first_gate; i < program->node_count; i++) {
        const lf_node *node = &program->nodes[i];
        unsigned low = values[node->low], high = values[node->high] ^ node->invert;
        values[i] = (uint8_t)(low ^ (values[node->select] & (low ^ high)));
    }
    for (uint32_t i = program->first_state; i < program->first_gate; i++) {
        lf_literal next = program->next[i - program->first_state];
        program->initial[i] = (uint8_t)(values[lf_literal_node(next)] ^ (next & 1));
    }
}

static bool run_reset(const lf_lowering *lowering, lf_program *program, lf_error *err) {
    const lf_design *design = lowering->design;
    uint8_t *values = NULL;
    if (!LF_NEW(program->initial, program->first_gate, err) ||
        !LF_NEW(values, program->node_count, err))
        return false;
    for (uint32_t i = 0; i < design->netlist.storage_count; i++)
        program->initial[program->first_state + i] = design->netlist.storage[i].init;
    size_t next = 0;
    for (uint32_t cycle = 0; cycle <= design->reset_cycles; cycle++) {
        for (; next < design->reset.count && design->reset.items[next].cycle <= cycle; next++) {
            uint32_t node = input_node(lowering, design->reset.items[next].net);
            program->initial[node] = node != 0 && design->reset.items[next].bit;
        }
        if (cycle < design->reset_cycles)
            step(program, values);
    }
    free(values);
    return true;
}

bool lf_program_build(const lf_design *design, const lf_operation *operation, lf_rounding rounding,
                      lf_program *program, lf_error *err) {
    lf_lowering lowering;
    bool ok = lf_lowering_start(&lowering, design, err);
    *program = (lf_program){.first_state = lowering.first_state,
                            .first_gate = lowering.first_gate,
                            .result_bits = operation->result_bits,
                            .from = operation->from,
                            .timeout = operation->timeout,
                            .operand_words = lf_operand_set_words(operation)};
    ok = ok && lower_outputs(&lowering, operation, program, err) &&
         lower_next_state(&lowering, program, err) && lf_check_clocks(&lowering, err) &&
         keep_live_nodes(&lowering, program, err) &&
         list_changes(&lowering, operation, rounding, program, err) &&
         run_reset(&lowering, program, err);
    lf_lowering_free(&lowering);
    if (!ok)
        lf_program_free(program);
    return ok;
}

void lf_program_free(lf_program *program) {
    free(program->nodes);
    free(program->initial);
    free(program->next);
    free(program->result);
    free(program->changes);
    free(program->site_start);
    free(program->site_literals);
    *program = (lf_program){0};
}
