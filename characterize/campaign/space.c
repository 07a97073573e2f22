// Whether the rows of --keep errors or --keep all will fit on the disk.
#include "base/base.h"
#include "characterize/campaign/plan.h"

#include <math.h>
#include <sys/statvfs.h>

enum { BLOCK_BYTES = 20, SPAN_BYTES = 24, OPERAND_SET_BYTES = 20, PROBED_SETS = 32 };

// Measured blocks hold about 25 rows; a row alone takes a block of its own.
static double bytes_for_a_set(const lf_operation *operation, double rows, double value_errors,
                              uint64_t sets) {
    double operands =
        (double)lf_hex_size(operation->format.bits) * __builtin_popcount(operation->operand_mask);
    double row = 1 + BLOCK_BYTES / (double)LF_MIN(1 + sets / 3, 20);
    return OPERAND_SET_BYTES + operands + (double)lf_hex_size(operation->result_bits) + rows * row +
           value_errors * ceil(operation->result_bits / 8.0);
}

// Counts the outcomes of the first few operand sets.
static bool probe(const lf_campaign *plan, const lf_run_plan *run, double *rows,
                  double *value_errors, lf_error *err) {
    size_t count = LF_MIN(run->most_operands, PROBED_SETS);
    lf_counts by_operand[PROBED_SETS] = {0};
    uint64_t *operands = NULL;
    lf_unit *unit = lf_campaign_unit(plan, run, count, err);
    bool ok = unit && LF_NEW(operands, count * lf_operand_set_words(run->operation), err);
    if (ok) {
        lf_campaign_operands(plan, run, 0, count, operands);
        lf_scenario scenario;
        lf_sweep sweep = lf_campaign_sweep(plan, &scenario);
        sweep.operands = operands;
        sweep.operand_count = count;
        sweep.by_operand = by_operand;
        ok = lf_unit_sweep(unit, &sweep, err);
    }
    *rows = *value_errors = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *counts = by_operand[i];
        uint64_t kept = plan->request->keep == LF_KEEP_ALL ? lf_injections(counts)
                                                           : counts[LF_VALUE] + counts[LF_HANG];
        *rows += (double)kept / (double)count;
        *value_errors += (double)counts[LF_VALUE] / (double)count;
    }
    free(operands);
    lf_unit_close(unit);
    return ok;
}

static bool estimate(const lf_campaign *plan, const lf_run_plan *runs, const uint64_t *left,
                     size_t count, bool by_probing, double *rows, double *bytes, lf_error *err) {
    *rows = *bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const lf_run_plan *run = &runs[i];
        double per_set = lf_campaign_most_injections(plan, run), value_errors = per_set;
        if (plan->request->fault.kind == LF_PULSE) {
            // A few spans for each site and cycle, of which few are errors.
            double spans = per_set * (plan->request->keep == LF_KEEP_ALL ? 3 : 0.3) *
                           (double)left[i] /
                           (plan->waveform ? (double)lf_campaign_job(plan, run).items : 1);
            *rows += spans;
            *bytes += spans * (SPAN_BYTES + ceil(run->operation->result_bits / 8.0));
            continue;
        }
        if (plan->waveform) {
            // Up to 64 start cycles share a block, and some three tenths of the injections are
            // errors.
            double kept = per_set * (double)left[i] / (double)lf_campaign_job(plan, run).items *
                          (plan->request->keep == LF_KEEP_ALL ? 1 : 0.3);
            *rows += kept;
            *bytes += kept * (1 + BLOCK_BYTES / 16.0);
            continue;
        }
        if (by_probing && left[i] > 0 && !probe(plan, run, &per_set, &value_errors, err))
            return false;
        *rows += (double)left[i] * per_set;
        *bytes += (double)left[i] * bytes_for_a_set(run->operation, per_set, value_errors, left[i]);
    }
    return true;
}

bool lf_campaign_check_space(const lf_campaign *plan, const lf_run_plan *runs, const uint64_t *left,
                             size_t count, lf_error *err) {
    const char *database = plan->options->database;
    struct statvfs disk;
    if (plan->request->keep == LF_KEEP_SUMMARY || statvfs(database, &disk) != 0 ||
        disk.f_blocks == 0)
        return true;
    double room = (double)disk.f_bavail * (double)disk.f_frsize, rows = 0, bytes = 0;
    if (!estimate(plan, runs, left, count, false, &rows, &bytes, err) ||
        (bytes > room && !estimate(plan, runs, left, count, true, &rows, &bytes, err)))
        return false;
    return bytes <= room ||
           LF_FAIL(err,
                   "--keep %s would write about %.3g rows, or %.3g GB, but the disk of %s has only "
                   "%.3g GB of free space; use fewer operands or sites, or keep less",
                   lf_keep_names[plan->request->keep], rows, bytes / 1e9, database, room / 1e9);
}
