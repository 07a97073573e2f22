#include "characterize/check/dot_check.h"

#include "characterize/check/checker.h"
#include "characterize/stimulus/operands.h"

#include <inttypes.h>
#include <math.h>

enum { BATCH = 4096, PROBED_SETS = 64, FURTHER_CYCLES = 16, FEWEST_KEPT_BITS = 13 };

typedef struct {
    const lf_check_options *options;
    lf_check_report *report;
    uint64_t *operands, results[BATCH];
    uint32_t ends[BATCH];
} checker;

// No tensor core that we know of keeps fewer bits of a term, and each term may lose its last.
static bool is_right(const lf_operation *operation, const uint64_t *set, uint64_t result,
                     uint64_t *expected) {
    lf_dot dot = operation->dot;
    size_t words = lf_words(operation->format.bits);
    if (operation->is_h100) {
        *expected = lf_h100_dot(dot, set, set + words, (uint32_t)set[2 * words]);
        return result == *expected;
    }
    double largest = 0, sum = lf_dot_sum(dot, set, set + words, set[2 * words], &largest);
    int kept = LF_MIN(FEWEST_KEPT_BITS, (int)lf_fraction_bits(dot.accumulator));
    *expected = lf_float_bits(dot.accumulator, sum);
    return fabs(lf_float_value(dot.accumulator, result) - sum) <=
           ldexp((dot.terms + 1) * fmax(largest, fabs(sum)), 1 - kept);
}

static lf_unit *open_unit(const checker *self, const lf_operation *operation, lf_error *err) {
    const lf_check_options *options = self->options;
    lf_rounding rounding = LF_RNE;
    while (!options->design->has_rounding[rounding])
        rounding++;
    return lf_unit_open(&(lf_unit_options){.design = options->design,
                                           .operation = operation,
                                           .rounding = rounding,
                                           .engine = options->engine,
                                           .threads = options->threads},
                        err);
}

// A bound says nothing of overflow or underflow, so it is tried on ordinary values alone.
static bool run_sets(checker *self, const lf_operation *operation, lf_unit *unit, uint64_t first,
                     size_t count, lf_error *err) {
    static const lf_inputs kinds[] = {LF_INPUTS_SIGNED,      LF_INPUTS_UNIFORM, LF_INPUTS_NORMAL,
                                      LF_INPUTS_LOG_UNIFORM, LF_INPUTS_BITS,    LF_INPUTS_CORNERS,
                                      LF_INPUTS_CORNERS,     LF_INPUTS_CORNERS};
    for (size_t i = 0; i < count; i++)
        lf_operands_draw(operation,
                         kinds[(first + i) % (operation->is_h100 ? LF_COUNT_OF(kinds) : 3)],
                         self->options->seed, first + i, 1,
                         self->operands + i * lf_operand_set_words(operation));
    return lf_unit_run(unit,
                       &(lf_runs){.count = count,
                                  .operands = self->operands,
                                  .results = self->results,
                                  .done_cycles = self->ends},
                       err);
}

static void give_example(checker *self, const uint64_t *set, uint64_t result, uint64_t expected) {
    enum { SHOWN_BITS = 256 };
    const lf_operation *operation = self->options->operation;
    char texts[LF_MAX_OPERANDS][SHOWN_BITS / 4 + 3];
    for (unsigned i = 0; i < LF_MAX_OPERANDS; i++)
        lf_hex(set + i * lf_words(operation->format.bits),
               LF_MIN(lf_operand_format(operation, i).bits, (uint32_t)SHOWN_BITS), texts[i]);
    lf_check_hint(
        self->report, "dot",
        "For a = %s, b = %s%s and c = %s the unit gives 0x%" PRIx64 ", and %s 0x%" PRIx64 ".",
        texts[0], texts[1], operation->format.bits > SHOWN_BITS ? " (their low ends)" : "",
        texts[2], result, operation->is_h100 ? "an H100" : "the sum is near", expected);
}

static void judge(checker *self, size_t count) {
    const lf_operation *operation = self->options->operation;
    lf_check_report *report = self->report;
    for (size_t i = 0; i < count; i++, report->sets++) {
        const uint64_t *set = self->operands + i * lf_operand_set_words(operation);
        uint64_t expected = 0;
        if (self->ends[i] == LF_NONE) {
            report->hangs++;
            continue;
        }
        report->least_latency = LF_MIN(report->least_latency, self->ends[i]);
        report->most_latency = LF_MAX(report->most_latency, self->ends[i]);
        if (!is_right(operation, set, self->results[i], &expected) && report->wrong_results++ == 0)
            give_example(self, set, self->results[i], expected);
    }
    report->gave_up = report->hangs == report->sets;
}

