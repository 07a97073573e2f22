// The fault-free run of a block of operand sets, one frame a cycle, and what it proves about faults
// before any is simulated.
#ifndef SIM_FRAMES_H
#define SIM_FRAMES_H

#include "sim/plan.h"

// A slot names a value: one bit for each lane. Equal slots mean equal values, so a node that keeps
// its value costs no memory. These two are the values that are the same in every lane.
enum { LF_SLOT_0 = 0, LF_SLOT_1 = 16 };

// The live nodes of a cycle are enough to fix what is observed: each live gate has its fault-free
// value as long as its live inputs have theirs. So no fault on other nodes, however many, shows.
enum {
    LF_LIVE_STATE = 1,  // for this cycle's stored bits and sampled outputs
    LF_LIVE_VALUE = 2,  // for the result and `done`, in this cycle or a later one
    LF_CONE_MOVED = 4,  // a flip of the node meets other values than in the cycle before
    LF_REGION_MOVED = 8 // on a root: that holds for one of its region's nodes
};

typedef struct {
    uint32_t *slots; // [node]
    uint8_t *marks;  // [node]; through the last cycle in which a lane ends
    uint32_t alive;  // the lanes whose L is this cycle or later
    uint32_t ending; // those whose L is this cycle
} lf_frame;

// Fills the marks of frames 0 .. last_end.
void lf_frames_mark(const lf_graph *graph, const lf_plan *plan, lf_frame *frames,
                    uint32_t last_end);

#endif
