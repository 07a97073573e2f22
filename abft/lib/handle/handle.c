#include "abft/lib/handle/handle.h"

#include <stdlib.h>

abft_handle *abft_handle_new(abft_blas blas) {
    abft_handle *handle = malloc(sizeof *handle);
    if (handle) {
        *handle = (abft_handle){.size = sizeof *handle,
                                .profiles = {abft_profile_default(), abft_profile_default()},
                                .blas = blas,
                                .checksums = {.kernels = abft_usable_kernels(0),
                                              .panel_depth = ABFT_PANEL_DEPTH,
                                              .quick_side = ABFT_QUICK_SIDE}};
    }
    return handle;
}

void abft_destroy(abft_handle *handle) {
    if (handle) {
        abft_checksums_release(&handle->checksums);
        abft_release(&handle->saved[0]);
        abft_release(&handle->saved[1]);
        abft_release(&handle->piece);
        free(handle);
    }
}

void abft_begin(abft_handle *handle) {
    handle->report = (abft_report){0};
    handle->message[0] = '\0';
    handle->computed = false;
}

abft_status abft_refuse(abft_handle *handle, abft_status status, const char *message) {
    if (handle) {
        snprintf(handle->message, sizeof handle->message, "%s", message);
    }
    return status;
}

abft_status abft_out_of_memory(abft_handle *handle) {
    return abft_refuse(handle, ABFT_NO_MEMORY, "out of memory");
}

abft_status abft_conclude(abft_handle *handle, const abft_product *product,
                          const abft_findings *findings) {
    size_t partition = handle->profiles[product->c.format].partition;
    size_t m = product->c.rows, n = product->c.columns;
    handle->report.checks +=
        partition ? m * abft_parts(n, partition) + n * abft_parts(m, partition) : m + n;
    return abft_report_findings(handle, findings);
}

abft_status abft_report_findings(abft_handle *handle, const abft_findings *findings) {
    abft_report *report = &handle->report;
    size_t bad = findings->bad_checksums[ABFT_ROWS] + findings->bad_checksums[ABFT_COLUMNS];
    report->alarms += findings->confirmed + findings->violated;
    report->suspected += findings->suspected;
    report->unchecked += findings->unchecked;
    report->checksums += bad;
    // A fault in the checksums stays on one side, but every input enters those of both.
    if (findings->input_changed ||
        (findings->bad_checksums[ABFT_ROWS] && findings->bad_checksums[ABFT_COLUMNS])) {
        return abft_refuse(handle, ABFT_FAILED, "an input changed during the call");
    }
    if (findings->violated) {
        return abft_refuse(handle, ABFT_FAILED, "recomputing does not remove the error");
    }
    if (findings->unchecked) {
        return abft_refuse(handle, ABFT_UNCHECKED,
                           "Inf, NaN or an overflow kept some checks from running");
    }
    return findings->confirmed || bad ? ABFT_CORRECTED : ABFT_CLEAN;
}

int omp_in_parallel(void) __attribute__((weak));

size_t abft_thread_count(const abft_handle *handle) {
    int threads = handle->threads;
    if (!threads && handle->blas.threads && !(omp_in_parallel && omp_in_parallel())) {
        threads = handle->blas.threads();
    }
    return threads > 1 ? (size_t)threads : 1;
}

void abft_multiply(const abft_handle *handle, const abft_call *call) {
    if (abft_backend_serves(&handle->backend, call->format)) {
        abft_call_run(call, &handle->backend);
    } else {
        handle->blas.run(handle->blas.context, call);
    }
}

abft_status abft_worse(abft_status first, abft_status second) {
    return first < 0 || (second >= 0 && first > second) ? first : second;
}

const char *abft_status_name(abft_status status) {
    static const char *const names[] = {"device error", "out of memory", "invalid",  "failed",
                                        "clean",        "corrected",     "unchecked"};
    bool known = status >= ABFT_DEVICE_ERROR && status <= ABFT_UNCHECKED;
    return known ? names[status - ABFT_DEVICE_ERROR] : "unknown";
}

const char *abft_message(const abft_handle *handle) {
    return handle ? handle->message : "the handle is NULL";
}

const abft_report *abft_last_report(const abft_handle *handle) {
    return handle ? &handle->report : NULL;
}

static abft_status accept(abft_handle *handle) {
    return abft_refuse(handle, ABFT_CLEAN, "");
}

abft_status abft_set_threshold(abft_handle *handle, abft_threshold kind, double value) {
    if (!handle || (unsigned)kind > ABFT_THRESHOLD_CONSTANT) {
        return abft_refuse(handle, ABFT_INVALID, "unknown kind of threshold");
    }
    if (!isfinite(value) || value < 0 || (value == 0 && kind != ABFT_THRESHOLD_CONSTANT)) {
        return abft_refuse(handle, ABFT_INVALID,
                           "a constant must be finite and 0 or more, a factor finite and above 0");
    }
    for (abft_format format = 0; format < ABFT_FORMATS; format++) {
        handle->profiles[format].threshold = kind;
        handle->profiles[format].value = value;
    }
    return accept(handle);
}

abft_status abft_set_tolerance(abft_handle *handle, double tolerance) {
    if (!handle || !isfinite(tolerance) || tolerance < 0) {
        return abft_refuse(handle, ABFT_INVALID, "the tolerance must be finite and 0 or more");
    }
    handle->profiles[ABFT_BINARY64].tolerance = tolerance;
    handle->profiles[ABFT_BINARY32].tolerance = tolerance;
    return accept(handle);
}

abft_status abft_set_partition(abft_handle *handle, size_t partition) {
    if (!handle) {
        return ABFT_INVALID;
    }
    handle->profiles[ABFT_BINARY64].partition = partition;
    handle->profiles[ABFT_BINARY32].partition = partition;
    return accept(handle);
}

abft_status abft_set_threads(abft_handle *handle, int threads) {
    if (!handle || threads < 0) {
        return abft_refuse(handle, ABFT_INVALID, "the number of threads is negative");
    }
    handle->threads = threads;
    return accept(handle);
}

abft_status abft_set_backend(abft_handle *handle, abft_dgemm_fn *dgemm, abft_sgemm_fn *sgemm,
                             void *context) {
    if (!handle) {
        return ABFT_INVALID;
    }
    handle->backend = (abft_backend){dgemm, sgemm, context};
    return accept(handle);
}

abft_status abft_load_profile(abft_handle *handle, const char *path) {
    if (!handle || !path) {
        return abft_refuse(handle, ABFT_INVALID, "the path is NULL");
    }
    return abft_profiles_load(path, handle->profiles, &handle->guard_factors, handle->message)
               ? accept(handle)
               : ABFT_INVALID;
}
