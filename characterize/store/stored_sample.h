// A run's stored sample: kept in memory while it changes, and written whole, in blocks.
#ifndef CHARACTERIZE_STORE_STORED_SAMPLE_H
#define CHARACTERIZE_STORE_STORED_SAMPLE_H

#include "characterize/store/store.h"

// Start from the store, the run and its result's bits. Free `entries`.
typedef struct {
    lf_store *store;
    int64_t run;
    uint32_t result_bits;
    uint64_t *entries; // records of LF_RECORD_SAMPLE, in order; NULL until they are needed
    size_t count;
    bool changed;
} lf_stored_sample;

// Keeps the first of these records, which are in order, and of its own.
bool lf_stored_sample_add(lf_stored_sample *sample, const uint64_t *records, size_t count,
                          lf_error *err);

// The same for a run of the database that is attached as `source`, whose schema has this version.
bool lf_stored_sample_merge(lf_stored_sample *sample, int64_t source_run, int64_t source_version,
                            lf_error *err);

// No error of a higher priority can enter.
uint64_t lf_stored_sample_limit(const lf_stored_sample *sample);

bool lf_stored_sample_write(lf_stored_sample *sample, lf_error *err);

#endif
