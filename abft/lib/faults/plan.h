// What `lineflip inject` and the processes of its program tell each other, in shared memory. The
// program knows operations by their number and the bits of their operands; only lineflip knows the
// netlist, and it simulates on request.
#ifndef ABFT_LIB_FAULTS_PLAN_H
#define ABFT_LIB_FAULTS_PLAN_H

#include "abft/lib/core/view.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>

// Each kind of unit numbers its own multiply-adds: a processor's of each format, then the dot units
// of a GPU, which do many in one step.
enum {
    ABFT_DOT_BFLOAT16 = ABFT_FORMATS,
    ABFT_DOT_BINARY16,
    ABFT_DOT_E4M3,
    ABFT_DOT_E5M2,
    ABFT_UNIT_KINDS
};
enum { ABFT_DOT_WORDS = 4, ABFT_DOT_C = 2 * ABFT_DOT_WORDS, ABFT_OPERAND_WORDS = ABFT_DOT_C + 1 };
enum { ABFT_MOST_AIMS = 16384, ABFT_MOST_ASKED = 4096, ABFT_ROUTINE_NAME_SIZE = 32 };

typedef enum {
    ABFT_NO_FAULTS,
    ABFT_SURVEY,    // counts the operations, and notes the operands of those aimed at
    ABFT_TRANSIENT, // also asks for their results
    ABFT_PERMANENT  // asks for the results of all that one unit computes
} abft_fault_mode;

// a b + c, as raw bits. Each is one word, but a and b of a dot step are ABFT_DOT_WORDS.
typedef struct {
    uint64_t operands[ABFT_OPERAND_WORDS], result;
    bool wrong; // else `result` means nothing
    bool hangs; // the unit gives no result
} abft_operation;

typedef struct {
    uint64_t index;
    // Filled by the program, if it gets there.
    bool reached;
    char routine[ABFT_ROUTINE_NAME_SIZE];
    bool rounded_away; // its wrong result leaves a GPU's product as it is
    // A survey tries the wrong result that lineflip has put here, and does not leave it.
    abft_operation operation;
} abft_aim;

// Its locks are robust, and all of it is shared between processes.
typedef struct {
    pthread_mutex_t turn;   // held by the thread that asks
    pthread_mutex_t server; // held by lineflip for as long as it answers
    sem_t asked, answered;
    _Atomic uint64_t question, answer; // equal once the last question has been answered
    size_t count;                      // 0: an operation that hangs is one that the program needs
    abft_operation operations[ABFT_MOST_ASKED];
} abft_mailbox;

typedef struct {
    // Set by lineflip.
    abft_fault_mode mode;
    bool unprotected;
    bool fused[ABFT_UNIT_KINDS]; // else a product is rounded before it is added
    unsigned faulty_kind;        // that is asked about
    uint64_t units, faulty_unit; // results are dealt to the units in turn
    size_t aim_count[ABFT_UNIT_KINDS];

    // Counted by the program. Operations that protection repeats have no numbers.
    _Atomic uint64_t operations[ABFT_UNIT_KINDS], flops[ABFT_UNIT_KINDS];
    _Atomic uint64_t digest;    // of some operands of each call, and their numbers
    _Atomic uint64_t gpu_calls; // that have been queued
    _Atomic bool gpu_graphs;    // some went into a graph

    abft_mailbox mailbox;
    abft_aim aims[ABFT_UNIT_KINDS][ABFT_MOST_AIMS]; // in order of index
} abft_fault_plan;

// The first aim at this multiply-add or a later one.
static inline abft_aim *abft_aim_from(abft_fault_plan *plan, unsigned kind, uint64_t index) {
    abft_aim *aims = plan->aims[kind];
    size_t low = 0, high = plan->aim_count[kind];
    while (low < high) {
        size_t middle = (low + high) / 2;
        *(aims[middle].index < index ? &low : &high) = middle + (aims[middle].index < index);
    }
    return &aims[low];
}

#endif
