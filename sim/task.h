// What there is to simulate in one block of operand sets, once its frames have ruled out the rest.
#ifndef SIM_TASK_H
#define SIM_TASK_H

#include "sim/frames.h"

// One more than the last cycle in which a fault strikes a live node; 0 if it never does.
typedef struct {
    uint32_t state, value;
} lf_reach;

// One fault to follow: a flip of a region's root, or the sweep's fault on a site.
typedef struct {
    uint32_t root;     // in the plan's members, or LF_NONE
    uint32_t position; // the site's, where there is no root
    uint32_t cycle;
    uint32_t repeats; // the start cycles, from `cycle` on, that have these outcomes
    lf_reach reach;
} lf_task;

lf_reach lf_fault_reach(const lf_plan *plan, const lf_frame *frames, uint32_t last_end,
                        uint32_t position, uint32_t cycle);

// Both are false if there is nothing to simulate or report: the fault is masked in every lane, or
// an earlier cycle's task repeats in this one.
bool lf_task_of_region(const lf_plan *plan, const lf_frame *frames, uint32_t last_end,
                       uint32_t root, uint32_t cycle, lf_task *task);
bool lf_task_of_site(const lf_plan *plan, const lf_frame *frames, uint32_t last_end,
                     uint32_t position, uint32_t cycle, lf_task *task);

#endif
