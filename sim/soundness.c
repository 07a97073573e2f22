#include "sim/soundness.h"

#include "base/base.h"
#include "sim/reference/stepper.h"

#include <string.h>

enum {
    BATCH = 32768,
    STEPPED_RUNS = 256, // of those that hang, to find the loops at fault
    PATTERNS = 6,       // of values on the undriven nets: all ones, and then random ones
};

typedef struct {
    uint64_t *results;
    uint8_t *flags;
    uint32_t *done_cycles;
} endings;

typedef struct {
    const lf_unit_options *options;
    lf_plain_runner run;
    void *unit;
    const uint64_t *operands;
    size_t count, words;
    endings expected, varied;
    lf_error *err;
} batch;

static bool run_batch(const batch *self, const lf_unit_options *other, const endings *ends) {
    return self->run(self->unit, other,
                     &(lf_runs){.count = self->count,
                                .operands = self->operands,
                                .results = ends->results,
                                .flags = ends->flags,
                                .done_cycles = ends->done_cycles},
                     self->err);
}

static void note_unsettled(const lf_stepper *stepper, uint32_t *first_cycles) {
    const lf_netlist *netlist = &stepper->design->netlist;
    for (uint32_t l = 0; l < netlist->loop_count; l++)
        if (stepper->nets[netlist->loops[l].unsettled])
            first_cycles[l] = LF_MIN(first_cycles[l], stepper->cycle + 1);
}

// Lowers each loop's entry to 1 + the first cycle in which it does not settle.
static bool step_run(const batch *self, const uint64_t *operands, uint32_t *first_cycles) {
    const lf_operation *operation = self->options->operation;
    bool every_step = !self->options->design->settles_once;
    lf_stepper stepper;
    if (!lf_stepper_open(&stepper, self->options->design, operation, self->options->rounding,
                         self->err))
        return false;
    while (stepper.cycle <= operation->timeout) {
        lf_stepper_begin(&stepper, operands, NULL);
        note_unsettled(&stepper, first_cycles);
        if (stepper.cycle >= operation->from && stepper.nets[operation->done])
            break;
        lf_stepper_rise(&stepper);
        if (every_step)
            note_unsettled(&stepper, first_cycles);
        lf_stepper_fall(&stepper);
        if (every_step)
            note_unsettled(&stepper, first_cycles);
    }
    lf_stepper_close(&stepper);
    return true;
}

static bool list_unsettled(const batch *self, const uint32_t *first_cycles) {
    enum { ROOM = sizeof self->err->message - 500 };
    const lf_netlist *netlist = &self->options->design->netlist;
    char list[ROOM] = "";
    uint32_t count = 0, listed = 0;
    for (uint32_t l = 0; l < netlist->loop_count; l++) {
        const char *text = lf_netlist_text(netlist, netlist->loops[l].description);
        size_t used = strlen(list);
        count += first_cycles[l] != LF_NONE;
        if (first_cycles[l] != LF_NONE && (listed == 0 || used + strlen(text) + 40 < ROOM)) {
            snprintf(list + used, ROOM - used, "\n  in cycle %u: %s", first_cycles[l] - 1, text);
            listed++;
        }
    }
    return count == 0 ||
           LF_FAIL(self->err,
                   "%s: %u combinational loop%s not settle in %s, even without a fault:%s%s",
                   self->options->design->name, count, count == 1 ? " does" : "s do",
                   self->options->operation->name, list, listed < count ? "\n  ..." : "");
}

static bool check_loops(const batch *self) {
    uint32_t loops = self->options->design->netlist.loop_count, *first_cycles = NULL;
    if (loops == 0)
        return true;
    if (!LF_NEW(first_cycles, loops, self->err))
        return false;
    memset(first_cycles, 0xff, loops * sizeof *first_cycles);
    size_t set_words = lf_operand_set_words(self->options->operation);
    bool ok = true;
    for (size_t i = 0, stepped = 0; ok && i < self->count && stepped < STEPPED_RUNS; i++) {
        if (self->expected.done_cycles[i] != LF_NONE)
            continue;
        stepped++;
        ok = step_run(self, self->operands + i * set_words, first_cycles);
    }
    ok = ok && list_unsettled(self, first_cycles);
    free(first_cycles);
    return ok;
}

