// What `lineflip tune` and `lineflip compare` share.
#ifndef CLI_OPTIONS_PRODUCT_OPTIONS_H
#define CLI_OPTIONS_PRODUCT_OPTIONS_H

#include "abft/tune/tune.h"
#include "cli/options/options.h"

#define CLI_MAX_RUNS UINT64_C(1000000000000000)

// A usage error unless the mode is to nearest even, in which matrix products are computed, and a
// pulse has one width.
void cli_check_product_fault(struct argp_state *state, const lf_fault_options *fault);

static inline lf_fault_model cli_fault_model(const lf_fault_options *fault) {
    return (lf_fault_model){fault->kind, fault->first_cycle, fault->last_cycle, fault->duration,
                            fault->width};
}

// The design that the options name, on every core unless they say otherwise.
lf_design_choice cli_design_choice(const lf_design_options *design);

// Writes " NAME VALUE" for a shell, unless the value is NULL.
void cli_write_option(FILE *stream, const char *name, const char *value);

// Writes --threshold and --tolerance, unless they are NAN.
void cli_write_limits(FILE *stream, double threshold, double tolerance);

// The argument of --result-format.
lf_format cli_result_format(struct argp_state *state, const char *text);

// Writes that option, unless the format has no bits.
void cli_write_result_format(FILE *stream, lf_format format);

// What `write` writes; the caller frees it.
char *cli_command_text(void (*write)(FILE *stream, const void *context), const void *context,
                       lf_error *err);

// Says nothing if the count is 0.
void cli_warn_nonconforming(const lf_fpu *fpu, uint64_t count);

#endif
