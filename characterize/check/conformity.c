#include "characterize/check/conformity.h"

#include "characterize/check/dot_check.h"
#include "characterize/check/ieee.h"
#include "characterize/stimulus/operands.h"

#include <inttypes.h>

enum { SETS = 256, SEED = 1 };

static bool require_sums(const lf_design *design, const lf_operation *operation, lf_error *err) {
    lf_check_report report;
    return lf_check_dot(&(lf_check_options){design, operation, SETS, SEED, .threads = 1}, &report,
                        err) &&
           (2 * report.wrong_results <= report.sets - report.hangs ||
            LF_FAIL(err,
                    "%s: %" PRIu64 " of %" PRIu64
                    " fault-free results of dot are wrong, as with a wrong latency; 'lineflip "
                    "check' looks for the cause. If the unit differs on purpose, say 'ieee: false' "
                    "in its design file",
                    design->name, report.wrong_results, report.sets - report.hangs));
}

bool lf_require_ieee(const lf_design *design, const lf_operation *operation, lf_rounding rounding,
                     lf_unit **kept, lf_error *err) {
    if (operation->ieee && operation->dot.terms)
        return require_sums(design, operation, err);
    if (!operation->ieee || !lf_ieee_applies(operation))
        return true;
    uint64_t operands[SETS][LF_MAX_OPERANDS], results[SETS], checked = 0, wrong = 0, far_off = 0;
    uint32_t ends[SETS];
    lf_operands_draw(operation, LF_INPUTS_SIGNED, SEED, 0, SETS, operands[0]);
    lf_unit *unit = lf_unit_open(
        &(lf_unit_options){
            .design = design, .operation = operation, .rounding = rounding, .threads = 1},
        err);
    if (!unit)
        return false;
    lf_runs runs = {
        .count = SETS, .operands = operands[0], .results = results, .done_cycles = ends};
    bool ok = lf_unit_run(unit, &runs, err);
    if (kept)
        *kept = unit;
    else
        lf_unit_close(unit);
    // A run that never ends is the campaign's to report, with its operands.
    for (size_t i = 0; ok && i < SETS; i++) {
        uint64_t expected = lf_ieee_result(operation, rounding, operands[i], NULL);
        bool differs =
            ends[i] != LF_NONE && !lf_ieee_agrees(operation->format, expected, results[i]);
        checked += ends[i] != LF_NONE;
        wrong += differs;
        far_off += differs && results[i] + 1 != expected && results[i] != expected + 1;
    }
    return ok &&
           ((2 * far_off <= checked && 4 * wrong <= 3 * checked) ||
            LF_FAIL(err,
                    "%s: %" PRIu64 " of %" PRIu64 " fault-free results of '%s' are not IEEE "
                    "754's, as with a wrong opcode or latency; 'lineflip check' looks for the "
                    "cause. If the unit differs on purpose, say 'ieee: false' in its design "
                    "file",
                    design->name, wrong, checked, operation->name));
}