lf_gate *lf_raise_undriven(const lf_netlist *floating, unsigned pattern, uint32_t limit,
                           lf_error *err) {
    bool *ones = NULL;
    lf_gate *gates = NULL;
    bool ok = LF_NEW(ones, floating->net_count, err) && LF_NEW(gates, floating->gate_count, err);
    lf_random random = lf_random_stream(pattern, 0, 0);
    for (uint32_t s = 0; ok && s < limit; s++)
        ones[floating->sites[s].net] = pattern == 0 || lf_random_bits(&random) & 1;
    for (uint32_t g = 0; ok && g < floating->gate_count; g++) {
        gates[g] = floating->gates[g];
        gates[g].table |= ones[gates[g].out] ? UINT8_MAX : 0;
    }
    free(ones);
    return gates;
}

// Runs the floating design with a pattern on its first `limit` undriven nets, and 0 on the others.
static bool differs_with(const batch *self, unsigned pattern, uint32_t limit, bool *differs) {
    lf_design design = *self->options->design->floating;
    lf_netlist *netlist = &design.netlist;
    netlist->gates = lf_raise_undriven(netlist, pattern, limit, self->err);
    netlist->site_count = 0;
    lf_unit_options options = {
        .design = &design,
        .operation = lf_design_operation(&design, self->options->operation->name, self->err),
        .rounding = self->options->rounding,
        .threads = self->options->threads};
    const endings *a = &self->expected, *b = &self->varied;
    bool ok = netlist->gates && options.operation && run_batch(self, &options, b);
    *differs =
        memcmp(a->results, b->results, self->count * self->words * sizeof *a->results) != 0 ||
        memcmp(a->flags, b->flags, self->count) != 0 ||
        memcmp(a->done_cycles, b->done_cycles, self->count * sizeof *a->done_cycles) != 0;
    free(netlist->gates);
    return ok;
}

// The net that matters is where the pattern, applied to ever more nets, begins to show.
static bool name_undriven(const batch *self, unsigned pattern) {
    const lf_netlist *netlist = &self->options->design->floating->netlist;
    uint32_t same = 0, different = netlist->site_count;
    while (different - same > 1) {
        uint32_t middle = (same + different) / 2;
        bool differs = false;
        if (!differs_with(self, pattern, middle, &differs))
            return false;
        *(differs ? &different : &same) = middle;
    }
    return LF_FAIL(self->err,
                   "%s: %s is undriven, and its value changes the fault-free result of %s. Drive "
                   "it, or see whether its name is misspelt",
                   self->options->design->name, lf_netlist_text(netlist, netlist->sites[same].name),
                   self->options->operation->name);
}

static bool check_undriven(const batch *self) {
    const lf_design *floating = self->options->design->floating;
    uint32_t nets = floating ? floating->netlist.site_count : 0;
    for (unsigned pattern = 0; pattern < (nets > 1 ? PATTERNS : nets); pattern++) {
        bool differs = false;
        if (!differs_with(self, pattern, nets, &differs))
            return false;
        if (differs)
            return name_undriven(self, pattern);
    }
    return true;
}

static bool allocate(const batch *self, endings *ends) {
    return LF_NEW(ends->results, self->count * self->words, self->err) &&
           LF_NEW(ends->flags, self->count, self->err) &&
           LF_NEW(ends->done_cycles, self->count, self->err);
}

static void release(endings *ends) {
    free(ends->results);
    free(ends->flags);
    free(ends->done_cycles);
}

bool lf_check_soundness(const lf_unit_options *options, lf_plain_runner run, void *unit,
                        const uint64_t *operands, size_t count, lf_error *err) {
    if (options->unchecked || (!options->design->floating && !options->design->netlist.loop_count))
        return true;
    batch self = {options,
                  run,
                  unit,
                  .count = LF_MIN(count, (size_t)BATCH),
                  .words = lf_words(options->operation->result_bits),
                  .err = err};
    bool ok = allocate(&self, &self.expected) && allocate(&self, &self.varied);
    for (size_t first = 0; ok && first < count; first += self.count) {
        self.operands = operands + first * lf_operand_set_words(options->operation);
        self.count = LF_MIN(count - first, (size_t)BATCH);
        ok = run_batch(&self, NULL, &self.expected) && check_loops(&self) && check_undriven(&self);
    }
    release(&self.expected);
    release(&self.varied);
    return ok;
}
