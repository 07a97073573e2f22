#include "seat.h"
#include "status.h"
#include "wait.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256 };

static uint64_t acquire(const uint64_t *word) {
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static void publish(lfr_seat *seat, uint64_t *word, uint64_t value) {
    pthread_mutex_lock(&seat->lock);
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    pthread_cond_broadcast(&seat->mail);
    pthread_mutex_unlock(&seat->lock);
}

static size_t padded(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static lfr_status allocate(lfr_seat *seat, size_t size) {
    if (seat->options.cuda) {
        LFR_TRY(lfr_stream_open(&seat->stream, seat->options.device));
        return lfr_stream_allocate(&seat->stream, LFR_MAPPED, size, &seat->memory);
    }
    if (!(seat->memory = aligned_alloc(ALIGNMENT, size)))
        return LFR_FAIL(LFR_NO_RESOURCES, "out of memory for %zu bytes", size);
    memset(seat->memory, 0, size);
    return LFR_OK;
}

lfr_status lfr_seat_create(const lfr_pipeline_options *options, lfr_seat **made) {
    lfr_seat *seat = *made = malloc(sizeof *seat);
    if (!seat)
        return LFR_FAIL(LFR_NO_RESOURCES, "out of memory");
    *seat = (lfr_seat){
        .options = *options, .lock = PTHREAD_MUTEX_INITIALIZER, .mail = PTHREAD_COND_INITIALIZER};
    size_t control = ALIGNMENT + padded(options->workers * sizeof(uint64_t));
    size_t input = padded(options->input_size), frame = input + padded(options->output_size);
    LFR_TRY(allocate(seat, control + 2 * frame));
    uint8_t *memory = seat->memory;
    seat->shift.mailbox = seat->memory;
    seat->shift.done = (uint64_t *)(memory + ALIGNMENT);
    seat->shift.idle_nanoseconds = (uint64_t)(options->timeout * 1e9);
    for (unsigned slot = 0; slot < 2; slot++) {
        seat->inputs[slot] = memory + control + slot * frame;
        seat->shift.frames[slot] = (lfr_frame){.input = seat->inputs[slot],
                                               .output = seat->inputs[slot] + input,
                                               .user = options->user,
                                               .workers = options->workers};
    }
    return LFR_OK;
}

void lfr_seat_destroy(lfr_seat *seat) {
    if (!seat)
        return;
    if (seat->options.cuda)
        lfr_stream_free(&seat->stream, LFR_MAPPED, seat->memory);
    else
        free(seat->memory);
    lfr_stream_close(&seat->stream);
    free(seat);
}

static bool dismissed(const lfr_seat *seat) {
    return acquire(&seat->shift.mailbox->epoch) != seat->shift.epoch;
}

static bool has_mail(const lfr_seat *seat, uint64_t number) {
    return dismissed(seat) || acquire(&seat->shift.mailbox->posted) > number;
}

// False when the worker is to leave.
static bool await_frame(lfr_seat *seat, uint64_t number) {
    for (double since = lf_seconds(); lf_seconds() - since < LFR_SPIN_SECONDS; sched_yield())
        if (has_mail(seat, number))
            return !dismissed(seat);
    pthread_mutex_lock(&seat->lock);
    while (!has_mail(seat, number))
        pthread_cond_wait(&seat->mail, &seat->lock);
    pthread_mutex_unlock(&seat->lock);
    return !dismissed(seat);
}

// The CPU's lfr_serve_frames. OpenMP may grant fewer threads than there are workers.
static void serve_frames(lfr_seat *seat, unsigned thread, unsigned threads) {
    uint64_t *done = seat->shift.done;
    for (uint64_t number = acquire(&done[thread]); await_frame(seat, number); number++) {
        lfr_frame frame = seat->shift.frames[number % 2];
        frame.number = number;
        for (frame.worker = thread; frame.worker < frame.workers; frame.worker += threads) {
            seat->options.cpu(&frame);
            __atomic_store_n(&done[frame.worker], number + 1, __ATOMIC_RELEASE);
        }
    }
}

static void *lead_team(void *argument) {
    lfr_seat *seat = argument;
#pragma omp parallel num_threads((int)seat->options.workers)
    serve_frames(seat, (unsigned)omp_get_thread_num(), (unsigned)omp_get_num_threads());
    __atomic_store_n(&seat->thread_ended, true, __ATOMIC_RELEASE);
    return NULL;
}

// On a GPU the stream holds the new kernel back until the last epoch's has left.
static lfr_status begin_epoch(lfr_seat *seat) {
    seat->shift.epoch = seat->shift.mailbox->epoch + 1;
    publish(seat, &seat->shift.mailbox->epoch, seat->shift.epoch);
    if (!seat->options.cuda) {
        seat->thread_ended = false;
        int code = pthread_create(&seat->thread, NULL, lead_team, seat);
        return code ? LFR_FAIL(LFR_NO_RESOURCES, "cannot start a thread: %s", strerror(code))
                    : LFR_OK;
    }
    LFR_TRY(lfr_stream_enter(&seat->stream));
    int code = seat->options.cuda->launch(&seat->shift, seat->stream.handle);
    lfr_stream_leave();
    return code ? LFR_FAIL(LFR_FAILED, "cannot launch a replica: CUDA error %d", code) : LFR_OK;
}

lfr_status lfr_seat_occupy(lfr_seat *seat, unsigned replica, unsigned restarts, uint64_t first) {
    for (unsigned slot = 0; slot < 2; slot++) {
        seat->shift.frames[slot].replica = replica;
        seat->shift.frames[slot].restarts = restarts;
    }
    seat->shift.mailbox->posted = first;
    for (unsigned worker = 0; worker < seat->options.workers; worker++)
        seat->shift.done[worker] = first;
    LFR_TRY(begin_epoch(seat));
    seat->occupied = true;
    return LFR_OK;
}

void lfr_seat_dismiss(lfr_seat *seat) {
    publish(seat, &seat->shift.mailbox->epoch, seat->shift.epoch + 1);
}

bool lfr_seat_vacant(lfr_seat *seat) {
    if (!seat->occupied || !dismissed(seat))
        return !seat->occupied;
    if (seat->options.cuda) {
        seat->occupied = lfr_stream_busy(&seat->stream);
    } else if (__atomic_load_n(&seat->thread_ended, __ATOMIC_ACQUIRE)) {
        pthread_join(seat->thread, NULL);
        seat->occupied = false;
    }
    return !seat->occupied;
}

void lfr_seat_post(lfr_seat *seat, uint64_t number, const void *input) {
    memcpy(seat->inputs[number % 2], input, seat->options.input_size);
    publish(seat, &seat->shift.mailbox->posted, number + 1);
}

static bool all_done(const lfr_seat *seat, uint64_t frames) {
    for (unsigned worker = 0; worker < seat->options.workers; worker++)
        if (acquire(&seat->shift.done[worker]) < frames)
            return false;
    return true;
}

lfr_status lfr_seat_rouse(lfr_seat *seat) {
    const lfr_mailbox *mailbox = seat->shift.mailbox;
    bool parked = acquire(&mailbox->parked) == seat->shift.epoch;
    return parked && !all_done(seat, mailbox->posted) ? begin_epoch(seat) : LFR_OK;
}

bool lfr_seat_answered(const lfr_seat *seat, uint64_t number) {
    return all_done(seat, number + 1);
}
