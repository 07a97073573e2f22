#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static void *checked(void *memory, size_t count, size_t size, lf_error *err) {
    if (!memory)
        lf_error_set(err, LF_ERROR_FAILED, "out of memory (%zu x %zu bytes)", count, size);
    return memory;
}

void *lf_calloc(size_t count, size_t size, lf_error *err) {
    return checked(calloc(count ? count : 1, size ? size : 1), count, size, err);
}

void *lf_calloc_aligned(size_t count, size_t size, lf_error *err) {
    size_t bytes = 0;
    void *memory = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX - CACHE_LINE) {
        bytes = (bytes / CACHE_LINE + 1) * CACHE_LINE;
        memory = aligned_alloc(CACHE_LINE, bytes);
    }
    if (memory)
        memset(memory, 0, bytes);
    return checked(memory, count, size, err);
}

bool lf_reserve(void *array_address, size_t *capacity, size_t needed, size_t size, lf_error *err) {
    if (needed <= *capacity)
        return true;
    size_t count = LF_MAX(needed, *capacity + *capacity / 2 + 8);
    void *array = NULL;
    memcpy(&array, array_address, sizeof array);
    array = checked(reallocarray(array, count, size), count, size, err);
    if (!array)
        return false;
    memcpy(array_address, &array, sizeof array);
    *capacity = count;
    return true;
}

char *lf_strdup(const char *text, lf_error *err) {
    return checked(strdup(text), strlen(text), 1, err);
}

char *lf_sprintf(lf_error *err, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    return checked(text, strlen(format), 1, err);
}
