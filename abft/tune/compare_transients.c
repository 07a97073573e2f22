// Each fault of a trial is drawn twice: over the operations of C, and over the protected run.
// The checksum schemes take the second where it fell on a checksum's operation and else the first,
// which all other schemes take. So each scheme is struck evenly, and all by the same faults as far
// as they run the same operations.
#include "abft/tune/compare.h"

#include "abft/tune/transients.h"
#include "base/memory.h"

typedef struct {
    const lf_compare_options *options;
    const lf_referee *referee;
    lf_strike *drawn[2]; // by lf_scope: `faults` for each trial
    lf_product runs[LF_MAX_REPLICAS];
} arena;

static bool repeats_earlier(const lf_strike *strikes, unsigned index) {
    for (unsigned i = 0; i < index; i++)
        if (lf_place_order(strikes[i].place, strikes[index].place) == 0)
            return true;
    return false;
}

// The netlist takes one fault in an operation, so a trial's faults strike different ones.
static bool draw(arena *self, lf_scope scope, uint64_t first, size_t count, lf_error *err) {
    const lf_compare_options *options = self->options;
    const lf_product *clean = self->referee->clean;
    unsigned faults = options->faults;
    if (!LF_NEW(self->drawn[scope], count * faults, err))
        return false;
    lf_strike *strikes = self->drawn[scope];
    for (size_t i = 0; i < count * faults; i++)
        strikes[i].random = lf_random_stream(options->workload.seed, LF_DRAW_COMPARISON,
                                             (first * faults + i) * 2 + scope);
    if (!lf_injector_draw(&options->injector, clean, scope, strikes, count * faults, err))
        return false;
    for (size_t i = 0; i < count * faults; i++)
        while (repeats_earlier(&strikes[i - i % faults], (unsigned)(i % faults)))
            if (!lf_injector_draw(&options->injector, clean, scope, &strikes[i], 1, err))
                return false;
    return true;
}

static bool any_shows(const lf_strike *strikes, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (strikes[i].outcome >= LF_VALUE)
            return true;
    return false;
}

static bool judge_replicas(arena *self, lf_protection protection, const lf_strike *drawn,
                           lf_ending *ending, lf_error *err) {
    const lf_product *clean = self->referee->clean;
    const lf_product *first[] = {clean, clean, clean}, *const again[] = {clean, clean, clean};
    unsigned faults = self->options->faults, replicas = lf_protection_replicas[protection];
    *ending = LF_CORRECT;
    if (!any_shows(drawn, faults))
        return true;
    bool hung = false;
    for (unsigned replica = 0; replica < replicas; replica++) {
        lf_strike strikes[LF_MAX_FAULTS];
        unsigned count = 0;
        for (unsigned i = 0; i < faults; i++) {
            lf_random random = drawn[i].random;
            if (lf_random_below(&random, replicas) == replica)
                strikes[count++] = drawn[i];
        }
        if (!any_shows(strikes, count))
            continue;
        if (!lf_run_with_strikes(&self->options->injector, clean, LF_C_ONLY, strikes, count,
                                 &self->runs[replica], &hung, err))
            return false;
        first[replica] = &self->runs[replica];
    }
    *ending = hung ? LF_HUNG : lf_referee_replicas(self->referee, protection, first, again);
    return true;
}

static bool judge_checksums(arena *self, size_t trial, lf_endings endings, lf_error *err) {
    const lf_referee *referee = self->referee;
    unsigned faults = self->options->faults;
    lf_strike strikes[LF_MAX_FAULTS];
    for (unsigned i = 0; i < faults; i++) {
        const lf_strike *anywhere = &self->drawn[LF_WHOLE_RUN][trial * faults + i];
        strikes[i] = anywhere->place.stage != LF_MULTIPLY
                         ? *anywhere
                         : self->drawn[LF_C_ONLY][trial * faults + i];
    }
    lf_ending single = LF_CORRECT, multi = LF_CORRECT;
    if (any_shows(strikes, faults) || lf_product_residual(referee->clean) > referee->threshold) {
        bool hung = false;
        if (!lf_run_with_strikes(&self->options->injector, referee->clean, LF_WHOLE_RUN, strikes,
                                 faults, &self->runs[0], &hung, err))
            return false;
        lf_product_copy(&self->runs[1], &self->runs[0]);
        single =
            hung ? LF_HUNG : lf_referee_checksums(referee, LF_ABFT_SINGLE, &self->runs[0], false);
        multi =
            hung ? LF_HUNG : lf_referee_checksums(referee, LF_ABFT_MULTI, &self->runs[1], false);
    }
    endings[LF_ABFT_SINGLE][single]++;
    endings[LF_ABFT_MULTI][multi]++;
    return true;
}

static bool judge_trial(arena *self, size_t trial, lf_endings endings, lf_error *err) {
    const lf_strike *drawn = &self->drawn[LF_C_ONLY][trial * self->options->faults];
    for (lf_protection protection = 0; !lf_has_checksums(protection); protection++) {
        lf_ending ending = LF_CORRECT;
        if (!judge_replicas(self, protection, drawn, &ending, err))
            return false;
        endings[protection][ending]++;
    }
    return judge_checksums(self, trial, endings, err);
}

bool lf_compare_transients(const lf_compare_options *options, const lf_referee *referee,
                           uint64_t first, size_t count, lf_compare_totals *totals, lf_error *err) {
    arena self = {.options = options, .referee = referee};
    const lf_product *clean = referee->clean;
    bool ok =
        draw(&self, LF_C_ONLY, first, count, err) && draw(&self, LF_WHOLE_RUN, first, count, err);
    for (unsigned i = 0; ok && i < LF_MAX_REPLICAS; i++)
        ok = lf_product_new(&self.runs[i], clean->shape, clean->format, false, err);
    for (size_t trial = 0; ok && trial < count; trial++)
        ok = judge_trial(&self, trial, totals->endings, err);
    for (size_t i = 0; ok && i < count * options->faults; i++)
        totals->nonconforming += self.drawn[LF_C_ONLY][i].nonconforming;
    for (unsigned i = 0; i < LF_MAX_REPLICAS; i++)
        lf_product_free(&self.runs[i]);
    free(self.drawn[LF_C_ONLY]);
    free(self.drawn[LF_WHOLE_RUN]);
    return ok;
}
