#ifndef ABFT_REDUNDANCY_STATUS_H
#define ABFT_REDUNDANCY_STATUS_H

#include <lineflip/redundancy.h>

void lfr_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Is `status`, for `return LFR_FAIL(...);`.
#define LFR_FAIL(status, ...) (lfr_set_error(__VA_ARGS__), (status))

#endif
