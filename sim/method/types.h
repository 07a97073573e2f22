// What both kinds of worker keep for the method.
#ifndef SIM_METHOD_TYPES_H
#define SIM_METHOD_TYPES_H

#include "sim/schedule/tape.h"
#include "sim/schedule/task.h"

// One node that a fault acts on, in some lanes of one word or, where `word` is LF_NONE, in all.
typedef struct {
    uint32_t node, word;
    lf_action action;
    uint64_t lanes;
} lf_forced_node;

// Each level of a region has two sets of masks: its member's, and those of the pair that the
// member's children have. A set is the lanes that show for each strike, then these two.
enum { LF_VALUE_MASK = LF_MOST_STRIKES, LF_HANG_MASK, LF_MASKS_IN_SET };

LF_INLINE uint32_t lf_own_set(uint32_t level) {
    return 2 * level;
}

LF_INLINE uint32_t lf_pair_set(uint32_t level) {
    return 2 * level + 1;
}

#endif
