#include "abft/tune/compare/compare.h"

#include "base/base.h"

const char *const lf_permanence_names[] = {"shared", "separate"};

// Raise it whenever the same options would count differently: stored totals then no longer add up.
enum { METHOD_VERSION = 2 };

void lf_compare_hash(const lf_compare_options *options, lf_hash *hash) {
    const uint64_t numbers[] = {METHOD_VERSION, options->permanence, options->faults,
                                options->stuck, options->trials,     options->calibration_runs};
    const double reals[] = {options->threshold, options->tolerance};
    lf_hash_bytes(hash, numbers, sizeof numbers);
    lf_hash_bytes(hash, reals, sizeof reals);
    lf_workload_hash(&options->workload, hash);
    lf_injector_hash(&options->injector, hash);
}

void lf_compare_describe(const lf_compare_options *options, char text[LF_SETTING_TEXT_SIZE]) {
    const char *guard = lf_guard_covers(&options->workload.blocking)
                            ? "; abft is libabft's guard of tensor cores"
                            : "";
    if (options->permanence == LF_TRANSIENT) {
        char fault[LF_FAULT_MODEL_TEXT_SIZE];
        lf_fault_model_describe(&options->injector.fault_model, fault);
        snprintf(text, LF_SETTING_TEXT_SIZE, "%u transient%s per product (%s)%s", options->faults,
                 options->faults > 1 ? "s" : "", fault, guard);
        return;
    }
    snprintf(text, LF_SETTING_TEXT_SIZE, "a permanent %s in a %s, with %s%s",
             options->stuck == LF_FLIP ? "stuck-at" : lf_fault_names[options->stuck],
             options->injector.fault_model.kind == LF_SEU ? "register" : "gate or register",
             options->permanence == LF_SHARED_FPU ? "everything on the faulty FPU"
                                                  : "the redundant work on healthy FPUs",
             guard);
}

static bool is_better(const lf_comparison *comparison, lf_protection one, lf_protection other) {
    enum { CRITERIA = 4 };
    double scores[2][CRITERIA];
    for (unsigned i = 0; i < 2; i++) {
        lf_protection protection = i ? other : one;
        const uint64_t *counts = comparison->totals.endings[protection];
        double exposure = comparison->costs[protection].exposure;
        scores[i][0] = exposure * (double)counts[LF_SILENT];
        scores[i][1] = exposure * (double)(counts[LF_GAVE_UP] + counts[LF_HUNG]);
        scores[i][2] = lf_protection_replicas[protection];
        scores[i][3] = (double)counts[LF_RECOMPUTED];
    }
    for (unsigned i = 0; i < CRITERIA; i++)
        if (scores[0][i] != scores[1][i])
            return scores[0][i] < scores[1][i];
    return false;
}

lf_protection lf_best_protection(const lf_comparison *comparison) {
    lf_protection best = LF_UNPROTECTED;
    for (lf_protection protection = 0; protection < LF_PROTECTION_COUNT; protection++)
        best = is_better(comparison, protection, best) ? protection : best;
    return best;
}
