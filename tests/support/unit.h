// cmocka, after the headers that it needs.
#ifndef TESTS_SUPPORT_UNIT_H
#define TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

// Fails with the error's message. abort() tells the static analyzer that the test ends there.
#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if (!(call)) {                                                                             \
            fail_msg("%s", (error).message);                                                       \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#endif
