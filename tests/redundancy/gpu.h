#ifndef TESTS_REDUNDANCY_GPU_H
#define TESTS_REDUNDANCY_GPU_H

#include <lineflip/redundancy.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Whether the program was started with `cuda`. If so and there is no GPU, exits as skipped.
static inline bool gpu_wanted(int argc, char **argv) {
    if (argc < 2 || strcmp(argv[1], "cuda") != 0)
        return false;
#ifdef WITH_CUDA
    static lfr_group *group; // kept, since making a context anew for each test is slow
    if (lfr_group_create(&(lfr_executor){.kind = LFR_CUDA}, 1, &group) == LFR_OK)
        return true;
    printf("SKIP: %s\n", lfr_last_error());
#else
    puts("SKIP: built without CUDA");
#endif
    exit(77);
}

#endif
