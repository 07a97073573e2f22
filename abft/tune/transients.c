#include "abft/tune/transients.h"

#include <stdlib.h>

int lf_place_order(lf_place first, lf_place second) {
    if (first.stage != second.stage)
        return first.stage < second.stage ? -1 : 1;
    if (first.chain != second.chain)
        return first.chain < second.chain ? -1 : 1;
    return (first.step > second.step) - (first.step < second.step);
}

static int by_place(const void *first, const void *second) {
    return lf_place_order(((const lf_strike *)first)->place, ((const lf_strike *)second)->place);
}

static bool same_operands(lf_flop first, lf_flop second) {
    return lf_identical(first.a, second.a) && lf_identical(first.b, second.b) &&
           lf_identical(first.c, second.c);
}

// Takes the strikes from `*next` on that lie in its chain.
static bool run_chain(const lf_injector *injector, lf_product *run, lf_strike **next,
                      const lf_strike *end, bool *hung, lf_error *err) {
    lf_place place = (*next)->place;
    lf_chain chain = lf_product_chain(run, place.stage, place.chain);
    lf_cursor cursor = lf_chain_start(&chain);
    for (;
         *next < end && (*next)->place.stage == place.stage && (*next)->place.chain == place.chain;
         ++*next) {
        lf_strike *strike = *next;
        lf_chain_seek(&chain, &cursor, strike->place.step);
        lf_flop flop = lf_chain_flop(&chain, &cursor);
        if (!same_operands(flop, strike->flop)) {
            strike->flop = flop;
            if (!lf_injector_repeat(injector, strike, err))
                return false;
        }
        *hung |= strike->outcome == LF_HANG;
        lf_chain_accept(&chain, &cursor,
                        lf_corrupt(run->format, lf_flop_result(run->format, flop), strike->error));
    }
    *chain.out = lf_chain_finish(&chain, cursor);
    return true;
}

static void run_stage(lf_product *run, lf_stage stage) {
    for (size_t i = 0; i < lf_product_chain_count(run, stage); i++) {
        lf_chain chain = lf_product_chain(run, stage, i);
        *chain.out = lf_chain_finish(&chain, lf_chain_start(&chain));
    }
}

bool lf_run_with_strikes(const lf_injector *injector, const lf_product *clean, lf_scope scope,
                         lf_strike *strikes, size_t count, lf_product *run, bool *hung,
                         lf_error *err) {
    lf_product_copy(run, clean);
    qsort(strikes, count, sizeof *strikes, by_place);
    bool encoding_struck = count > 0 && strikes->place.stage < LF_MULTIPLY;
    lf_strike *next = strikes, *end = strikes + count;
    for (lf_stage stage = 0; stage < LF_STAGE_COUNT; stage++) {
        if (encoding_struck && (stage == LF_ROW_REFERENCES || stage == LF_COLUMN_REFERENCES))
            run_stage(run, stage);
        if (scope == LF_WHOLE_RUN && stage == LF_ROW_CHECKS)
            lf_product_check(run);
        while (next < end && next->place.stage == stage)
            if (!run_chain(injector, run, &next, end, hung, err))
                return false;
    }
    return true;
}
