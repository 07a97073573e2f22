#include "abft/tune/inject/fpu.h"

#include "abft/tune/inject/own_arithmetic.h"
#include "characterize/characterize.h"

// In order of preference. Each stand-in gives the very same result, signed zeros included.
static const struct {
    unsigned count;
    lf_arithmetic kinds[3];
} servers[LF_ARITHMETIC_COUNT] = {[LF_ADD] = {3, {LF_ADD, LF_SUB, LF_FMA}},
                                  [LF_SUB] = {3, {LF_SUB, LF_ADD, LF_FMA}},
                                  [LF_MUL] = {2, {LF_MUL, LF_FMA}},
                                  [LF_FMA] = {1, {LF_FMA}}};

static const lf_operation *find(const lf_design *design, lf_arithmetic kind,
                                const lf_format *format) {
    for (size_t i = 0; i < design->operation_count; i++) {
        const lf_operation *operation = &design->operations[i];
        if (strcmp(operation->name, lf_arithmetic_names[kind]) == 0 &&
            lf_format_is_float(lf_named_format(operation)) &&
            (!format || lf_same_format(*format, lf_named_format(operation))))
            return operation;
    }
    return NULL;
}

static const lf_operation *find_any(const lf_design *design, const lf_format *format) {
    static const lf_arithmetic order[] = {LF_MUL, LF_FMA, LF_ADD, LF_SUB, LF_DOT};
    const lf_operation *operation = NULL;
    for (size_t i = 0; i < LF_ARITHMETIC_COUNT && !operation; i++)
        operation = find(design, order[i], format);
    return operation;
}

static bool refuse(const lf_design *design, const lf_format *format, lf_error *err) {
    const lf_operation *other = find_any(design, NULL);
    if (!other || !format)
        return LF_FAIL(err,
                       "%s has no floating-point add, sub, mul or fma, and no dot, so it cannot "
                       "run a matrix product",
                       design->name);
    char has[LF_FORMAT_NAME_SIZE], wanted[LF_FORMAT_NAME_SIZE];
    lf_format_name(lf_named_format(other), has);
    lf_format_name(*format, wanted);
    return LF_FAIL_USAGE(err, "%s computes in %s, not in %s", design->name, has, wanted);
}

bool lf_fpu_init(lf_fpu *fpu, const lf_design *design, const lf_format *format, lf_engine engine,
                 unsigned threads, lf_error *err) {
    *fpu = (lf_fpu){.design = design, .engine = engine, .threads = threads};
    const lf_operation *leading = find_any(design, format);
    if (!leading)
        return refuse(design, format, err);
    if (!design->has_rounding[LF_RNE])
        return LF_FAIL(err, "%s cannot round to nearest even, as the matrix product does",
                       design->name);
    fpu->format = lf_result_format(leading);
    if (leading->dot.terms) {
        fpu->blocking = (lf_blocking){leading->dot, .result = fpu->format};
        fpu->operations[LF_DOT] = leading;
        fpu->served_by[LF_DOT] = LF_DOT;
    }
    for (lf_arithmetic kind = 0; kind < LF_ARITHMETIC_COUNT; kind++) {
        for (unsigned i = 0;
             i < servers[kind].count && !leading->dot.terms && !fpu->operations[kind]; i++) {
            fpu->served_by[kind] = servers[kind].kinds[i];
            fpu->operations[kind] = find(design, fpu->served_by[kind], &fpu->format);
        }
        const lf_operation *operation = fpu->operations[kind];
        if (operation && operation->result_bits != fpu->format.bits)
            return LF_FAIL(err, "%s: the result of %s has %u bits, but its format has %u",
                           design->name, operation->name, operation->result_bits, fpu->format.bits);
    }
    if (!leading->dot.terms || leading->is_h100)
        return true;
    fpu->blocking.own = lf_own_arithmetic_open(design, leading, err);
    return fpu->blocking.own != NULL;
}

static const char *built_in_design(lf_format format) {
    if (format.bits == 16)
        return format.exponent_bits == LF_BFLOAT16.exponent_bits ? "fpubf16" : "fpu16";
    return format.bits == 32 ? "fpu32" : "fpu64";
}

bool lf_fpu_load(lf_fpu *fpu, lf_design *design, const lf_design_choice *choice,
                 const lf_format *format, lf_notify notify, lf_error *err) {
    const char *name = format && !choice->given ? built_in_design(*format) : choice->name;
    return lf_engine_check(choice->engine, err) && lf_design_load(name, notify, design, err) &&
           lf_fpu_init(fpu, design, format, choice->engine, choice->threads, err);
}

bool lf_fpu_is_dot(const lf_fpu *fpu) {
    const lf_operation *any = fpu->design ? find_any(fpu->design, NULL) : NULL;
    return lf_is_blocked(&fpu->blocking) || (any && any->dot.terms);
}

bool lf_fpu_round_results(lf_fpu *fpu, lf_format result, lf_error *err) {
    if (!result.bits)
        return true;
    fpu->blocking.result = result;
    return lf_is_blocked(&fpu->blocking) ||
           LF_FAIL_USAGE(err, "--result-format is for a dot unit, such as --design dotbf16");
}

bool lf_fpu_require_ieee(const lf_fpu *fpu, bool fused, lf_error *err) {
    for (lf_arithmetic kind = 0; kind < LF_ARITHMETIC_COUNT; kind++)
        if (fpu->operations[kind] && (fused || kind != LF_FMA) &&
            !lf_require_ieee(fpu->design, fpu->operations[kind], LF_RNE, NULL, err))
            return false;
    return true;
}

void lf_fpu_free(lf_fpu *fpu) {
    for (lf_arithmetic kind = 0; kind < LF_ARITHMETIC_COUNT; kind++)
        if (fpu->units[kind])
            lf_unit_close(fpu->units[kind]);
    lf_own_arithmetic_close(fpu->blocking.own);
    *fpu = (lf_fpu){0};
}

lf_unit *lf_fpu_unit(lf_fpu *fpu, lf_arithmetic kind, uint64_t planned, lf_error *err) {
    lf_unit **unit = &fpu->units[kind];
    if (*unit && lf_unit_settings(*unit)->planned_operands >= planned)
        return *unit;
    if (*unit)
        lf_unit_close(*unit);
    *unit = lf_unit_open(&(lf_unit_options){.design = fpu->design,
                                            .operation = fpu->operations[kind],
                                            .rounding = LF_RNE,
                                            .engine = fpu->engine,
                                            .threads = fpu->threads,
                                            .planned_operands = planned},
                         err);
    return *unit;
}

static lf_flop as_served(lf_flop flop, lf_arithmetic server) {
    if (server == flop.kind)
        return flop;
    if (server != LF_FMA)
        return (lf_flop){server, flop.a, -flop.b, .c = 0};
    if (flop.kind == LF_MUL)
        return (lf_flop){server, flop.a, flop.b, .c = -0.0};
    return (lf_flop){server, flop.b, flop.kind == LF_ADD ? 1 : -1, .c = flop.a};
}

void lf_fpu_operands(const lf_fpu *fpu, lf_flop flop, uint64_t *operands) {
    if (flop.kind == LF_DOT) {
        lf_block_operands(&fpu->blocking, flop.blocks.a, flop.blocks.b,
                          lf_pack(fpu->format, flop.c), operands);
        return;
    }
    lf_flop served = as_served(flop, fpu->served_by[flop.kind]);
    operands[0] = lf_pack(fpu->format, served.a);
    operands[1] = lf_pack(fpu->format, served.b);
    operands[2] = lf_pack(fpu->format, served.c);
}
