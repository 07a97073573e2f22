// The engine that the argument names equals the reference on random designs. LINEFLIP_SEEDS=20
// tries twenty times as many, and LINEFLIP_SEED=N only one.
#include "base/base.h"
#include "tests/sim/engine_argument.h"
#include "tests/support/random_design.h"
#include "tests/support/sweep_check.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    SWEEP_SEEDS = 160,
    MACHINE_SEEDS = 700,
    DATAPATH_SEEDS = 150,
    LOOP_SEEDS = 60,
    RUN_SEEDS = 96,
    MOST_LANES = 8400,
    MOST_POOL = 12,
    SET_WORDS = 2 * LF_MAX_OPERANDS,
    RESULT_WORDS = 3,
    DISTINCT_RUNS = 96,
};

static lf_engine engine; // under test

static uint32_t below(lf_random *random, uint64_t bound) {
    return (uint32_t)lf_random_below(random, bound);
}

// A few, about a word, or about a power of two.
static size_t pick_lane_count(lf_random *random) {
    static const uint32_t edges[] = {128, 256, 256, 512, 512, 1024, 2048, 2048, 4096, 8192};
    uint32_t kind = below(random, 8);
    if (kind < 2)
        return 1 + below(random, 3);
    if (kind < 3)
        return 4 + below(random, 27);
    if (kind < 5)
        return 31 + below(random, 35);
    uint32_t edge = edges[below(random, LF_COUNT_OF(edges))];
    return edge - 1 + below(random, below(random, 4) ? 3 : 200);
}

static uint32_t pick_duration(lf_random *random) {
    uint32_t kind = below(random, 4);
    return kind < 2 ? 1 : kind == 2 ? 2 + below(random, 4) : LF_FOREVER;
}

static lf_unit_options pick_options(const circuit *self, lf_random *random) {
    lf_unit_options options = {.design = &self->design, .operation = &self->operation};
    options.rounding = (lf_rounding)below(random, LF_ROUNDING_COUNT);
    options.threads = below(random, 2) ? 1 : 2 + below(random, 2);
    // Too little memory makes an engine narrow its blocks, down to one operand set.
    options.memory = below(random, 8) ? 0 : (size_t)16384 << below(random, 6);
    return options;
}

static lf_unit *open_unit(lf_unit_options options, lf_engine wanted) {
    lf_error err;
    options.engine = wanted;
    lf_unit *unit = lf_unit_open(&options, &err);
    assert_ok(unit, err);
    return unit;
}

// One seed's sweep.
typedef struct {
    circuit *circuit;
    sweep_truth truth;
    uint64_t pool[MOST_POOL * SET_WORDS];
    uint32_t *sites, *classes;
} sweep_case;

static void pick_sites(sweep_case *self, lf_random *random) {
    const lf_netlist *netlist = &self->circuit->design.netlist;
    lf_sweep *sweep = &self->truth.sweep;
    lf_error err;
    assert_ok(LF_NEW(self->sites, netlist->site_count, &err) &&
                  LF_NEW(self->classes, netlist->site_count, &err),
              err);
    uint32_t one_in = below(random, 3) ? 1 : 2 + below(random, 6);
    for (uint32_t site = 0; site < netlist->site_count; site++) {
        if (below(random, one_in) ||
            (sweep->kind == LF_SEU && netlist->sites[site].storage == LF_NONE))
            continue;
        uint32_t other = below(random, sweep->site_count + 1);
        self->classes[sweep->site_count] = below(random, SWEEP_CLASSES);
        self->sites[sweep->site_count++] = self->sites[other];
        self->sites[other] = site;
    }
    sweep->sites = self->sites;
    sweep->classes = below(random, 4) ? self->classes : NULL;
}

static void prepare_sweep(sweep_case *self, uint64_t seed, bool small) {
    static const lf_fault_kind kinds[] = {LF_FLIP, LF_FLIP, LF_FLIP, LF_SEU, LF_STUCK0, LF_STUCK1};
    lf_random random = lf_random_stream(seed, 2, 0);

    const lf_operation *operation = &self->circuit->operation;
    sweep_truth *truth = &self->truth;
    truth->options = pick_options(self->circuit, &random);
    truth->sweep.kind = kinds[below(&random, LF_COUNT_OF(kinds))];
    truth->sweep.duration = pick_duration(&random);
    if (small) {
        truth->options.threads = 1;
        truth->options.memory = 1 << 19;
        truth->sweep.kind = (lf_fault_kind)below(&random, LF_FAULT_KIND_COUNT);
        truth->sweep.duration = below(&random, 3) ? 1 + below(&random, 3) : LF_FOREVER;
    }
    truth->sweep.last_cycle = LF_FOREVER;
    if (below(&random, 3) == 0) {
        truth->sweep.first_cycle = below(&random, 2) ? 0 : below(&random, operation->timeout + 2);
        truth->sweep.last_cycle = truth->sweep.first_cycle + below(&random, 3);
    }
    pick_sites(self, &random);
    truth->pool = self->pool;
    truth->pool_size = LF_MIN(2 + 200 / (truth->sweep.site_count + 1), small ? 4U : MOST_POOL);
    for (size_t i = 0; i < truth->pool_size; i++)
        random_operands(operation, &random, self->pool + i * lf_operand_set_words(operation));
    lf_error err;
    assert_ok(sweep_truth_compute(truth, &err), err);
}

