#include "harness.h"

#include <math.h>

static void assert_near(double got, double wanted, double tolerance) {
    if (!(fabs(got - wanted) <= tolerance * fabs(wanted)))
        fail_msg("%.9g is not %.9g", got, wanted);
}

static void quantiles_match_the_tables(void **state) {
    (void)state;
    assert_near(lf_student_quantile(1), 12.7062, 1e-5);
    assert_near(lf_student_quantile(10), 2.22814, 1e-5);
    assert_near(lf_student_quantile(30), 2.04227, 1e-5);
    assert_near(lf_student_quantile(1000000000), 1.95996, 1e-5);
}

static void binomial_intervals_match_known_values(void **state) {
    (void)state;
    assert_near(lf_wilson_interval(5, 10).low, 0.236593, 1e-5);
    assert_near(lf_clopper_pearson_interval(5, 10).low, 0.187086, 1e-5);
    assert_near(lf_clopper_pearson_interval(5, 10).high, 0.812914, 1e-5);
    assert_near(lf_clopper_pearson_interval(10, 10).low, pow(0.025, 0.1), 1e-9);
    // In the limit these are the Poisson bounds.
    assert_near(lf_clopper_pearson_interval(0, 1000000000000).high, 3.688879e-12, 1e-6);
    assert_near(lf_clopper_pearson_interval(10, 1000000000000).low, 4.795389e-12, 1e-6);
    // No step where the sum gives way to the approximation.
    assert_near(lf_clopper_pearson_interval(5001, 100000).high,
                lf_clopper_pearson_interval(5000, 100000).high + 1e-5, 1e-4);
}

// Forty buffers lead to a gate that passes them one time in four. So all their flips end alike for
// one operand set, and an interval that took injections as independent would be far too narrow.
static void load_gated_chain(lf_design *design) {
    lf_error err;
    FILE *file = fopen("chain.bench", "w");
    assert_non_null(file);
    fputs("INPUT(n0)\nINPUT(p)\nINPUT(q)\nOUTPUT(y)\ny = AND(n40, p, q)\n", file);
    for (int i = 1; i <= 40; i++)
        fprintf(file, "n%d = BUFF(n%d)\n", i, i - 1);
    assert_int_equal(fclose(file), 0);
    assert_ok(lf_design_load("chain.bench", NULL, design, &err), err);
}

static bool covers(lf_interval interval, double rate) {
    return interval.low <= rate && rate <= interval.high;
}

static void count_coverage(lf_request request, int least, int most) {
    enum { SEEDS = 600 };
    const double true_rate = (1 + 40 / 4.0) / 41;
    int by_sets = 0, by_totals = 0, by_injections = 0;
    for (request.seed = 1; request.seed <= SEEDS; request.seed++) {
        lf_error err;
        lf_results results = {0};
        assert_ok(lf_characterize(&request, &(lf_work_options){.shard = {1, 1}}, &results, &err),
                  err);
        const lf_run_result *run = results.runs;
        uint64_t value = run->rates.counts[LF_VALUE], injections = lf_injections(run->rates.counts);
        by_sets += covers(run->rates.intervals[LF_VALUE], true_rate);
        by_totals += covers(lf_totals_interval(value, injections, run->operands), true_rate);
        by_injections += covers(lf_wilson_interval((double)value, (double)injections), true_rate);
        assert_true(request.margin == 0 || lf_rates_margin(&run->rates) <= request.margin);
        lf_results_free(&results);
    }
    print_message("of %d: %d covered; %d by totals; %d if injections were the unit\n", SEEDS,
                  by_sets, by_totals, by_injections);
    assert_in_range(by_sets, least, most);
    assert_in_range(by_totals, least, SEEDS);
    assert_in_range(by_injections, 0, SEEDS / 2);
}

// 95 % of 600 is 570, give or take 5.3.
static void intervals_cover_a_known_rate(void **state) {
    (void)state;
    lf_design design;
    load_gated_chain(&design);
    count_coverage(plain_request(&design, 100), 554, 586);
    lf_request until_margin = plain_request(&design, LF_MAX_OPERAND_SETS);
    until_margin.margin = 0.04;
    count_coverage(until_margin, 554, 586);
    lf_design_free(&design);
}

static void agreement_is_not_certainty(void **state) {
    (void)state;
    lf_rate_sums none = {.sets = 100, .x = 100000, .xx = 100000000};
    assert_near(lf_rate_interval(&none).high, 0.037, 0.01);
    lf_rate_sums alike = {.sets = 4, .x = 40, .y = 12, .xx = 400, .xy = 120, .yy = 36};
    assert_true(lf_rate_interval(&alike).high > 0.7);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(quantiles_match_the_tables),
                                       cmocka_unit_test(binomial_intervals_match_known_values),
                                       cmocka_unit_test(intervals_cover_a_known_rate),
                                       cmocka_unit_test(agreement_is_not_certainty)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