// Sets `right` if the unit computes the operation with its operands read in these formats.
static bool try_formats(checker *self, lf_operation changed, lf_format element,
                        lf_format accumulator, lf_unit *unit, bool *right, lf_error *err) {
    uint32_t bits = changed.dot.terms * changed.dot.element.bits;
    bool same_element = lf_same_format(element, changed.dot.element);
    bool same_accumulator = lf_same_format(accumulator, changed.dot.accumulator);
    *right = bits % element.bits == 0 && bits / element.bits <= LF_MOST_TERMS &&
             accumulator.bits == changed.dot.accumulator.bits;
    if (!*right)
        return true;
    changed.dot.terms = bits / element.bits;
    changed.dot.element = element;
    changed.dot.accumulator = accumulator;
    changed.is_h100 &= same_element;
    if (!run_sets(self, &changed, unit, 0, PROBED_SETS, err))
        return false;
    for (size_t i = 0; *right && i < PROBED_SETS; i++)
        *right = is_right(&changed, self->operands + i * lf_operand_set_words(&changed),
                          self->results[i], &(uint64_t){0});
    char of_element[LF_FORMAT_NAME_SIZE], of_sum[LF_FORMAT_NAME_SIZE];
    lf_format_name(element, of_element);
    lf_format_name(accumulator, of_sum);
    if (*right && same_element && same_accumulator)
        lf_check_hint(self->report, "latency", "The results are right with `latency: %u`.",
                      changed.from);
    else if (*right)
        lf_check_hint(self->report, "format",
                      "The results are right with `format: %s`, `terms: %u`, `accumulator: %s` and "
                      "`latency: %u`.",
                      of_element, changed.dot.terms, of_sum, changed.from);
    return true;
}

// Looks for the latency and the formats that the ports do not show.
static bool try_others(checker *self, lf_error *err) {
    const lf_format elements[] = {LF_BFLOAT16, LF_BINARY16, LF_E4M3, LF_E5M2, LF_BINARY32};
    lf_operation changed = *self->options->operation;
    lf_format given = changed.dot.accumulator;
    const lf_format accumulators[] = {given, lf_same_format(given, LF_BINARY16) ? LF_BFLOAT16
                                                                                : LF_BINARY16};
    uint32_t last = LF_MIN(changed.timeout, (uint32_t)FURTHER_CYCLES) + FURTHER_CYCLES;
    changed.done = LF_NET_1;
    bool ok = true, right = false;
    for (changed.from = 0; ok && !right && changed.from <= last; changed.from++) {
        changed.timeout = changed.from;
        lf_unit *unit = open_unit(self, &changed, err);
        ok = unit != NULL;
        for (size_t sum = 0; sum < LF_COUNT_OF(accumulators); sum++)
            for (size_t i = 0; ok && !right && i < LF_COUNT_OF(elements); i++)
                ok = try_formats(self, changed, elements[i], accumulators[sum], unit, &right, err);
        lf_unit_close(unit);
    }
    return ok;
}

bool lf_check_dot(const lf_check_options *options, lf_check_report *report, lf_error *err) {
    const lf_operation *operation = options->operation;
    *report = (lf_check_report){.operation = operation, .compared = true, .least_latency = LF_NONE};
    checker self = {.options = options, .report = report};
    lf_unit *unit = open_unit(&self, operation, err);
    bool ok = unit && LF_NEW(self.operands, BATCH * lf_operand_set_words(operation), err);
    if (ok) {
        report->engine = lf_unit_settings(unit)->engine;
        report->threads = lf_unit_settings(unit)->threads;
    }
    while (ok && report->sets < options->operands && !report->gave_up) {
        size_t count = LF_MIN(options->operands - report->sets, (uint64_t)BATCH);
        ok = run_sets(&self, operation, unit, report->sets, count, err);
        if (ok)
            judge(&self, count);
        if (ok && options->progress &&
            !options->progress(options->context, (double)report->sets / (double)options->operands))
            ok = LF_FAIL(err, "interrupted");
    }
    lf_unit_close(unit);
    ok = ok && (2 * lf_check_mismatches(report) <= report->sets || try_others(&self, err));
    free(self.operands);
    return ok;
}
