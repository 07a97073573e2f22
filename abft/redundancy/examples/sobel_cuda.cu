#include "sobel.h"

// The frames are in the host's memory, so a block fetches its rows once, 16 bytes at a time.
struct sobel {
    enum { TILE_ROWS = 16, ROW_VECTORS = WIDTH / sizeof(uint4), ROW_WORDS = WIDTH / 4 };

    __device__ static void filter_tile(const lfr_frame *frame, unsigned first, unsigned rows) {
        __shared__ uint4 tile[(TILE_ROWS + 2) * ROW_VECTORS];
        for (unsigned i = threadIdx.x; i < (rows + 2) * ROW_VECTORS; i += blockDim.x) {
            unsigned source = first * ROW_VECTORS + i - ROW_VECTORS; // wraps above the image
            if (source < HEIGHT * ROW_VECTORS)
                tile[i] = ((const uint4 *)frame->input)[source];
        }
        __syncthreads();
        for (unsigned i = threadIdx.x; i < rows * ROW_WORDS; i += blockDim.x) {
            unsigned y = first + i / ROW_WORDS, word = 0;
            for (unsigned byte = 0; byte < 4; byte++) {
                unsigned x = i % ROW_WORDS * 4 + byte;
                if (x > 0 && x < WIDTH - 1 && y > 0 && y < HEIGHT - 1)
                    word |= (unsigned)sobel_pixel((uint8_t *)tile + WIDTH + 4 * i + byte)
                            << 8 * byte;
            }
            ((unsigned *)frame->output)[first * ROW_WORDS + i] = word;
        }
        __syncthreads();
    }

    __device__ void operator()(const lfr_frame *frame) const {
        sobel_fault fault = {};
        if (threadIdx.x == 0)
            fault = ((const sobel_input *)frame->input)->faults[frame->replica];
        unsigned end = sobel_first_row(frame, frame->worker + 1);
        for (unsigned row = sobel_first_row(frame, frame->worker); row < end; row += TILE_ROWS)
            filter_tile(frame, row, min(end - row, (unsigned)TILE_ROWS));
        if (threadIdx.x == 0) {
            uint64_t stall = sobel_strike(frame, fault) * 1000000ull;
            for (uint64_t since = lfr_device_nanoseconds();
                 lfr_device_nanoseconds() - since < stall;)
                __nanosleep(1000);
        }
    }
};

const lfr_resident_kernel *sobel_cuda(void) {
    return lfr_resident<sobel>();
}
