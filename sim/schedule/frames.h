// The fault-free run of a block of operand sets, one frame a cycle, and what it proves about faults
// before any is simulated.
#ifndef SIM_SCHEDULE_FRAMES_H
#define SIM_SCHEDULE_FRAMES_H

#include "sim/schedule/layout.h"

// A slot names a value: one bit for each lane. Equal slots mean equal values, so a node that keeps
// its value costs no memory. These two are the values that are the same in every lane.
enum { LF_SLOT_0 = 0, LF_SLOT_1 = 16 };

// The live nodes of a cycle are enough to fix what is observed: each live gate has its fault-free
// value as long as its live inputs have theirs. So no fault on other nodes, however many, shows.
enum {
    LF_LIVE_STATE = 1, // for this cycle's stored bits and sampled outputs
    LF_LIVE_VALUE = 2, // for the result and `done`, in this cycle or a later one
    LF_MOVED = 4       // a flip of the node meets other values than in the cycle before
};

// Control is what `done` depends on, and the needed nodes whose value follows from that or is the
// same for any operands. No fault on other nodes can change it, and under such faults the result
// depends on the needed nodes alone, even if those are faulty.
enum { LF_CONTROL = 8, LF_NEEDED = 16 };

// This stored bit and the next were just computed by the tape, so they may be digits of one sum.
enum { LF_CARRIES = 32 };

typedef struct {
    uint32_t *slots;       // [node]
    uint8_t *marks;        // [node]; through the last cycle in which a lane ends
    uint8_t *region_marks; // [root node]: those of all its members; moved also if one's value has
    uint32_t *probes;      // [2 * stored bit + with carry]: the slot of a finished probe, or 0
    uint32_t alive;        // the lanes whose L is this cycle or later
    uint32_t ending;       // those whose L is this cycle
    // On the tape, from cycle 1 through the last in which a lane ends.
    uint32_t first_step, first_home, end_home;
} lf_frame;

typedef struct {
    lf_frame *frames;
    // Later cycles, which only a late `done` reaches, are simulated as differences from the last
    // frame. `restless` lists the stored bits that would not keep their value there.
    uint32_t last_end, last_frame;
    uint32_t *restless;
    uint32_t restless_count;
    uint32_t *result; // [result bit]: the slot of its value at each lane's L

    bool has_probes;
    // The tape; `homes` is NULL if there is none. A cycle's homes are in the order of their nodes.
    struct lf_step *steps;
    struct lf_home *homes;
} lf_clean_run;

// A frame's arrays are one allocation: slots, probes, marks, region marks.
static inline size_t lf_frame_words(const lf_program *program) {
    return (size_t)program->node_count + 2 * (size_t)(program->first_gate - program->first_state);
}

static inline size_t lf_frame_bytes(const lf_program *program) {
    return lf_frame_words(program) * sizeof(uint32_t) + 2 * (size_t)program->node_count;
}

static inline void lf_frame_place(lf_frame *frame, const lf_program *program, uint32_t *memory) {
    frame->slots = memory;
    frame->probes = memory + program->node_count;
    frame->marks = (uint8_t *)(memory + lf_frame_words(program));
    frame->region_marks = frame->marks + program->node_count;
}

// Fills the marks of frames 0 .. last_end.
void lf_frames_mark(const lf_graph *graph, const lf_layout *layout, const lf_clean_run *clean);

#endif
