#include "characterize/campaign/tally.h"

#include "base/base.h"
#include "characterize/campaign/histogram.h"

#include <math.h>
#include <string.h>

typedef unsigned __int128 wide;

enum { MOST_MODULE_CYCLES = 1 << 20 };

static bool choose_parts(lf_tally *tally, lf_error *err) {
    const lf_site_groups *modules = tally->modules;
    size_t *sizes = NULL;
    if (!LF_NEW(tally->part_of_module, modules->count, err) ||
        !LF_NEW(tally->part_of_site, tally->sites, err) || !LF_NEW(sizes, modules->count, err))
        return false;
    for (size_t site = 0; site < tally->sites; site++)
        sizes[modules->of_site[site]]++;
    memset(tally->part_of_module, (int)tally->part_count - 1, modules->count);
    for (uint32_t part = 0; part + 1 < tally->part_count; part++) {
        size_t largest = 0;
        for (size_t module = 1; module < modules->count; module++)
            largest = sizes[module] > sizes[largest] ? module : largest;
        tally->part_of_module[largest] = (uint8_t)part;
        sizes[largest] = 0;
    }
    for (size_t site = 0; site < tally->sites; site++)
        tally->part_of_site[site] = tally->part_of_module[modules->of_site[site]];
    free(sizes);
    return true;
}

// The spans of a longer waveform are as long as the blocks that sweep it quickly.
static uint32_t cycle_span(uint32_t last_cycle) {
    enum { NARROW = 1024, WIDE = 4096, MOST_SPANS = 1024 };
    if (last_cycle < NARROW)
        return 1;
    return last_cycle < 4 * WIDE ? NARROW : WIDE * (last_cycle / WIDE / MOST_SPANS + 1);
}

bool lf_tally_create(lf_tally *tally, lf_job *job, lf_tally_shape shape,
                     const lf_site_groups *modules, lf_error *err) {
    *tally = (lf_tally){0};
    uint32_t parts = shape.of_waveform ? 0 : (uint32_t)LF_MIN(modules->count, LF_MOST_PARTS),
             result_bits = shape.result_bits;
    uint32_t span = shape.of_waveform ? cycle_span(shape.last_cycle) : 1;
    size_t sites = shape.sites, cycles = (size_t)shape.last_cycle / span + 1,
           detected = shape.of_waveform || shape.has_alarms ? sites : 0;
    size_t classes = modules->count * cycles <= MOST_MODULE_CYCLES ? modules->count : 1;
    size_t by_site = sizeof(lf_run_sums) / sizeof(uint64_t);
    size_t by_class = by_site + sites * LF_OUTCOME_COUNT;
    size_t histograms = by_class + classes * cycles * LF_OUTCOME_COUNT;
    size_t by_part = histograms + lf_histogram_size(result_bits);
    size_t detection = by_part + parts * sizeof(lf_part_sums) / sizeof(uint64_t);
    size_t masking = detection + detected * LF_DETECTION_COUNT;
    job->sum_count = masking + (shape.has_pulses ? 2 * sites : 0);
    job->max_count = sites + 2 + detected;
    if (!LF_NEW(job->totals, job->sum_count + job->max_count, err))
        return false;
    *tally = (lf_tally){.modules = modules,
                        .part_count = parts,
                        .sites = sites,
                        .classes = classes,
                        .cycles = cycles,
                        .cycle_span = span,
                        .of_waveform = shape.of_waveform,
                        .detection = detected ? (lf_detection *)(job->totals + detection) : NULL,
                        .dangerous_flips = shape.has_pulses ? job->totals + masking : NULL,
                        .harmful = shape.has_pulses ? job->totals + masking + sites : NULL,
                        .undetected = job->totals + job->sum_count + sites + 2,
                        .result_bits = result_bits,
                        .sums = (lf_run_sums *)job->totals,
                        .by_site = (lf_counts *)(job->totals + by_site),
                        .by_class = (lf_counts *)(job->totals + by_class),
                        .histograms = job->totals + histograms,
                        .by_part = (lf_part_sums *)(job->totals + by_part),
                        .examples = job->totals + job->sum_count,
                        .first_ieee_wrong = job->totals + job->sum_count + sites,
                        .most_injections = job->totals + job->sum_count + sites + 1};
    return choose_parts(tally, err);
}

void lf_tally_free(lf_tally *tally) {
    free(tally->sums);
    free(tally->part_of_module);
    free(tally->part_of_site);
}

static void add_wide(lf_wide_sum sum, wide value) {
    for (int i = 0; i < 4; i++)
        sum[i] += (uint32_t)(value >> (32 * i));
}

static long double wide_value(const lf_wide_sum sum) {
    wide value = 0;
    for (int i = 0; i < 4; i++)
        value += (wide)sum[i] << (32 * i);
    return (long double)value;
}

static void add_parts(lf_tally *tally, const lf_sweep *sweep, unsigned threads) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (uint32_t part = 0; part < tally->part_count; part++) {
        const uint64_t *y = sweep->value_by_part + part * sweep->operand_count;
        wide xy = 0, yy = 0;
        for (size_t set = 0; set < sweep->operand_count; set++) {
            xy += (wide)lf_injections(sweep->by_operand[set]) * y[set];
            yy += (wide)y[set] * y[set];
        }
        tally->by_part[part].sets += sweep->operand_count;
        add_wide(tally->by_part[part].xy, xy);
        add_wide(tally->by_part[part].yy, yy);
    }
}

