#include "sobel.h"

#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static void
filter_rows(const uint8_t *in, uint8_t *out, unsigned first, unsigned end) {
    for (size_t y = first; y < end; y++) {
        const uint8_t *source = in + y * WIDTH;
        uint8_t *row = out + y * WIDTH;
        if (y == 0 || y == HEIGHT - 1) {
            memset(row, 0, WIDTH);
            continue;
        }
        // Whole vectors, at the price of doing some pixels twice.
#pragma omp simd
        for (int x = 1; x < WIDTH - 31; x++)
            row[x] = sobel_pixel(source + x);
#pragma omp simd
        for (int x = WIDTH - 33; x < WIDTH - 1; x++)
            row[x] = sobel_pixel(source + x);
        row[0] = row[WIDTH - 1] = 0;
    }
}

void sobel_cpu(const lfr_frame *frame) {
    const sobel_input *input = frame->input;
    filter_rows(input->pixels, frame->output, sobel_first_row(frame, frame->worker),
                sobel_first_row(frame, frame->worker + 1));
    uint32_t stall = sobel_strike(frame, input->faults[frame->replica]);
    if (stall)
        usleep(1000 * stall);
}

void sobel_filter(const sobel_input *input, uint8_t *output) {
    filter_rows(input->pixels, output, 0, HEIGHT);
}

void sobel_draw(sobel_input *input, uint64_t number) {
    uint64_t state = number;
    for (size_t i = 0; i < sizeof input->pixels; i += sizeof state) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        uint64_t noise = state ^ state >> 32;
        memcpy(input->pixels + i, &noise, sizeof noise);
    }
    memset(input->faults, 0, sizeof input->faults);
}

#ifndef WITH_CUDA
const lfr_resident_kernel *sobel_cuda(void) {
    return NULL;
}
#endif
