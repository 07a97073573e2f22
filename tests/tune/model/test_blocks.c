// Blocked products, clean and struck, against plain loops that put every block through the
// reference engine.
#include "abft/tune/inject/permanent.h"
#include "abft/tune/inject/transients.h"
#include "abft/tune/model/workload.h"
#include "abft/tune/thresholds/trials.h"
#include "tests/support/unit.h"
#include "tests/tune/support/bench_fpu.h"

enum { ROWS = 1, INNER = 37, COLUMNS = 2, WORDS = LF_H100_OPERAND_BITS / 64, DRAWN = 128 };

typedef struct {
    bench_fpu bench;
    lf_fpu reference;
    lf_product clean;
    lf_format element, result;
} fixture;

static void set_up(fixture *self, const char *design, lf_format element, lf_format result) {
    lf_error err;
    *self = (fixture){.element = element, .result = result};
    bench_fpu_open(&self->bench, design, ONE_CYCLE_FLIPS, 211);
    assert_ok(
        lf_fpu_init(&self->reference, &self->bench.design, NULL, LF_ENGINE_REFERENCE, 1, &err),
        err);
    assert_ok(lf_fpu_round_results(&self->bench.fpu, result, &err), err);
    lf_workload workload = {{ROWS, INNER, COLUMNS},
                            element,
                            self->bench.fpu.blocking,
                            .seed = 3,
                            .distribution = LF_MATRICES_NORMAL};
    assert_ok(lf_workload_new_product(&workload, &self->clean, &err), err);
    assert_ok(lf_workload_fill(&workload, 0, &self->clean, &err), err);
    lf_product_compute(&self->clean);
    assert_ok(lf_injector_measure(&self->bench.injector, &self->clean, LF_WHOLE_RUN, &err), err);
}

static void tear_down(fixture *self) {
    lf_product_free(&self->clean);
    lf_fpu_free(&self->reference);
    bench_fpu_close(&self->bench);
}

// `faults` has one for each block, with no site where there is none.
static double true_element(fixture *self, size_t column, const lf_fault *faults) {
    lf_error err;
    lf_unit *unit = lf_fpu_unit(&self->reference, LF_DOT, 0, &err);
    size_t bits = self->element.bits, terms = LF_H100_OPERAND_BITS / bits;
    uint64_t sum = 0;
    for (size_t first = 0; first < INNER; first += terms, faults++) {
        uint64_t set[3][WORDS] = {[2] = {sum}};
        for (size_t k = first, at = 0; k < INNER && k < first + terms; k++, at += bits) {
            set[0][at / 64] |= lf_float_bits(self->element, self->clean.a[k]) << at % 64;
            set[1][at / 64] |=
                lf_float_bits(self->element, self->clean.b[k * (COLUMNS + 1) + column]) << at % 64;
        }
        lf_runs runs = {.count = 1, .operands = (uint64_t *)set, .faults = faults, .results = &sum};
        assert_ok(unit && lf_unit_run(unit, &runs, &err), err);
    }
    return lf_float_value(self->result,
                          lf_float_bits(self->result, lf_float_value(LF_BINARY32, sum)));
}

// Returns whether C is wrong.
static bool check_run(fixture *self, const lf_product *run, const lf_strike *strikes, size_t count,
                      lf_fault permanent) {
    bool wrong = false;
    for (size_t column = 0; column < COLUMNS; column++) {
        lf_fault faults[] = {permanent, permanent, permanent};
        for (size_t i = 0; i < count; i++)
            if (strikes[i].place.chain == column)
                faults[strikes[i].place.step] = strikes[i].fault;
        double truth = true_element(self, column, faults), found = run->c[column];
        assert_true(lf_identical(truth, found) || (isnan(truth) && isnan(found)));
        wrong |= !lf_identical(truth, self->clean.c[column]);
    }
    return wrong;
}

static const lf_fault no_fault = {.site = LF_NONE};

static void every_unit_computes_the_clean_product(void **state) {
    (void)state;
    const char *const designs[] = {"dotbf16", "dotfp16", "dote4m3", "dote5m2"};
    const lf_format elements[] = {LF_BFLOAT16, LF_BINARY16, LF_E4M3, LF_E5M2};
    for (size_t i = 0; i < LF_COUNT_OF(designs); i++) {
        fixture self;
        set_up(&self, designs[i], elements[i], i % 2 ? LF_BINARY16 : LF_BINARY32);
        assert_false(check_run(&self, &self.clean, NULL, 0, no_fault));
        tear_down(&self);
    }
}

