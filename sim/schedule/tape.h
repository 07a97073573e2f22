// What is left of a block's cycles while control has its fault-free values: the tables that the
// result needs, simplified, as steps to be run one after the other. That reads no frames and needs
// no queue, so a fault that has spread through an iterative unit leaps over cycles on it.
#ifndef SIM_SCHEDULE_TAPE_H
#define SIM_SCHEDULE_TAPE_H

#include "sim/schedule/frames.h"

// A source is a slot, or this bit and a register.
#define LF_IN_REGISTER UINT32_C(0x80000000)

typedef struct __attribute__((aligned(16))) lf_step {
    uint32_t in[3]; // sources
    uint32_t bits : 8, out : 24;
} lf_step;

// Where a stored bit is as a cycle begins. Its own registers are not among the tape's.
typedef struct lf_home {
    uint32_t node, place;
    bool inverted;
} lf_home;

// Gives the run a tape, unless that would not pay or takes more than `spare_bytes`, from which its
// size is taken. The frames have been marked, and get LF_CARRIES here.
bool lf_tape_build(const lf_graph *graph, const lf_network *network, size_t *spare_bytes,
                   lf_clean_run *clean, lf_error *err);

// A run without a tape is fine.
void lf_tape_free(lf_clean_run *clean);

#endif
