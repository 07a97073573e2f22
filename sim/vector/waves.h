// A sweep in progress, as the processor's and the GPU's halves of the scheduler see it.
#ifndef SIM_VECTOR_WAVES_H
#define SIM_VECTOR_WAVES_H

#include "sim/vector/state.h"

typedef struct {
    lf_vector_engine *engine;
    lf_layout layout;
    lf_counters totals;
    size_t first_operand, end_operand; // of this wave
    uint32_t block_count;
    atomic_bool failed, too_large;
    double next_progress;
    lf_error *err;
} sweep_job;

// Any thread may call this; the first failure is the one reported.
static inline void fail_job(sweep_job *job, const lf_error *error) {
    if (!atomic_exchange(&job->failed, true))
        *job->err = *error;
}

// Follows the recorded wave's faults on the GPU.
void lf_job_offload_wave(sweep_job *job);

// Waits for the GPU, and adds what it has counted to the totals.
bool lf_job_finish_offload(sweep_job *job);

#endif