// Each line has its own range of exponents and share of zeros; `raw` allows any bits at all.
static void draw_line(lf_format format, bool raw, lf_random *random, double *line, size_t length,
                      size_t stride) {
    uint64_t fields = (UINT64_C(1) << format.exponent_bits) * 5 / 8 + 1;
    uint64_t least = lf_random_below(random, fields),
             range = 1 + lf_random_below(random, fields - least);
    double zeros = lf_random_unit(random) - 0.3;
    for (size_t i = 0; i < length; i++) {
        uint64_t bits = lf_random_below(random, UINT64_C(1) << format.bits),
                 fraction = lf_fraction_bits(format);
        uint64_t field = least + lf_random_below(random, range),
                 mask = ((UINT64_C(1) << format.exponent_bits) - 1) << fraction;
        bits = raw ? bits : (bits & ~mask) | field << fraction;
        line[i * stride] = lf_random_unit(random) < zeros ? 0 : lf_float_value(format, bits);
    }
}

static void whole_products_have_the_bits_of_single_blocks(void **state) {
    (void)state;
    const lf_format elements[] = {LF_BFLOAT16, LF_BINARY16, LF_E4M3, LF_E5M2};
    const lf_format results[] = {LF_BINARY32, LF_BINARY16, LF_BFLOAT16};
    for (uint64_t round = 0; round < 600; round++) {
        lf_error err;
        lf_random random = lf_random_stream(2, 0, round);
        lf_format format = elements[round % 4];
        lf_blocking blocking = {{LF_H100_OPERAND_BITS / format.bits, format, LF_BINARY32},
                                .result = results[round % 3]};
        lf_shape shape = {8, 1 + lf_random_below(&random, 100), 1 + lf_random_below(&random, 70)};
        lf_product product;
        assert_ok(lf_product_new_blocked(&product, shape, format, &blocking, &err), err);
        for (size_t i = 0; i < shape.rows; i++)
            draw_line(format, round < 24, &random, &product.a[i * shape.inner], shape.inner, 1);
        for (size_t j = 0; j < shape.columns; j++)
            draw_line(format, round < 24, &random, &product.b[j], shape.inner, shape.columns + 1);
        lf_product_compute(&product);
        for (size_t i = 0; i < shape.rows * shape.columns; i++) {
            lf_chain chain = lf_product_chain(&product, LF_MULTIPLY, i);
            assert_true(lf_identical(*chain.out, lf_chain_finish(&chain, lf_chain_start(&chain))));
        }
        lf_product_free(&product);
    }
}

static void narrow_formats_round_as_their_bits_do(void **state) {
    (void)state;
    const lf_format formats[] = {LF_BFLOAT16, LF_BINARY16, LF_E4M3, LF_E5M2};
    for (const lf_format *format = formats; format < formats + LF_COUNT_OF(formats); format++) {
        for (uint64_t bits = 0; bits >> format->bits == 0; bits++) {
            double value = lf_float_value(*format, bits),
                   tie = (value + lf_float_value(*format, bits ^ 1)) / 2;
            const double near[] = {
                value, tie, nextafter(tie, 0), nextafter(tie, 2 * tie), 1.3 * value, value / 3};
            for (size_t i = 0; i < LF_COUNT_OF(near); i++)
                assert_true(lf_identical(lf_round_to(*format, near[i]),
                                         lf_float_value(*format, lf_float_bits(*format, near[i]))));
        }
    }
}

static size_t draw_errors(fixture *self, lf_strike strikes[DRAWN]) {
    lf_error err;
    for (size_t i = 0; i < DRAWN; i++)
        strikes[i].random = lf_random_stream(1, 0, i);
    assert_ok(
        lf_injector_draw(&self->bench.injector, &self->clean, LF_WHOLE_RUN, strikes, DRAWN, &err),
        err);
    size_t kept = 0;
    for (size_t i = 0; i < DRAWN; i++) {
        assert_false(strikes[i].nonconforming);
        if (strikes[i].outcome == LF_VALUE)
            strikes[kept++] = strikes[i];
    }
    return kept;
}

