// What each protection scheme delivers, given what its faulty runs computed. Voters, and the
// comparison of a residual with its threshold, are fault-free.
#ifndef ABFT_TUNE_COMPARE_PROTECTION_H
#define ABFT_TUNE_COMPARE_PROTECTION_H

#include "abft/tune/thresholds/guard_checks.h"

typedef enum {
    LF_UNPROTECTED,
    LF_DWC,
    LF_TMR,
    LF_DWC_THIRD,
    LF_ABFT_SINGLE,
    LF_ABFT_MULTI,
    LF_PROTECTION_COUNT
} lf_protection;

extern const char *const lf_protection_names[LF_PROTECTION_COUNT];

enum { LF_MAX_REPLICAS = 3 };

// How many copies of C a fault-free run computes.
extern const unsigned lf_protection_replicas[LF_PROTECTION_COUNT];

// Whether the scheme is one of ABFT.
static inline bool lf_has_checksums(lf_protection protection) {
    return protection >= LF_ABFT_SINGLE;
}

// Where libabft can guard the unit, LF_ABFT_SINGLE is that guard, and not plain checksums.
static inline bool lf_is_guard(const lf_blocking *blocking, lf_protection protection) {
    return protection == LF_ABFT_SINGLE && lf_guard_covers(blocking);
}

// LF_GAVE_UP is a rerun that did not help: the scheme reports failure and delivers nothing.
typedef enum {
    LF_CORRECT,
    LF_TOLERATED,
    LF_CORRECTED,
    LF_RECOMPUTED,
    LF_SILENT,
    LF_HUNG,
    LF_GAVE_UP,
    LF_ENDING_COUNT
} lf_ending;

typedef struct {
    const lf_product *clean;
    double threshold, tolerance;
    // Scratch, from lf_referee_open.
    double *ballots;
    bool *fired;
    lf_guard_checks *guard; // if LF_ABFT_SINGLE is the guard
} lf_referee;

// Allocates the scratch for `clean`.
bool lf_referee_open(lf_referee *referee, lf_error *err);

// Releases the scratch.
void lf_referee_close(lf_referee *referee);

// `first` holds the replicas' results, and `again` what all three would compute on another run.
lf_ending lf_referee_replicas(const lf_referee *referee, lf_protection protection,
                              const lf_product *const first[], const lf_product *const again[]);

// Repairs `run` in place. If the fault `persists`, whatever the unit recomputes comes out as
// before.
lf_ending lf_referee_checksums(const lf_referee *referee, lf_protection protection, lf_product *run,
                               bool persists);

#endif
