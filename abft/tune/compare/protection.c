#include "abft/tune/compare/protection.h"

#include "base/base.h"

#include <lineflip/redundancy.h>

const char *const lf_protection_names[] = {"none", "dwc", "tmr", "dwc_third", "abft", "abft_multi"};
const unsigned lf_protection_replicas[] = {1, 2, 3, 2, 1, 1};

static size_t element_count(const lf_referee *referee) {
    return referee->clean->shape.rows * referee->clean->shape.columns;
}

bool lf_referee_open(lf_referee *referee, lf_error *err) {
    lf_shape shape = referee->clean->shape;
    return LF_NEW(referee->ballots, (LF_MAX_REPLICAS + 1) * element_count(referee), err) &&
           LF_NEW(referee->fired, shape.rows + shape.columns, err) &&
           (!lf_guard_covers(&referee->clean->blocking) ||
            (LF_NEW(referee->guard, 1, err) &&
             lf_guard_checks_make(referee->guard, referee->clean, err)));
}

void lf_referee_close(lf_referee *referee) {
    free(referee->ballots);
    free(referee->fired);
    if (referee->guard)
        lf_guard_checks_free(referee->guard);
    free(referee->guard);
}

// `effort` is what it took: LF_CORRECT for nothing, a correction or a rerun.
static lf_ending deliver(const lf_referee *referee, const double *c, size_t width,
                         lf_ending effort) {
    lf_shape shape = referee->clean->shape;
    bool differs = false;
    for (size_t i = 0; i < shape.rows; i++) {
        for (size_t j = 0; j < shape.columns; j++) {
            double value = c[i * width + j], right = *lf_product_element(referee->clean, i, j);
            if (lf_magnitude(value - right) > referee->tolerance)
                return LF_SILENT;
            differs |= !lf_identical(value, right);
        }
    }
    return effort == LF_CORRECT && differs ? LF_TOLERATED : effort;
}

static lf_ending deliver_run(const lf_referee *referee, const lf_product *run, lf_ending effort) {
    return deliver(referee, run->c, run->shape.columns + 1, effort);
}

// LF_GAVE_UP if some element has no majority.
static lf_ending vote(const lf_referee *referee, const lf_product *const runs[], unsigned count,
                      lf_ending effort) {
    lf_shape shape = referee->clean->shape;
    size_t elements = element_count(referee);
    const void *ballots[LF_MAX_REPLICAS] = {0};
    for (unsigned replica = 0; replica < count; replica++) {
        double *ballot = &referee->ballots[replica * elements];
        for (size_t i = 0; i < shape.rows; i++)
            memcpy(&ballot[i * shape.columns], lf_product_element(runs[replica], i, 0),
                   shape.columns * sizeof *ballot);
        ballots[replica] = ballot;
    }
    double *majority = &referee->ballots[LF_MAX_REPLICAS * elements];
    lfr_tally tally;
    if (lfr_vote(&(lfr_voter){.element_size = sizeof(double), .threads = 1}, ballots, count,
                 elements * sizeof(double), majority, &tally) != LFR_OK)
        return LF_GAVE_UP;
    for (unsigned replica = 0; replica < count; replica++)
        if (tally.faults[replica] && effort == LF_CORRECT)
            effort = LF_CORRECTED;
    return deliver(referee, majority, shape.columns, effort);
}

lf_ending lf_referee_replicas(const lf_referee *referee, lf_protection protection,
                              const lf_product *const first[], const lf_product *const again[]) {
    if (protection == LF_UNPROTECTED)
        return deliver_run(referee, first[0], LF_CORRECT);
    unsigned count = lf_protection_replicas[protection];
    lf_ending ending = vote(referee, first, count, LF_CORRECT);
    if (ending == LF_GAVE_UP && protection == LF_DWC_THIRD) {
        const lf_product *const three[] = {first[0], first[1], again[2]};
        count = LF_MAX_REPLICAS;
        ending = vote(referee, three, count, LF_RECOMPUTED);
    }
    return ending == LF_GAVE_UP ? vote(referee, again, count, LF_RECOMPUTED) : ending;
}

