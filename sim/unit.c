#include "sim/unit.h"

#include "base/base.h"
#include "sim/pulse/runs.h"
#include "sim/reference/reference.h"
#include "sim/reference/scenarios.h"
#include "sim/scenario/engine.h"
#include "sim/soundness.h"
#include "sim/vector/vector.h"

#include <omp.h>

const char *const lf_engine_names[] = {"auto", "reference", "portable", "avx2", "avx512", "cuda"};

struct lf_unit {
    lf_unit_options options;
    lf_program program;
    lf_vector_engine *vector;      // NULL on the reference engine
    lf_scenario_engine *scenarios; // made when it is first needed
};

bool lf_engine_check(lf_engine engine, lf_error *err) {
    if (engine == LF_ENGINE_CUDA)
        return lf_gpu_load(err) != NULL;
    if (engine == LF_ENGINE_AUTO || engine == LF_ENGINE_REFERENCE || lf_vector_supported(engine))
        return true;
    return LF_FAIL(err, "the %s engine cannot run: this processor lacks its instructions",
                   lf_engine_names[engine]);
}

static lf_engine widest_vectors(void) {
    lf_engine engine = LF_ENGINE_AVX512;
    while (!lf_vector_supported(engine))
        engine--;
    return engine;
}

// Starting CUDA takes about a second, so it pays only where the processor needs a few. Long faults
// have fewer injections than this counts, but each costs more.
static bool gains_from_gpu(const lf_unit *unit) {
    static const double LEAST_INJECTIONS_PER_THREAD = 2e10;
    const lf_unit_options *options = &unit->options;
    double cycles = (unit->program.from + unit->program.timeout) / 2.0 + 1;
    double injections =
        (double)options->planned_operands * options->design->netlist.site_count * cycles;
    return options->planned_operands >= LF_GPU_LANES &&
           injections >= LEAST_INJECTIONS_PER_THREAD * options->threads;
}

static bool open_engine(lf_unit *unit, lf_error *err) {
    lf_unit_options *options = &unit->options;
    lf_engine wanted = options->engine;
    if (wanted == LF_ENGINE_REFERENCE)
        return true;
    if (wanted == LF_ENGINE_AUTO || wanted == LF_ENGINE_CUDA)
        options->engine = widest_vectors();
    unit->vector = lf_vector_open(options, options->engine, &unit->program, err);
    if (!unit->vector)
        return false;
    if ((wanted == LF_ENGINE_CUDA || (wanted == LF_ENGINE_AUTO && gains_from_gpu(unit))) &&
        lf_vector_use_gpu(unit->vector, err))
        options->engine = LF_ENGINE_CUDA;
    return wanted == LF_ENGINE_AUTO || options->engine == wanted;
}

lf_unit *lf_unit_open(const lf_unit_options *options, lf_error *err) {
    return lf_unit_reopen(NULL, options, err);
}

lf_unit *lf_unit_reopen(lf_unit *earlier, const lf_unit_options *options, lf_error *err) {
    lf_unit *unit = NULL;
    if (lf_engine_check(options->engine, err) && LF_NEW(unit, 1, err) && earlier) {
        unit->program = earlier->program;
        earlier->program = (lf_program){0};
    }
    lf_unit_close(earlier);
    if (!unit)
        return NULL;
    unit->options = *options;
    if (options->threads == 0)
        unit->options.threads = (unsigned)omp_get_max_threads();
    if (options->waveform) {
        if (options->engine == LF_ENGINE_AUTO || options->engine == LF_ENGINE_CUDA)
            unit->options.engine = widest_vectors();
        return unit;
    }
    // The reference engine needs no program, but must refuse the designs that the others refuse.
    if ((unit->program.nodes || lf_program_build(options->design, options->operation,
                                                 options->rounding, &unit->program, err)) &&
        open_engine(unit, err))
        return unit;
    lf_unit_close(unit);
    return NULL;
}

void lf_unit_close(lf_unit *unit) {
    if (!unit)
        return;
    lf_scenario_engine_close(unit->scenarios);
    lf_vector_close(unit->vector);
    lf_program_free(&unit->program);
    free(unit);
}

const lf_unit_options *lf_unit_settings(const lf_unit *unit) {
    return &unit->options;
}

size_t lf_unit_batch(const lf_unit *unit) {
    return unit->vector ? lf_vector_batch(unit->vector) : 1;
}

bool lf_unit_latest_end(const lf_unit *unit, uint32_t *cycle, lf_error *err) {
    return lf_program_latest_end(&unit->program, cycle, err);
}

static bool check_fault(const lf_netlist *netlist, uint32_t site, lf_fault_kind kind,
                        uint32_t duration, lf_error *err) {
    if (site >= netlist->site_count)
        return LF_FAIL(err, "the design has no site number %u", site);
    if (kind == LF_SEU && netlist->sites[site].storage == LF_NONE)
        return LF_FAIL_USAGE(err, "an seu needs a flip-flop or latch, and %s is neither",
                             lf_netlist_text(netlist, netlist->sites[site].name));
    return duration > 0 || LF_FAIL_USAGE(err, "a fault lasts at least one cycle");
}