// Lanes are mixed, or come in long stretches so that whole words agree.
static void pick_lanes(lf_random *random, size_t choices, size_t count, uint8_t *picks) {
    uint32_t stretch = below(random, 3) ? 1 : 150;
    for (size_t i = 0; i < count; i++)
        picks[i] = i > 0 && below(random, stretch) ? picks[i - 1] : (uint8_t)below(random, choices);
}

// One unit serves several sweeps, as it does in a campaign.
static void check_sweeps(const sweep_case *self, uint64_t seed, bool small) {
    static uint8_t picks[MOST_LANES];
    const sweep_truth *truth = &self->truth;
    const lf_sweep *sweep = &truth->sweep;
    lf_random random = lf_random_stream(seed, 3, 0);
    lf_unit *unit = open_unit(truth->options, engine);
    for (sink_mode mode = SINK_NONE; mode < SINK_MODE_COUNT; mode++) {
        size_t count = engine == LF_ENGINE_REFERENCE ? 1 + seed % 2 : pick_lane_count(&random);
        if (small)
            count = mode == SINK_ALL ? 1 : (seed + mode) % 2 ? 8 : 65;
        if (engine == LF_ENGINE_REFERENCE && mode != seed % SINK_MODE_COUNT)
            continue;
        pick_lanes(&random, truth->pool_size, count, picks);
        lf_error err;
        if (!sweep_check(truth, unit, picks, count, mode, &err))
            fail_msg("LINEFLIP_SEED=%" PRIu64 ": %s, cycles %u..%u, duration %u, %zu sites, %zu "
                     "operand sets, %u threads, sink mode %d: %s",
                     seed, lf_fault_names[sweep->kind], sweep->first_cycle, sweep->last_cycle,
                     sweep->duration, sweep->site_count, count, truth->options.threads, mode,
                     err.message);
    }
    lf_unit_close(unit);
}

static void check_seeds(circuit *(*generate)(uint64_t seed), uint64_t usual_count, bool small) {
    seed_range seeds = test_seeds(usual_count);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        sweep_case self = {.circuit = generate(seed)};
        prepare_sweep(&self, seed, small);
        check_sweeps(&self, seed, small);
        circuit_free(self.circuit);
        sweep_truth_free(&self.truth);
        free(self.sites);
        free(self.classes);
    }
}

static void sweeps(void **state) {
    (void)state;
    check_seeds(random_design, SWEEP_SEEDS, false);
}

static void small_sweeps(void **state) {
    (void)state;
    check_seeds(random_machine, MACHINE_SEEDS, true);
}

static void datapath_sweeps(void **state) {
    (void)state;
    check_seeds(random_datapath, DATAPATH_SEEDS, false);
}

static void loop_sweeps(void **state) {
    (void)state;
    check_seeds(random_loop, LOOP_SEEDS, false);
}

typedef struct {
    uint64_t operands[MOST_LANES * SET_WORDS], results[MOST_LANES * RESULT_WORDS];
    lf_fault faults[MOST_LANES];
    uint32_t done_cycles[MOST_LANES];
    uint8_t flags[MOST_LANES], outcomes[MOST_LANES];
} run_table;

// The outputs start as rubbish, which an engine must overwrite.
static void run(lf_unit *unit, run_table *table, size_t count, bool faulty, bool judged) {
    lf_runs runs = {
        count,        table->operands,    faulty ? table->faults : NULL,  table->results,
        table->flags, table->done_cycles, judged ? table->outcomes : NULL};
    memset(table->results, 0xa5, count * RESULT_WORDS * sizeof *table->results);
    memset(table->done_cycles, 0xa5, count * sizeof *table->done_cycles);
    memset(table->flags, 0xa5, count);
    memset(table->outcomes, 0xa5, count);
    lf_error err;
    assert_ok(lf_unit_run(unit, &runs, &err), err);
}

// Some have no site, and some start after the run is over.
static lf_fault pick_fault(const circuit *self, lf_random *random) {
    const lf_netlist *netlist = &self->design.netlist;
    lf_fault fault = {.site = below(random, netlist->site_count + 2)};
    fault.kind = (lf_fault_kind)below(random, LF_FAULT_KIND_COUNT);
    fault.cycle = below(random, 1 + below(random, self->operation.timeout + 3));
    fault.duration = pick_duration(random);
    if (fault.site >= netlist->site_count)
        fault.site = LF_NONE;
    if (fault.kind == LF_SEU &&
        (fault.site == LF_NONE || netlist->sites[fault.site].storage == LF_NONE))
        fault.kind = LF_FLIP;
    return fault;
}

