#ifndef ABFT_LIB_HANDLE_HANDLE_H
#define ABFT_LIB_HANDLE_HANDLE_H

#include "abft/lib/checksums/checksums.h"
#include "abft/lib/core/call.h"

// The BLAS that a handle computes with unless its user supplies functions.
typedef struct {
    void (*run)(const void *context, const abft_call *call);
    const void *context;
    int (*threads)(void);   // may be NULL
    void (*identity)(void); // tells one BLAS from another, in a process that has several
} abft_blas;

struct abft_handle {
    size_t size; // of this struct, by which libabft_cuda knows a libabft that it was not built with
    abft_profile profiles[ABFT_FORMATS];
    abft_guard_factors guard_factors;
    abft_report report;
    char message[ABFT_MESSAGE_SIZE];
    int threads;
    abft_blas blas;
    abft_backend backend;
    struct {
        size_t summation; // the BLAS's, once it is known
        void (*identity)(void);
    } probed[ABFT_FORMATS];
    bool probing;  // the BLAS is being measured, and computes nothing for the caller
    bool computed; // whether the last call got as far as writing its output
    abft_checksums checksums;
    abft_buffer saved[2], piece;
};

// With the default settings; NULL if memory is short.
abft_handle *abft_handle_new(abft_blas blas);

// Clears the report and the message.
void abft_begin(abft_handle *handle);

// Sets the message and returns the status.
abft_status abft_refuse(abft_handle *handle, abft_status status, const char *message);
// The same for ABFT_NO_MEMORY.
abft_status abft_out_of_memory(abft_handle *handle);

// How the checks of one product ended.
typedef struct {
    size_t confirmed, suspected, violated, unchecked, bad_checksums[ABFT_SIDES];
    bool input_changed;
} abft_findings;

// Adds them to the report, and gives the status that they amount to.
abft_status abft_report_findings(abft_handle *handle, const abft_findings *findings);
// The same, and counts the product's checks.
abft_status abft_conclude(abft_handle *handle, const abft_product *product,
                          const abft_findings *findings);

// How many threads may compute checksums now; at least 1.
size_t abft_thread_count(const abft_handle *handle);

// The status of a call made of two steps.
abft_status abft_worse(abft_status first, abft_status second);

// Computes with the user's function if there is one for the format, else with the BLAS.
void abft_multiply(const abft_handle *handle, const abft_call *call);

#endif
