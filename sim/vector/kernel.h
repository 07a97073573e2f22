// One kernel, for the VECTOR_BYTES of the including file.
#ifndef SIM_VECTOR_KERNEL_H
#define SIM_VECTOR_KERNEL_H

#include "sim/vector/report.h"

// The method stands on the above.
#include "sim/method/regions.h"
#include "sim/vector/packed.h"
#include "sim/vector/record.h"
#include "sim/vector/runs.h"

static bool run_and_deliver(void *context, const lf_task *task) {
    sweep_worker *w = context;
    run_task(w, task);
    deliver_group(w);
    return !w->failed;
}

static bool run_stretch(sweep_worker *w, uint64_t stretch) {
    const recording *block = w->block;
    if (stretch < block->probe_count)
        return run_and_deliver(w, &block->probes[stretch]);
    stretch -= block->probe_count;
    uint32_t cycle = w->sweep->first_cycle + (uint32_t)(stretch / block->stretches_per_cycle);
    size_t index = stretch % block->stretches_per_cycle;
    if (!block->stride)
        return lf_visit_tasks(w->layout, w->clean, index, cycle, run_and_deliver, w);
    size_t first = index * packed_sites_per_stretch(block);
    size_t count = LF_MIN(packed_sites_per_stretch(block), w->sweep->site_count - first);
    sweep_packed(w, w->layout->by_node + first, count, cycle);
    return !w->failed;
}

#define KERNEL_TABLE                                                                               \
    { LINE_VECTORS, record, run_stretch, read_counter, run_blocks }

#endif
