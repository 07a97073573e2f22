// A seat is where one resident replica works: two input and two output buffers, a mailbox, and a
// CUDA stream or a team of OpenMP threads. A restarted replica moves to a vacant seat, so a kernel
// that never ends can no longer touch what is voted on.
#ifndef ABFT_REDUNDANCY_SEAT_H
#define ABFT_REDUNDANCY_SEAT_H

#include "stream.h"

#include <pthread.h>

typedef struct {
    lfr_pipeline_options options; // `cuda` is NULL for a seat on the CPU
    lfr_shift shift;
    uint8_t *inputs[2];
    void *memory;
    bool occupied;

    lfr_stream stream;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t mail;
    bool thread_ended;
} lfr_seat;

// `options` has no zeros left for defaults. Destroy the seat also when this fails.
lfr_status lfr_seat_create(const lfr_pipeline_options *options, lfr_seat **made);
// The seat must be vacant.
void lfr_seat_destroy(lfr_seat *seat);

// Starts workers on a vacant seat, which then wait for frame `first`.
lfr_status lfr_seat_occupy(lfr_seat *seat, unsigned replica, unsigned restarts, uint64_t first);
// Tells the workers to leave, without waiting for them.
void lfr_seat_dismiss(lfr_seat *seat);
bool lfr_seat_vacant(lfr_seat *seat);

void lfr_seat_post(lfr_seat *seat, uint64_t number, const void *input);
// Relaunches a kernel that left for want of work, if there is work now.
lfr_status lfr_seat_rouse(lfr_seat *seat);
bool lfr_seat_answered(const lfr_seat *seat, uint64_t number);

#endif
