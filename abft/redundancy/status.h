#ifndef ABFT_REDUNDANCY_STATUS_H
#define ABFT_REDUNDANCY_STATUS_H

#include <lineflip/redundancy.h>

void lfr_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Is `status`, for `return LFR_FAIL(...);`.
#define LFR_FAIL(status, ...) (lfr_set_error(__VA_ARGS__), (status))

// Returns from the calling function unless `call` gives LFR_OK.
#define LFR_TRY(call)                                                                              \
    do {                                                                                           \
        lfr_status tried = (call);                                                                 \
        if (tried != LFR_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

// Refuses the NULL that a failed creation has left.
#define LFR_NEED(handle, name)                                                                     \
    LFR_TRY((handle) ? LFR_OK : LFR_FAIL(LFR_INVALID, "the " name " is NULL"))

#endif
