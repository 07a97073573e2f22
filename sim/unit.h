// The simulator's interface. A unit is one operation of a design, in one rounding mode, made
// ready for an engine. Every engine and thread count gives the same results.
#ifndef SIM_UNIT_H
#define SIM_UNIT_H

#include "sim/work.h"

// Fails with the reason if this machine or build cannot run the engine.
bool lf_engine_check(lf_engine engine, lf_error *err);

// One call at a time may use a unit; each call runs on all of the unit's threads.
typedef struct lf_unit lf_unit;

// NULL, with the reason, if the engine cannot run here or the design is one that it refuses.
lf_unit *lf_unit_open(const lf_unit_options *options, lf_error *err);

// The same, but spares compiling. `earlier` is NULL or a unit of the same operation and rounding
// mode, which is closed in any case.
lf_unit *lf_unit_reopen(lf_unit *earlier, const lf_unit_options *options, lf_error *err);

// NULL is fine.
void lf_unit_close(lf_unit *unit);

// The options as settled: never `auto`, never 0 threads.
const lf_unit_options *lf_unit_settings(const lf_unit *unit);

// The fewest operand sets that keep every lane and thread of a sweep busy.
size_t lf_unit_batch(const lf_unit *unit);

// A cycle by which every fault-free run has ended, whatever its operands.
bool lf_unit_latest_end(const lf_unit *unit, uint32_t *cycle, lf_error *err);

// Simulates the runs, and fills those of their outputs that are not NULL.
bool lf_unit_run(lf_unit *unit, const lf_runs *runs, lf_error *err);

// Fails, naming the operands, if a fault-free run never signals `done`.
bool lf_unit_sweep(lf_unit *unit, const lf_sweep *sweep, lf_error *err);

#endif
