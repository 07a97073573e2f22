#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void lf_error_set(lf_error *err, lf_error_kind kind, const char *format, ...) {
    // The old message may be one of the arguments.
    lf_error fresh = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *err = fresh;
}

void lf_error_prefix(lf_error *err, const char *format, ...) {
    char context[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    lf_error_set(err, err->kind, "%s: %s", context, err->message);
}

void lf_notifyf(lf_notify notify, const char *format, ...) {
    if (!notify)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    notify(message);
}
