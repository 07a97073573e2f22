#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <lineflip/redundancy.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(lfr_status status) {
    if (status != LFR_OK) {
        fprintf(stderr, "error: %s\n", lfr_last_error());
        exit(1);
    }
}

#endif