static void check_runs(const circuit *self, uint64_t seed) {
    static run_table truth, tried;
    static uint8_t picks[MOST_LANES];
    lf_random random = lf_random_stream(seed, 4, 0);
    lf_unit_options options = pick_options(self, &random);
    size_t set_words = lf_operand_set_words(&self->operation);
    size_t words = lf_words(self->operation.result_bits);
    for (size_t i = 0; i < DISTINCT_RUNS; i++) {
        random_operands(&self->operation, &random, truth.operands + i * set_words);
        truth.faults[i] = pick_fault(self, &random);
    }
    bool faulty = below(&random, 6) != 0;
    lf_unit *unit = open_unit(options, LF_ENGINE_REFERENCE);
    run(unit, &truth, DISTINCT_RUNS, faulty, true);
    lf_unit_close(unit);

    unit = open_unit(options, engine);
    for (unsigned judged = 0; judged < 2; judged++) {
        size_t count = pick_lane_count(&random);
        pick_lanes(&random, DISTINCT_RUNS, count, picks);
        for (size_t i = 0; i < count; i++) {
            memcpy(tried.operands + i * set_words, truth.operands + picks[i] * set_words,
                   set_words * 8);
            tried.faults[i] = truth.faults[picks[i]];
        }
        run(unit, &tried, count, faulty, judged);
        for (size_t i = 0; i < count; i++) {
            size_t pick = picks[i];
            const lf_fault *fault = &tried.faults[i];
            const char *wrong =
                tried.done_cycles[i] != truth.done_cycles[pick] ? "done cycle"
                : memcmp(tried.results + i * words, truth.results + pick * words, words * 8) != 0
                    ? "result"
                : tried.flags[i] != truth.flags[pick]                 ? "flags"
                : judged && tried.outcomes[i] != truth.outcomes[pick] ? "outcome"
                                                                      : NULL;
            if (wrong)
                fail_msg("LINEFLIP_SEED=%" PRIu64 ": run %zu of %zu (%s, site %u, cycle %u, "
                         "duration %u, truly %s): wrong %s",
                         seed, i, count, faulty ? lf_fault_names[fault->kind] : "no fault",
                         fault->site, fault->cycle, fault->duration,
                         lf_outcome_names[truth.outcomes[pick]], wrong);
        }
    }
    lf_unit_close(unit);
}

static void runs(void **state) {
    (void)state;
    seed_range seeds = test_seeds(RUN_SEEDS);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        circuit *self = random_design(seed);
        check_runs(self, seed);
        circuit_free(self);
    }
}

static bool refuse_group(void *context, const lf_group *group, lf_error *err) {
    (void)context;
    (void)group;
    return LF_FAIL(err, "the disk is full");
}

static bool interrupt(void *context, double done) {
    (void)context;
    (void)done;
    return false;
}

static void expect_failure(lf_unit *unit, const lf_sweep *sweep, const char *text) {
    lf_error err;
    assert_false(lf_unit_sweep(unit, sweep, &err));
    if (!strstr(err.message, text))
        fail_msg("no \"%s\" in: %s", text, err.message);
}

// `done` is bit 0 of a, so an even a hangs without any fault.
static void failures(void **state) {
    (void)state;
    circuit *self = circuit_new(8);
    lf_net input = circuit_input(self);
    circuit_drive(self, &self->operation.drives, (lf_drive){0, input, LF_DRIVE_A, 0});
    circuit_result(self, circuit_site(self, circuit_gate(self, GATE_NOT, input, 0, 0), NULL));
    self->operation.done = input;
    self->operation.timeout = 3;
    lf_unit_options options = {
        .design = &self->design, .operation = &self->operation, .threads = 2};
    lf_unit *unit = open_unit(options, engine);

    const uint64_t operands[] = {0x31, 0, 0, 0x42, 0, 0};
    const uint32_t site = 0;
    lf_counts counts = {0};
    lf_sweep sweep = {.operands = operands, .operand_count = 2, .sites = &site, .site_count = 1};
    sweep.duration = 1;
    sweep.by_site = &counts;
    expect_failure(unit, &sweep, "0x42");
    sweep.operand_count = 1;
    sweep.sink = refuse_group;
    expect_failure(unit, &sweep, "the disk is full");
    sweep.sink = NULL;
    sweep.progress = interrupt;
    expect_failure(unit, &sweep, "interrupted");
    lf_unit_close(unit);
    circuit_free(self);
}

int main(int argc, char **argv) {
    engine = engine_argument(argc, argv);
    // The reference's runs are the truth, and it has no shortcut for small sweeps to try.
    const struct CMUnitTest of_reference[] = {cmocka_unit_test(sweeps), cmocka_unit_test(failures)};
    const struct CMUnitTest of_others[] = {cmocka_unit_test(sweeps),
                                           cmocka_unit_test(small_sweeps),
                                           cmocka_unit_test(datapath_sweeps),
                                           cmocka_unit_test(loop_sweeps),
                                           cmocka_unit_test(runs),
                                           cmocka_unit_test(failures)};
    return engine == LF_ENGINE_REFERENCE ? cmocka_run_group_tests(of_reference, NULL, NULL)
                                         : cmocka_run_group_tests(of_others, NULL, NULL);
}
