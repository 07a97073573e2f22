// The sweep's sink: turns groups of injections into histograms, examples, the sample and rows.
#ifndef CHARACTERIZE_OBSERVER_H
#define CHARACTERIZE_OBSERVER_H

#include "characterize/campaign.h"

typedef struct lf_observer lf_observer;

lf_observer *lf_observer_open(const lf_request *request, const lf_operation *operation,
                              unsigned threads, lf_tally *tally, lf_work *work, lf_error *err);
void lf_observer_close(lf_observer *observer);

// The sweep's operand sets start at number `first`. They all lie on one side of the histograms'
// limit; `golden` has their fault-free results. Sweeps, and emits all that it found.
bool lf_observer_sweep(lf_observer *observer, lf_unit *unit, const lf_sweep *sweep, uint64_t first,
                       const uint64_t *golden, lf_error *err);

// No error of a higher priority can enter the stored sample.
void lf_observer_limit_sample(lf_observer *observer, uint64_t priority);

#endif