static void pairs_of_transients_give_the_netlists_product(void **state) {
    (void)state;
    fixture self;
    set_up(&self, "dotbf16", LF_BFLOAT16, LF_BINARY32);
    lf_error err;
    lf_product run;
    lf_strike strikes[DRAWN];
    assert_ok(lf_product_clone(&run, &self.clean, &err), err);
    size_t count = draw_errors(&self, strikes), wrong = 0, refreshed = 0;
    for (lf_strike *first = strikes; first + 1 < strikes + count; first++) {
        lf_strike pair[] = {first[0], first[1]};
        if (lf_place_order(pair[0].place, pair[1].place) == 0)
            continue;
        for (;; refreshed++) {
            lf_run_with_strikes(&self.clean, LF_WHOLE_RUN, (lf_strike *[]){pair, pair + 1}, 2,
                                &run);
            if (!lf_any_stale(pair, 2))
                break;
            assert_ok(lf_injector_refresh(&self.bench.injector, pair, 2, &err), err);
        }
        wrong += check_run(&self, &run, pair, 2, no_fault);
    }
    assert_true(wrong > 3 && refreshed > 0);
    lf_product_free(&run);
    tear_down(&self);
}

static void stuck_gates_give_the_netlists_product(void **state) {
    (void)state;
    fixture self;
    set_up(&self, "dote4m3", LF_E4M3, LF_BFLOAT16);
    lf_error err;
    size_t wrong = 0;
    for (size_t i = 0; i < self.bench.injector.site_count; i += 6) {
        lf_faulty_run run = {.fault = {.site = self.bench.injector.sites[i],
                                       .kind = LF_STUCK1,
                                       .duration = LF_FOREVER}};
        assert_ok(lf_product_clone(&run.product, &self.clean, &err), err);
        assert_ok(lf_run_on_netlist(&self.bench.fpu, LF_WHOLE_RUN, &run, 1, &err), err);
        wrong += check_run(&self, &run.product, NULL, 0, run.fault);
        lf_product_free(&run.product);
    }
    assert_true(wrong > 0);
    tear_down(&self);
}

// Of the injections into the first block, those that move the element by more than the tolerance.
static void a_sweep_counts_what_whole_reruns_give(void **state) {
    (void)state;
    fixture self;
    set_up(&self, "dote5m2", LF_E5M2, LF_BFLOAT16);
    lf_error err;
    lf_injector *injector = &self.bench.injector;
    lf_threshold_grid grid = {.units = {1e300}};
    lf_replay replay = {&self.clean, &grid, .tolerance = 0.1, .judges_paper = true};
    lf_trials trials = {injector, &replay, LF_WHOLE_RUN, (unsigned[LF_SCHEME_COUNT]){0},
                        .threads = 2};
    lf_trial_counts counts;
    assert_ok(lf_replay_prepare(&replay, &err), err);
    assert_ok(lf_trial_counts_new(&counts, lf_injector_site_limit(injector), &err), err);
    assert_ok(lf_trials_exhaust(&trials, LF_DOT, 0, 1, &counts, &err), err);
    uint64_t harmful = 0;
    for (size_t i = 0; i < injector->site_count; i++) {
        for (uint32_t cycle = 0; cycle <= injector->last_cycle[LF_DOT]; cycle++) {
            lf_fault faults[] = {
                {.site = injector->sites[i], .kind = LF_FLIP, .cycle = cycle, .duration = 1},
                no_fault};
            harmful +=
                !(fabs(true_element(&self, 0, faults) - self.clean.c[0]) <= replay.tolerance);
        }
    }
    lf_threshold_counts found = lf_counts_at(&counts, LF_PAPER, 0);
    assert_true(harmful > 0);
    assert_int_equal(found.missed + found.detected, harmful);
    lf_trial_counts_free(&counts);
    lf_replay_free(&replay);
    tear_down(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_unit_computes_the_clean_product),
        cmocka_unit_test(whole_products_have_the_bits_of_single_blocks),
        cmocka_unit_test(narrow_formats_round_as_their_bits_do),
        cmocka_unit_test(pairs_of_transients_give_the_netlists_product),
        cmocka_unit_test(stuck_gates_give_the_netlists_product),
        cmocka_unit_test(a_sweep_counts_what_whole_reruns_give)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
