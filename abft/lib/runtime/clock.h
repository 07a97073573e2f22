// A clock in integers, which leave the program's floating-point flags alone.
#ifndef ABFT_LIB_RUNTIME_CLOCK_H
#define ABFT_LIB_RUNTIME_CLOCK_H

#include <stdint.h>
#include <time.h>

// Since some fixed moment, for measuring intervals.
static inline uint64_t abft_nanoseconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
