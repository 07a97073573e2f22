// The samples of value errors in a database that `characterize` wrote, for use without a netlist.
#ifndef ABFT_TUNE_STORED_ERRORS_H
#define ABFT_TUNE_STORED_ERRORS_H

#include "abft/tune/model/chain.h"
#include "base/base.h"
#include "sim/sim.h"

typedef struct {
    const char *name, *module, *cell;
    double area; // of the cell; 0 if unknown
} lf_site_label;

typedef struct {
    uint64_t error; // golden XOR result
    uint32_t site;  // in `sites`
} lf_stored_error;

typedef struct {
    lf_counts outcomes; // of the whole run; all 0 if the database has no such run
    uint64_t operands;
    lf_stored_error *sample;
    size_t sample_size;
} lf_stored_run;

typedef struct {
    lf_format format; // of the operands
    unsigned result_bits;
    bool dot; // the one run is a dot unit's
    char *design, *design_hash;
    lf_stored_run runs[LF_ARITHMETIC_COUNT];
    lf_site_label *sites;
    size_t site_count;
    uint64_t ieee_wrong, ieee_checked;
    lf_hash hash; // of all that is read
} lf_stored_errors;

typedef struct {
    int64_t study;           // 0 for the one that fits
    const lf_format *format; // NULL for any
    const char *design_hash; // unless NULL, that design's studies go first
    bool scalar, dot;        // the units that will do; a scalar one goes first
} lf_stored_choice;

// Takes the finished runs of one study.
bool lf_stored_errors_read(const char *path, const lf_stored_choice *choice, lf_notify notify,
                           lf_stored_errors *stored, lf_error *err);
void lf_stored_errors_free(lf_stored_errors *stored);

static inline uint64_t lf_stored_injections(const lf_stored_run *run) {
    return run->outcomes[LF_MASKED] + run->outcomes[LF_STATE] + run->outcomes[LF_VALUE] +
           run->outcomes[LF_HANG];
}

#endif
