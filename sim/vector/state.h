// The vector engine's data, shared by its scheduler and its kernels.
#ifndef SIM_VECTOR_STATE_H
#define SIM_VECTOR_STATE_H

#include "sim/cuda/gpu.h"
#include "sim/method/types.h"
#include "sim/schedule/counters.h"
#include "sim/schedule/task.h"

#include <omp.h>
#include <stdalign.h>
#include <stdatomic.h>

typedef struct lf_vector_engine lf_vector_engine;

// A value is 1, 2, 4 or 8 cache lines of the arena, and its slot is the number of the first.
enum {
    LINE_WORDS = 8,
    LINE_LANES = 512,
    MAX_LINES = 8,
    MAX_WORDS = MAX_LINES * LINE_WORDS,
    MAX_LANES = MAX_LINES * LINE_LANES,
    FIRST_FREE_SLOT = LF_SLOT_1 + MAX_LINES,
    FAR_READERS = 2,

    COUNTER_LEVELS = 48,
    PASSES_PER_STRETCH = 16,
};

typedef struct {
    alignas(64) uint64_t words[MAX_WORDS];
} lane_mask;

enum { IS_OBSERVED = 1 << 8, MORE_READERS = 1 << 9, REGISTER_SHIFT = 10 };

// Everything that one event reads, in half a cache line.
typedef struct {
    uint32_t in[3];
    uint32_t traits;           // the table's bits, the flags above, and the register
    uint64_t near;             // the readers in its own word of the queue
    uint32_t far[FAR_READERS]; // the last readers; the table itself where there are fewer
} event_table;

// The fault-free run of one block of operand sets. Many sets get a lane each. A few are repeated
// every `stride` lanes, and each repeat takes another fault.
typedef struct {
    size_t first_operand;
    uint32_t operand_count, stride; // stride is 0 where each lane has its own set
    uint32_t lines;
    lf_clean_run clean;
    size_t frame_count, frame_capacity;
    uint64_t *golden;                    // the results, lane by lane; only for a sink
    uint32_t first_slot, next_slot, end; // its share of the arena
    lf_task *probes; // the latest cycle first, so that earlier ones can use them
    size_t probe_count, probe_capacity;
    uint32_t first_probe_slot;
    uint64_t stretches_per_cycle, stretch_count; // each probe is a stretch too
    alignas(64) _Atomic uint64_t next_stretch;
    omp_lock_t counts_lock; // guards its operand sets' counts
} recording;

static inline size_t packed_sites_per_stretch(const recording *block) {
    return (size_t)PASSES_PER_STRETCH * block->lines * LINE_LANES / block->stride;
}

// A table's bits in the lanes of a forced node.
typedef struct {
    const lf_forced_node *forced;
    uint32_t next; // another edit of the table, as in `faulty`, or 0
    uint8_t bits;
} table_edit;

// Counts for every lane, one bit plane a level. An addend waits at its level for a second one, so
// an addition costs one full adder on average.
typedef struct {
    uint64_t has_sum, has_waiting;
    struct {
        lane_mask sum, waiting;
    } levels[COUNTER_LEVELS];
} lane_counter;

// One thread's state. Between injections `faulty` and the queue are all zero.
typedef struct {
    lane_mask running, spare, outcomes[LF_OUTCOME_COUNT];
    lane_mask group_masks[LF_OUTCOME_COUNT][LF_MOST_GROUP_SITES];
    uint32_t group_sites[LF_MOST_GROUP_SITES], group_size, group_cycle;
    const uint64_t *group_errors;
    uint32_t pass_sites[2][MAX_LANES];

    const lf_vector_engine *engine;
    const lf_program *program;
    const lf_graph *graph;
    const lf_network *network;
    const lf_sweep *sweep;
    const lf_layout *layout;
    const recording *block;
    const lf_clean_run *clean;
    unsigned thread;
    uint64_t *arena;
    uint32_t lines, filled_lines; // in a value of the current block
    size_t vectors;               // likewise

    uint32_t *faulty; // [node]: the slot of its value, if that differs from the frame's
    uint64_t *queue;  // a bit for each node
    uint32_t first_queued, last_queued; // bounds; UINT32_MAX and 0 when it is empty
    bool is_last;                       // in `settle_last`
    // The faulty nodes, those of them that are observed, and the next cycle's faulty bits.
    uint32_t *touched, *observed, *carried;
    uint32_t touched_count, observed_count, carried_count;
    uint32_t scratch; // the slot of register 0; the levels' masks follow the registers
    lf_forced_node *forced;
    table_edit *edits;
    uint32_t forced_count, edit_count;
    // A plane of lanes for each wrong result bit. `wrong_bits` says which of a word's planes hold
    // anything, and `wrong_words` lists the words that have any.
    uint64_t *error_planes, *wrong_bits;
    uint32_t *wrong_words, wrong_word_count;
    uint64_t *errors; // the same lane by lane, as the sink takes them, for each set of masks

    lf_counters totals;
    bool failed;
    lf_error error;
    lane_counter counters[LF_FIRST_VALUE_ROW + LF_MOST_PARTS]; // last, as most stay untouched
} sweep_worker;

typedef enum { RECORDED, RECORDING_TOO_LARGE, RECORDING_FAILED } recording_status;

// The code that is compiled once for each kind of vector.
typedef struct {
    uint32_t line_vectors;
    recording_status (*record)(sweep_worker *worker, recording *block, uint32_t *latencies);
    bool (*run_stretch)(sweep_worker *worker, uint64_t stretch);
    void (*read_counter)(lane_counter *counter, size_t vectors, uint64_t *counts);
    bool (*run_blocks)(const lf_vector_engine *engine, const lf_runs *runs, _Atomic size_t *next,
                       lf_error *err);
} vector_kernel;

extern const vector_kernel lf_kernel_portable, lf_kernel_avx2, lf_kernel_avx512;

struct lf_vector_engine {
    const lf_unit_options *options;
    const lf_program *program;
    const vector_kernel *kernel;

    // Made by the first sweep, like all that follows.
    lf_graph graph;
    lf_network network;
    event_table *tables;
    // [bits][set of inputs]: all ones if the table, as an XOR of ANDs, has the AND of that set.
    uint32_t terms[256][8];

    // The constants, the blocks, then each worker's scratch: a faulty slot is above any golden one.
    uint64_t *arena;
    void *mapping; // holds the arena
    size_t arena_bytes, block_bytes;
    sweep_worker **workers;
    recording *blocks;
    uint32_t block_capacity;

    lf_gpu *gpu; // where it is not NULL, follows the faults of sweeps without a sink

    // Narrowed for good when a block outgrows its share.
    uint32_t lines, block_count;
    bool one_at_a_time;
};

// Makes the arena, workers and blocks that sweeps need, unless they exist.
bool lf_vector_prepare(lf_vector_engine *vector, lf_error *err);

// Makes sure that the block has a frame for `cycle`.
bool lf_vector_add_frame(const lf_vector_engine *vector, recording *block, uint32_t cycle,
                         lf_error *err);

void lf_vector_release_frames(recording *block);

#endif
