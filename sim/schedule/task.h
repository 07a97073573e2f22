// What there is to simulate in one block of operand sets, once its frames have ruled out the rest.
#ifndef SIM_SCHEDULE_TASK_H
#define SIM_SCHEDULE_TASK_H

#include "sim/schedule/frames.h"

// One more than the last cycle in which a fault strikes a node with each mark; 0 if it never does.
typedef struct {
    uint32_t state, value, control;
} lf_reach;

// Many one-cycle faults come down to one wrong stored bit in each lane. A probe follows an upset of
// one bit in all lanes, and keeps its value lanes, for a sink the lanes of each wrong result bit,
// and for control its hang lanes, one after the other. Such faults then look their outcomes up.
// That is exact, so it does not matter whether a probe has finished in time to be used.
//
// A fault in an adder adds or takes away a power of two. In the stored sum that is one wrong bit,
// or else a run of them: the first, and those that its carry reaches. A probe with carry follows
// that run. Whether a lane's wrong bits are one is checked, so stored bits in another order only
// cost time.
typedef enum { LF_TASK_REGION, LF_TASK_SITE, LF_TASK_PROBE } lf_task_kind;

// The most wrong bits for which probes are faster than going on, without and with a sink.
enum { LF_MOST_PROBED_BITS = 128, LF_MOST_PROBED_BITS_FOR_SINK = 8 };

// A longer fault is a few one-cycle faults if the result needs its line in one cycle at most. That
// cycle's fault gives the value errors and hangs, and the longer one shows wherever any of them
// does.
enum { LF_MOST_STRIKES = 6 };

typedef struct {
    lf_task_kind kind;
    uint32_t
        index; // of the root in the layout's members, the site in the sweep, or the frame's probe
    uint32_t cycle;
    // For a region. The next `repeats` start cycles show in the same lanes, all as `state`.
    uint32_t repeats;
    uint32_t strike_count, strikes[LF_MOST_STRIKES]; // cycles; only the last can reach the result
    uint32_t slot;                                   // where a probe's outcomes go
    lf_reach reach;                                  // of a site
} lf_task;

// For the site at `position`, struck from `cycle` on.
lf_reach lf_fault_reach(const lf_layout *layout, const lf_clean_run *clean, uint32_t position,
                        uint32_t cycle);

// A stretch is some neighbouring sites, whose cones share the cache. Together they hold each once.
size_t lf_stretch_count(const lf_layout *layout);

// Calls `visit` with what there is to simulate or report in a stretch from one start cycle, and
// stops if that fails.
bool lf_visit_tasks(const lf_layout *layout, const lf_clean_run *clean, size_t stretch,
                    uint32_t cycle, bool (*visit)(void *context, const lf_task *task),
                    void *context);

#endif
