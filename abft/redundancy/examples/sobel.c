// Three resident Sobel filters, on the GPU or else on OpenMP threads, mask a soft error in every
// other frame, a stuck pixel, and a replica that stops answering.
#include "sobel.h"
#include "check.h"

#include <string.h>

enum { FRAMES = 40 };

static void inject(sobel_input *input, uint32_t number) {
    if (number % 2)
        input->faults[0] = (sobel_fault){.pixel = number * 7001, .flips = 1u << number % 8};
    if (number >= 10)
        input->faults[1] = (sobel_fault){.pixel = 100 * WIDTH + 200, .flips = 0x80};
    if (number >= 25)
        input->faults[2] = (sobel_fault){.stall_milliseconds = 1500};
}

static void describe(uint32_t number, const lfr_frame_report *report, lfr_frame_report *total) {
    for (unsigned r = 0; r < 3; r++) {
        total->tally.faults[r] += report->tally.faults[r];
        if (report->restarts[r] > total->restarts[r])
            printf("frame %u: replica %u restarted\n", number, r);
        total->restarts[r] = report->restarts[r];
    }
}

int main(void) {
    static sobel_input inputs[2];
    static uint8_t output[HEIGHT * WIDTH], right[HEIGHT * WIDTH];
    lfr_pipeline_options options = {.input_size = sizeof(sobel_input),
                                    .output_size = sizeof output,
                                    .cpu = sobel_cpu,
                                    .cuda = sobel_cuda()};
    lfr_pipeline *pipeline;
    check(lfr_pipeline_create(&options, &pipeline));
    puts(lfr_pipeline_kind(pipeline) == LFR_CUDA ? "on the GPU" : "on OpenMP threads");

    lfr_frame_report report, total = {0};
    unsigned wrong = 0;
    for (uint32_t number = 0; number <= FRAMES; number++) {
        if (number < FRAMES) {
            sobel_draw(&inputs[number % 2], number);
            inject(&inputs[number % 2], number);
            check(lfr_pipeline_push(pipeline, &inputs[number % 2]));
        }
        if (number > 0) { // the replicas work on this frame while we vote on the one before
            check(lfr_pipeline_pop(pipeline, output, &report));
            describe(number - 1, &report, &total);
            sobel_filter(&inputs[(number - 1) % 2], right);
            wrong += memcmp(output, right, sizeof output) != 0;
        }
    }
    check(lfr_pipeline_destroy(pipeline));
    printf("%d frames, %lu and %lu pixels outvoted in replicas 0 and 1, %u frames wrong\n", FRAMES,
           (unsigned long)total.tally.faults[0], (unsigned long)total.tally.faults[1], wrong);
    return wrong != 0;
}