typedef struct {
    size_t rows, columns;
} alarms;

static alarms find_alarms(const lf_referee *referee, const lf_product *run) {
    alarms found = {0};
    for (size_t line = 0; line < run->shape.rows + run->shape.columns; line++) {
        referee->fired[line] = lf_magnitude(run->residuals[line]) > referee->threshold;
        *(line < run->shape.rows ? &found.rows : &found.columns) += referee->fired[line];
    }
    return found;
}

static bool passes_again(const lf_referee *referee, lf_product *run) {
    lf_product_check(run);
    alarms found = find_alarms(referee, run);
    return found.rows + found.columns == 0;
}

// Recomputes the elements on which at least `lines` alarms lie, 1 or 2; returns how many.
static size_t repair_elements(const lf_referee *referee, lf_product *run, int lines) {
    size_t count = 0;
    for (size_t i = 0; i < run->shape.rows; i++) {
        for (size_t j = 0; j < run->shape.columns; j++) {
            if (referee->fired[i] + referee->fired[run->shape.rows + j] >= lines) {
                *lf_product_element(run, i, j) = *lf_product_element(referee->clean, i, j);
                count++;
            }
        }
    }
    return count;
}

static void repair_references(const lf_referee *referee, lf_product *run) {
    size_t rows = run->shape.rows, columns = run->shape.columns;
    for (size_t line = 0; line < rows + columns; line++) {
        size_t i = line < rows ? line : rows, j = line < rows ? columns : line - rows;
        if (referee->fired[line])
            *lf_product_element(run, i, j) = *lf_product_element(referee->clean, i, j);
    }
}

// The cheapest first: where alarms cross, then the checksums, then whole lines. False if that did
// not do, or came to recomputing all of C.
static bool repair_many(const lf_referee *referee, lf_product *run) {
    if (repair_elements(referee, run, 2) == element_count(referee))
        return false;
    if (passes_again(referee, run))
        return true;
    repair_references(referee, run);
    return passes_again(referee, run) ||
           (repair_elements(referee, run, 1) < element_count(referee) &&
            passes_again(referee, run));
}

static bool repair_one(const lf_referee *referee, lf_product *run, alarms found) {
    return found.rows == 1 && found.columns == 1 &&
           repair_elements(referee, run, 2) < element_count(referee) && passes_again(referee, run);
}

// The guard recomputes outside the unit, so a permanent fault spares the repair. It puts in the
// exact sum, which counts as the fault-free result here.
static lf_ending guard(const lf_referee *referee, lf_product *run) {
    lf_ending effort = LF_CORRECT;
    lf_guard_checks_read(referee->guard, run);
    for (size_t j = 0; j < run->shape.columns; j++) {
        if (lf_guard_column_share(referee->guard, j) <= 1)
            continue;
        for (size_t i = 0; i < run->shape.rows; i++) {
            double *element = lf_product_element(run, i, j);
            if (lf_guard_replaces(referee->guard, i, j, *element)) {
                *element = *lf_product_element(referee->clean, i, j);
                effort = LF_CORRECTED;
            }
        }
    }
    return deliver_run(referee, run, effort);
}

lf_ending lf_referee_checksums(const lf_referee *referee, lf_protection protection, lf_product *run,
                               bool persists) {
    if (lf_is_guard(&run->blocking, protection))
        return guard(referee, run);
    alarms found = find_alarms(referee, run);
    if (found.rows + found.columns == 0)
        return deliver_run(referee, run, LF_CORRECT);
    if (persists)
        return LF_GAVE_UP;
    if (protection == LF_ABFT_MULTI ? repair_many(referee, run) : repair_one(referee, run, found))
        return deliver_run(referee, run, LF_CORRECTED);
    return lf_product_residual(referee->clean) > referee->threshold ? LF_GAVE_UP : LF_RECOMPUTED;
}