static bool check_pulse(const lf_design *design, lf_fault pulse, lf_error *err) {
    if (!design->timing)
        return LF_FAIL(err, "pulses need the timing of %s", design->name);
    if (pulse.duration != 1 || pulse.width < 1 || pulse.width > LF_MOST_PICOSECONDS)
        return LF_FAIL_USAGE(err, "a pulse lies within one cycle, and is 1 to %d ps wide",
                             LF_MOST_PICOSECONDS);
    return pulse.time < design->timing->period ||
           LF_FAIL_USAGE(err, "the period is %u ps, so no pulse starts at %u ps",
                         design->timing->period, pulse.time);
}

static bool run_on_engine(lf_unit *unit, const lf_runs *runs, lf_error *err) {
    return unit->vector ? lf_vector_run(unit->vector, runs, err)
                        : lf_reference_run(&unit->options, runs, err);
}

static bool run_plainly(void *unit, const lf_unit_options *other, const lf_runs *runs,
                        lf_error *err) {
    lf_unit *opened = other ? lf_unit_open(other, err) : NULL;
    bool ok = (opened || !other) && run_on_engine(other ? opened : unit, runs, err);
    lf_unit_close(opened);
    return ok;
}

static bool is_sound(lf_unit *unit, const uint64_t *operands, size_t count, lf_error *err) {
    return lf_check_soundness(&unit->options, run_plainly, unit, operands, count, err);
}

bool lf_unit_run(lf_unit *unit, const lf_runs *runs, lf_error *err) {
    const lf_design *design = unit->options.design;
    bool has_pulses = false, has_others = false;
    for (size_t i = 0; runs->faults && i < runs->count; i++) {
        const lf_fault *fault = &runs->faults[i];
        if (fault->site == LF_NONE)
            continue;
        if (!check_fault(&design->netlist, fault->site, fault->kind, fault->duration, err) ||
            (fault->kind == LF_PULSE && !check_pulse(design, *fault, err)))
            return false;
        *(fault->kind == LF_PULSE ? &has_pulses : &has_others) = true;
    }
    if (has_pulses && has_others)
        return LF_FAIL(err, "pulses and other faults cannot share one call");
    return is_sound(unit, runs->operands, runs->count, err) &&
           (has_pulses && unit->vector ? lf_pulse_runs(&unit->options, runs, err)
                                       : run_on_engine(unit, runs, err));
}

static bool check_sites(const lf_netlist *netlist, const lf_sweep *sweep, lf_error *err) {
    bool *listed = NULL;
    bool ok = LF_NEW(listed, netlist->site_count, err);
    for (size_t i = 0; ok && i < sweep->site_count; i++) {
        uint32_t site = sweep->sites[i];
        ok = check_fault(netlist, site, sweep->kind, sweep->duration, err) &&
             (!listed[site] || LF_FAIL(err, "site number %u is listed twice", site));
        if (ok)
            listed[site] = true;
    }
    free(listed);
    return ok;
}

static bool check_sets(const lf_netlist *netlist, const lf_sweep *sweep, lf_error *err) {
    const lf_fault_sets *sets = sweep->scenario->sets;
    for (const uint32_t *set = sweep->sites; set < sweep->sites + sweep->site_count; set++)
        for (const lf_fault *fault = sets->faults + sets->first[*set];
             fault < sets->faults + sets->first[*set + 1]; fault++)
            if (!check_fault(netlist, fault->site, fault->kind, fault->duration, err))
                return false;
    return true;
}

// Scenarios always run on the processor.
static bool sweep_scenario(lf_unit *unit, const lf_sweep *sweep, lf_error *err) {
    lf_engine engine = unit->options.engine;
    if (engine == LF_ENGINE_REFERENCE)
        return lf_reference_scenario(&unit->options, sweep, err);
    if (!unit->scenarios)
        unit->scenarios = lf_scenario_engine_open(
            &unit->options, engine == LF_ENGINE_CUDA ? widest_vectors() : engine, err);
    return unit->scenarios && lf_scenario_engine_sweep(unit->scenarios, sweep, err);
}

bool lf_unit_sweep(lf_unit *unit, const lf_sweep *sweep, lf_error *err) {
    bool has_sets = sweep->scenario && sweep->scenario->sets;
    lf_fault pulse = {.duration = sweep->duration,
                      .width = sweep->scenario && !has_sets ? sweep->scenario->width : 0};
    if (sweep->kind == LF_PULSE && !check_pulse(unit->options.design, pulse, err))
        return false;
    if (!(has_sets ? check_sets : check_sites)(&unit->options.design->netlist, sweep, err) ||
        (!unit->options.waveform && !is_sound(unit, sweep->operands, sweep->operand_count, err)))
        return false;
    if (sweep->scenario)
        return sweep_scenario(unit, sweep, err);
    return unit->vector ? lf_vector_sweep(unit->vector, sweep, err)
                        : lf_reference_sweep(&unit->options, sweep, err);
}
