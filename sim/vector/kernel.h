// One kernel, for the VECTOR_BYTES and BEST_LINES of the including file.
#ifndef SIM_VECTOR_KERNEL_H
#define SIM_VECTOR_KERNEL_H

#include "sim/vector/direct.h"
#include "sim/vector/record.h"
#include "sim/vector/regions.h"
#include "sim/vector/runs.h"

// A task is one start cycle and a stretch of neighbouring sites, whose cones share the cache.
static bool run_task(sweep_worker *w, uint64_t task) {
    const lf_plan *plan = w->plan;
    const block_trace *trace = w->trace;
    uint32_t cycle = plan->sweep->first_cycle + (uint32_t)(task / trace->tasks_per_cycle);
    size_t stretch = task % trace->tasks_per_cycle;
    w->vectors = (size_t)trace->lines * LINE_VECTORS;
    if (trace->stride) {
        size_t first = stretch * packed_sites_per_task(trace);
        size_t count = LF_MIN(packed_sites_per_task(trace), plan->sweep->site_count - first);
        return sweep_packed(w, plan->by_node + first, count, cycle, true) &&
               sweep_packed(w, plan->by_node + first, count, cycle, false);
    }
    size_t end = LF_MIN((stretch + 1) * REGIONS_PER_TASK, plan->region_count);
    for (size_t i = stretch * REGIONS_PER_TASK; i < end; i++)
        if (!sweep_region(w, &plan->members[plan->regions[i]], cycle))
            return false;
    end = LF_MIN((stretch + 1) * SITES_PER_TASK, plan->direct_count);
    for (size_t i = stretch * SITES_PER_TASK; i < end; i++)
        if (!sweep_site(w, plan->direct[i], cycle))
            return false;
    return true;
}

#define KERNEL_TABLE                                                                               \
    { BEST_LINES, record, run_task, run_blocks }

#endif
