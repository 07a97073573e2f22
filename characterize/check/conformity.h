// The test that keeps a miswired design out of every campaign.
#ifndef CHARACTERIZE_CHECK_CONFORMITY_H
#define CHARACTERIZE_CHECK_CONFORMITY_H

#include "sim/sim.h"

// Fails if the operation's results on a fixed set of ordinary operands are mostly not IEEE 754's,
// unless the design file says `ieee: false` or the standard does not apply. A unit that only
// truncates, and so is one step off in half its results, passes. Unless `kept` is NULL, it gets the
// unit that was opened, if any, for lf_unit_reopen or lf_unit_close.
bool lf_require_ieee(const lf_design *design, const lf_operation *operation, lf_rounding rounding,
                     lf_unit **kept, lf_error *err);

#endif