void lf_tally_operand_sets(lf_tally *tally, const lf_sweep *sweep, unsigned threads) {
    if (sweep->value_by_part)
        add_parts(tally, sweep, threads);
    uint64_t most = *tally->most_injections;
    wide xx = 0, xy[LF_OUTCOME_COUNT] = {0}, yy[LF_OUTCOME_COUNT] = {0};
    for (size_t set = 0; set < sweep->operand_count; set++) {
        const uint64_t *y = sweep->by_operand[set];
        uint64_t x = lf_injections(y);
        most = LF_MAX(most, x);
        xx += (wide)x * x;
#pragma GCC unroll 4
        for (int outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++) {
            xy[outcome] += (wide)x * y[outcome];
            yy[outcome] += (wide)y[outcome] * y[outcome];
        }
    }
    *tally->most_injections = most;
    add_wide(tally->sums->xx, xx);
    for (int outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++) {
        add_wide(tally->sums->xy[outcome], xy[outcome]);
        add_wide(tally->sums->yy[outcome], yy[outcome]);
    }
}

// A waveform is no sample: once it is done, nothing is left to chance.
static lf_interval exact_interval(const lf_job *job, const lf_counts counts, lf_outcome outcome) {
    if (job->done < job->items || lf_injections(counts) == 0)
        return (lf_interval){0, 1};
    double rate = (double)counts[outcome] / (double)lf_injections(counts);
    return (lf_interval){rate, rate};
}

static void add_detection(const lf_tally *tally, size_t site, lf_detection sums) {
    for (int kind = 0; tally->detection && kind < LF_DETECTION_COUNT; kind++)
        sums[kind] += tally->detection[site][kind];
}

lf_rates lf_tally_rates(const lf_tally *tally, const lf_job *job) {
    lf_rates rates = {0};
    for (size_t site = 0; site < tally->sites; site++)
        add_detection(tally, site, rates.detection);
    for (size_t site = 0; site < tally->sites; site++)
        for (int outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++)
            rates.counts[outcome] += tally->by_site[site][outcome];
    for (int outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++)
        rates.intervals[outcome] =
            tally->of_waveform
                ? exact_interval(job, rates.counts, (lf_outcome)outcome)
                : lf_rate_interval(&(lf_rate_sums){.sets = job->done,
                                                   .x = lf_injections(rates.counts),
                                                   .y = rates.counts[outcome],
                                                   .xx = wide_value(tally->sums->xx),
                                                   .xy = wide_value(tally->sums->xy[outcome]),
                                                   .yy = wide_value(tally->sums->yy[outcome]),
                                                   .most_x = *tally->most_injections});
    if (tally->sums->sets_that_cannot_hang > 0)
        rates.intervals[LF_HANG] = (lf_interval){0, 0};
    return rates;
}

// Every site is struck in the same cycles, so a module has a fixed share of each set's injections.
static lf_interval module_interval(const lf_tally *tally, const lf_part_sums *part,
                                   const lf_group_rates *module) {
    long double share = (long double)module->sites / tally->sites;
    return lf_rate_interval(&(lf_rate_sums){.sets = part->sets,
                                            .x = lf_injections(module->counts),
                                            .y = module->counts[LF_VALUE],
                                            .xx = wide_value(tally->sums->xx) * share * share,
                                            .xy = wide_value(part->xy) * share,
                                            .yy = wide_value(part->yy),
                                            .most_x = *tally->most_injections /
                                                      LF_MAX(tally->sites, 1) * module->sites});
}

// NULL if the group shares its part with others, or the sums lack some operand sets.
static const lf_part_sums *own_sums(const lf_tally *tally, const lf_site_groups *groups,
                                    size_t group, uint64_t operand_sets) {
    if (groups != tally->modules || tally->part_count == 0)
        return NULL;
    uint32_t part = tally->part_of_module[group];
    bool shared = groups->count > tally->part_count && part + 1 == tally->part_count;
    return !shared && tally->by_part[part].sets == operand_sets ? &tally->by_part[part] : NULL;
}

lf_group_rates *lf_tally_group_rates(const lf_tally *tally, const lf_site_groups *groups,
                                     const lf_job *job, lf_error *err) {
    uint64_t operand_sets = job->done;
    lf_group_rates *rates = NULL;
    if (!LF_NEW(rates, groups->count, err))
        return NULL;
    for (size_t site = 0; site < tally->sites; site++) {
        lf_group_rates *group = &rates[groups->of_site[site]];
        group->sites++;
        add_detection(tally, site, group->detection);
        for (int outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++)
            group->counts[outcome] += tally->by_site[site][outcome];
    }
    for (size_t i = 0; i < groups->count; i++) {
        const lf_part_sums *sums = own_sums(tally, groups, i, operand_sets);
        const uint64_t *counts = rates[i].counts;
        rates[i].name = groups->names[i];
        rates[i].value_interval =
            tally->of_waveform ? exact_interval(job, counts, LF_VALUE)
            : sums             ? module_interval(tally, sums, &rates[i])
                   : lf_totals_interval(counts[LF_VALUE], lf_injections(counts), operand_sets);
    }
    return rates;
}

double lf_rates_margin(const lf_rates *rates) {
    double margin = 0, injections = fmax((double)lf_injections(rates->counts), 1);
    for (int outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++) {
        double rate = (double)rates->counts[outcome] / injections;
        lf_interval interval = rates->intervals[outcome];
        margin = fmax(margin, fmax(rate - interval.low, interval.high - rate));
    }
    return margin;
}
