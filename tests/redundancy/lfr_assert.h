#ifndef TESTS_REDUNDANCY_LFR_ASSERT_H
#define TESTS_REDUNDANCY_LFR_ASSERT_H

#include "tests/support/unit.h"

#include <lineflip/redundancy.h>

static inline void assert_done(lfr_status status) {
    if (status != LFR_OK) {
        fail_msg("status %d: %s", status, lfr_last_error());
        abort();
    }
}

#endif
