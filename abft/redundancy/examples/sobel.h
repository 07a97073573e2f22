// A 640x480 Sobel filter as a resident kernel, for the CPU and for the GPU, with a fault injector.
#ifndef EXAMPLES_SOBEL_H
#define EXAMPLES_SOBEL_H

#include <lineflip/redundancy.h>

#include <stdlib.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
extern "C" {
#else
#define ANYWHERE
#endif

enum { WIDTH = 640, HEIGHT = 480 };

// Strikes a replica only until its next restart.
typedef struct {
    uint32_t restarts;     // that the replica has had
    uint32_t pixel, flips; // the bits to invert in one pixel of the output
    uint32_t stall_milliseconds;
} sobel_fault;

typedef struct {
    uint8_t pixels[HEIGHT * WIDTH];
    sobel_fault faults[3];
} sobel_input;

void sobel_cpu(const lfr_frame *frame);

// NULL in a build without CUDA.
const lfr_resident_kernel *sobel_cuda(void);

// Noise that differs in every frame, and no faults.
void sobel_draw(sobel_input *input, uint64_t number);

// What one replica without faults delivers.
void sobel_filter(const sobel_input *input, uint8_t *output);

static inline ANYWHERE uint8_t sobel_pixel(const uint8_t *p) {
    const uint8_t *up = p - WIDTH, *down = p + WIDTH;
    int16_t across = (int16_t)(up[1] + 2 * p[1] + down[1] - up[-1] - 2 * p[-1] - down[-1]);
    int16_t along = (int16_t)(down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1]);
    int16_t back = (int16_t)-across, against = (int16_t)-along; // 16-bit lanes throughout
    uint16_t sum =
        (uint16_t)((across > back ? across : back) + (along > against ? along : against));
    return (uint8_t)(sum >> 3);
}

static inline ANYWHERE unsigned sobel_first_row(const lfr_frame *frame, unsigned worker) {
    return HEIGHT * worker / frame->workers;
}

// The worker that owns the pixel applies the fault. Returns how long it is to stall.
static inline ANYWHERE uint32_t sobel_strike(const lfr_frame *frame, sobel_fault fault) {
    unsigned row = fault.pixel / WIDTH;
    if (fault.restarts != frame->restarts || row < sobel_first_row(frame, frame->worker) ||
        row >= sobel_first_row(frame, frame->worker + 1))
        return 0;
    if (fault.flips)
        ((uint8_t *)frame->output)[fault.pixel] ^= (uint8_t)fault.flips;
    return fault.stall_milliseconds;
}

#ifdef __CUDACC__
}
#endif

#endif
