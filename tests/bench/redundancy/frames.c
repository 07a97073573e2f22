// Frame times of the triplicated Sobel filter, copies and vote included. Usage: bench_frames [cuda]
#include "abft/redundancy/examples/check.h"
#include "abft/redundancy/examples/sobel.h"
#include "median.h"
#include "tests/redundancy/gpu.h"

enum { FRAMES = 500, SOURCES = 8 };

static sobel_input inputs[SOURCES];
static uint8_t output[HEIGHT * WIDTH];

static void overlapped(void *pipeline) {
    for (int number = 0; number <= FRAMES; number++) {
        if (number < FRAMES)
            check(lfr_pipeline_push(pipeline, &inputs[number % SOURCES]));
        if (number > 0)
            check(lfr_pipeline_pop(pipeline, output, NULL));
    }
}

static void one_by_one(void *pipeline) {
    for (int number = 0; number < FRAMES; number++) {
        check(lfr_pipeline_push(pipeline, &inputs[number % SOURCES]));
        check(lfr_pipeline_pop(pipeline, output, NULL));
    }
}

static void unprotected(void *unused) {
    (void)unused;
    for (int number = 0; number < FRAMES; number++)
        sobel_filter(&inputs[number % SOURCES], output);
}

static double microseconds(void (*work)(void *), void *argument) {
    return 1e6 * median_seconds(work, argument) / FRAMES;
}

static void measure(const char *name, lfr_pipeline_options options) {
    options.input_size = sizeof *inputs;
    options.output_size = sizeof output;
    lfr_pipeline *pipeline;
    check(lfr_pipeline_create(&options, &pipeline));
    printf("%-28s %7.1f us a frame, %7.1f one by one\n", name, microseconds(overlapped, pipeline),
           microseconds(one_by_one, pipeline));
    check(lfr_pipeline_destroy(pipeline));
}

int main(int argc, char **argv) {
    for (uint64_t number = 0; number < SOURCES; number++)
        sobel_draw(&inputs[number], number);
    if (gpu_wanted(argc, argv))
        measure("GPU", (lfr_pipeline_options){.cuda = sobel_cuda()});
    measure("OpenMP, one thread a replica", (lfr_pipeline_options){.cpu = sobel_cpu, .workers = 1});
    measure("OpenMP, all cores", (lfr_pipeline_options){.cpu = sobel_cpu});
    printf("%-28s %7.1f us a frame\n", "unprotected, one thread", microseconds(unprotected, NULL));
}
