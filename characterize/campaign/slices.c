#include "characterize/campaign/slices.h"

#include "base/base.h"

#include <math.h>

// Cycles differ much in cost, so slices grow slowly. The sites of a cycle share work, so a cycle
// stays in one piece even if that is a few times too long.
enum { MOST_GROWTH = 4, WHOLE_CYCLE_STRETCH = 3 };

static double guess_injections_per_second(const lf_unit_options *settings, const lf_sweep *sweep) {
    if (settings->engine == LF_ENGINE_CUDA)
        return 1e11;
    // One-cycle faults in a pipeline. Each slice records the fault-free run again.
    bool is_quick = sweep->duration == 1 && settings->operation->done == LF_NET_1 &&
                    !sweep->scenario && settings->design->alarm_count == 0;
    return (settings->engine == LF_ENGINE_REFERENCE ? 1e3
            : is_quick                              ? 5e7
                                                    : 1e7) *
           settings->threads;
}

lf_slicer lf_slicer_start(const lf_unit *unit, const lf_sweep *whole, double seconds) {
    const lf_unit_options *settings = lf_unit_settings(unit);
    uint32_t last = LF_MIN(whole->last_cycle, settings->operation->timeout);
    uint64_t cycles = last > whole->first_cycle ? last - whole->first_cycle + 1 : 1;
    return (lf_slicer){.sites = whole->site_count,
                       .strikes = cycles * whole->site_count,
                       .size = seconds * guess_injections_per_second(settings, whole) /
                               (double)whole->operand_count};
}

uint64_t lf_slicer_next(const lf_slicer *slicer, lf_sweep *sweep) {
    uint64_t site = slicer->done % slicer->sites, sites = slicer->sites - site, cycles = 1;
    uint64_t left = slicer->strikes - slicer->done;
    uint64_t size = (uint64_t)fmin(fmax(slicer->size, 1), (double)left);
    if (size * (site == 0 ? WHOLE_CYCLE_STRETCH : 2) < sites)
        sites = size;
    else if (site == 0)
        cycles = LF_MAX((left <= size + size / 2 ? left : size + sites / 2) / sites, 1);
    sweep->first_cycle += (uint32_t)(slicer->done / slicer->sites);
    sweep->last_cycle = sweep->first_cycle + (uint32_t)(cycles - 1);
    sweep->site_count = sites;
    sweep->sites += site;
    sweep->by_site += site;
    if (sweep->parts)
        sweep->parts += site;
    if (sweep->classes)
        sweep->classes += site;
    return cycles * sites;
}

void lf_slicer_advance(lf_slicer *slicer, uint64_t strikes, double seconds, double wanted_seconds) {
    double fitting = (double)strikes * wanted_seconds / fmax(seconds, 1e-6);
    slicer->size = fmin(fitting, MOST_GROWTH * fmax((double)strikes, slicer->size));
    slicer->done += strikes;
}

bool lf_slice_overhead(lf_unit *unit, const lf_sweep *whole, double *seconds, lf_error *err) {
    lf_sweep least = {.operands = whole->operands,
                      .operand_count = whole->operand_count,
                      .sites = whole->sites,
                      .site_count = 1,
                      .kind = whole->kind,
                      .first_cycle = whole->first_cycle,
                      .last_cycle = whole->first_cycle,
                      .duration = whole->duration,
                      .scenario = whole->scenario};
    double start = lf_seconds();
    bool ok = lf_unit_sweep(unit, &least, err);
    *seconds = lf_seconds() - start;
    return ok;
}
