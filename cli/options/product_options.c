#include "cli/options/product_options.h"

#include <inttypes.h>
#include <omp.h>

void cli_check_product_fault(struct argp_state *state, const lf_fault_options *fault) {
    lf_error err;
    if (!lf_require_one_width(fault, &err))
        argp_error(state, "%s", err.message);
    if (fault->rounding != LF_RNE)
        argp_error(state, "matrix products round to nearest, so --rounding can only be rne");
}

lf_design_choice cli_design_choice(const lf_design_options *design) {
    return (lf_design_choice){design->design, design->design_given, design->engine,
                              design->threads ? design->threads : (unsigned)omp_get_max_threads()};
}

void cli_write_option(FILE *stream, const char *name, const char *value) {
    if (value) {
        fprintf(stream, " %s ", name);
        lf_write_shell_word(stream, value);
    }
}

void cli_write_limits(FILE *stream, double threshold, double tolerance) {
    if (!isnan(threshold))
        fprintf(stream, " --threshold %.17g", threshold);
    if (!isnan(tolerance))
        fprintf(stream, " --tolerance %.17g", tolerance);
}

char *cli_command_text(void (*write)(FILE *stream, const void *context), const void *context,
                       lf_error *err) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream) {
        write(stream, context);
        bool written = !ferror(stream);
        if (fclose(stream) == 0 && written)
            return text;
    }
    free(text);
    lf_error_set(err, LF_ERROR_FAILED, "out of memory");
    return NULL;
}

lf_format cli_result_format(struct argp_state *state, const char *text) {
    static const char *const names[] = {"binary32", "binary16", "bfloat16"};
    const lf_format formats[] = {LF_BINARY32, LF_BINARY16, LF_BFLOAT16};
    return formats[cli_choice(state, "--result-format", text, names, LF_COUNT_OF(names))];
}

void cli_write_result_format(FILE *stream, lf_format format) {
    if (!format.bits)
        return;
    char name[LF_FORMAT_NAME_SIZE];
    lf_format_name(format, name);
    fprintf(stream, " --result-format %s", name);
}

void cli_warn_nonconforming(const lf_fpu *fpu, uint64_t count) {
    if (count == 0)
        return;
    const char *design = fpu->design->name;
    if (lf_is_blocked(&fpu->blocking))
        lf_notifyf(cli_notify,
                   "%s does not give an H100's bits, even without a fault, in %" PRIu64
                   " of the struck operations, so the figures are approximate; take `arithmetic: "
                   "h100` out of its design file",
                   design, count);
    else
        lf_notifyf(cli_notify,
                   "%s is not IEEE-correct, even without a fault, in %" PRIu64 " of the struck "
                   "operations; there its error (golden XOR result) was applied to the IEEE "
                   "result, so the figures are approximate",
                   design, count);
}
