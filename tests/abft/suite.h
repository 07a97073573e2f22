// Gives each test a new handle and the same random numbers.
#ifndef TESTS_ABFT_SUITE_H
#define TESTS_ABFT_SUITE_H

#include "tests/abft/fixture.h"
#include "tests/support/unit.h"

#include <string.h>

static abft_handle *handle;
static lf_random stream;

static int renew(void **state) {
    (void)state;
    abft_destroy(handle);
    handle = abft_create();
    stream = lf_random_stream(1, 0, 0);
    return !handle;
}

#define FRESH(test) cmocka_unit_test_setup(test, renew)

#endif
