// All that a run counts, laid out as the totals of its job. Databases hold this layout, so
// sums and maxima are only ever added at their ends.
#ifndef CHARACTERIZE_CAMPAIGN_TALLY_H
#define CHARACTERIZE_CAMPAIGN_TALLY_H

#include "characterize/campaign/selection.h"
#include "characterize/campaign/statistics.h"
#include "characterize/jobs/job.h"
#include "sim/sim.h"

enum { LF_CYCLE_BITS = 17 };
// In place of an example's operand set, for a site that has only hung. Any value error wins over
// it.
#define LF_EXAMPLE_OF_HANG (UINT64_MAX >> LF_CYCLE_BITS >> 1)
_Static_assert(LF_MAX_CYCLES < 1 << LF_CYCLE_BITS, "a cycle must fit in its field");

// A 128-bit sum as four sums of 32-bit pieces, which can be added without carries.
typedef uint64_t lf_wide_sum[4];

typedef struct {
    lf_wide_sum xx, xy[LF_OUTCOME_COUNT], yy[LF_OUTCOME_COUNT]; // as in lf_rate_sums
    uint64_t sets_that_cannot_hang; // all of them, where the latency is fixed
    uint64_t histogram_operands, ieee_checked, ieee_wrong;
} lf_run_sums;

// As in lf_rate_sums, where x is an operand set's injections into all sites and y its value errors
// in one part of the design.
typedef struct {
    uint64_t sets; // fewer than the run's if a release without these sums began it
    lf_wide_sum xy, yy;
} lf_part_sums;

typedef struct {
    size_t sites;
    uint32_t last_cycle, result_bits;
    bool of_waveform, has_alarms, has_pulses;
} lf_tally_shape;

typedef struct {
    const lf_site_groups *modules;
    size_t sites, classes, cycles;
    uint32_t result_bits;
    uint32_t cycle_span; // start cycles that share one of `cycles`; above 1 only in a long waveform
    bool of_waveform;    // all was tried that there is, so the rates are exact
    // Each of the largest modules is a part, and the last part has any others.
    uint32_t part_count;
    uint8_t *part_of_module, *part_of_site;
    lf_run_sums *sums;
    lf_counts *by_site, *by_class;
    uint64_t *histograms;
    lf_part_sums *by_part;
    lf_detection *detection; // [site]; NULL for operations without alarms
    // [site], and NULL but for pulses: the cycles and operand sets in which a whole-cycle flip is
    // dangerous, and those in which the pulse can be.
    uint64_t *dangerous_flips, *harmful;
    // Maxima of complements, so that the earliest wins and 0 is none.
    uint64_t *examples; // [site]: ~(operand << LF_CYCLE_BITS | cycle), or a waveform's ~cycle
    uint64_t *first_ieee_wrong; // ~operand
    uint64_t *most_injections;  // a plain maximum: of any one operand set
    uint64_t *undetected; // [site], with `detection`: ~cycle of a dangerous injection that no alarm
                          // caught
} lf_tally;

// Gives the job its totals. Cycles are counted for each module, or for all at once where that would
// take too much memory. Free the tally whether or not this succeeds.
bool lf_tally_create(lf_tally *tally, lf_job *job, lf_tally_shape shape,
                     const lf_site_groups *modules, lf_error *err);
// Frees the job's totals too.
void lf_tally_free(lf_tally *tally);

// Adds the sums of a finished sweep's operand sets.
void lf_tally_operand_sets(lf_tally *tally, const lf_sweep *sweep, unsigned threads);

static inline uint64_t lf_injections(const lf_counts counts) {
    return counts[LF_MASKED] + counts[LF_STATE] + counts[LF_VALUE] + counts[LF_HANG];
}

typedef struct {
    lf_counts counts;
    lf_interval intervals[LF_OUTCOME_COUNT];
    lf_detection detection;
} lf_rates;

// The job is the one that has the tally's totals.
lf_rates lf_tally_rates(const lf_tally *tally, const lf_job *job);

// Wrong values and hangs.
static inline uint64_t lf_dangerous(const lf_counts counts) {
    return counts[LF_VALUE] + counts[LF_HANG];
}

// A module, source line, cell type or site.
typedef struct {
    const char *name; // belongs to the groups
    uint64_t sites;
    lf_counts counts;
    lf_detection detection;
    lf_interval value_interval;
} lf_group_rates;

// One for each group, in their order; the caller frees them. The tally's own modules get intervals
// from their own variance.
lf_group_rates *lf_tally_group_rates(const lf_tally *tally, const lf_site_groups *groups,
                                     const lf_job *job, lf_error *err);

// The farthest that any interval's end lies from its rate.
double lf_rates_margin(const lf_rates *rates);

#endif
