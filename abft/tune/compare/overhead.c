#include "abft/tune/compare/overhead.h"

#include "base/base.h"

#include <lineflip/redundancy.h>
#include <time.h>

enum { ROUNDS = 7 };

// Short, so that some timings go undisturbed on a busy machine.
#define SECONDS_PER_TIMING 5e-4

typedef struct {
    lf_product protected_run;
    double *results; // the vote's, then those of the further replicas
    size_t result_size;
} bench;

// Not the wall clock, which also counts the time that other programs get.
static double thread_seconds(void) {
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

// The replicas share A and B. The first writes where ABFT does, so that both meet the same caches.
static bool run_replicas(const bench *self, unsigned count) {
    const void *replicas[LF_MAX_REPLICAS];
    for (unsigned i = 0; i < count; i++) {
        lf_product replica = self->protected_run;
        if (i > 0)
            replica.c = &self->results[i * self->result_size];
        replicas[i] = replica.c;
        lf_product_compute_unprotected(&replica);
    }
    return count == 1 ||
           lfr_vote(&(lfr_voter){.element_size = sizeof(double), .threads = 1}, replicas, count,
                    self->result_size * sizeof(double), self->results, NULL) == LFR_OK;
}

static bool run_once(bench *self, lf_protection protection) {
    if (!lf_has_checksums(protection))
        return run_replicas(self, lf_protection_replicas[protection]);
    lf_product_compute(&self->protected_run);
    return isfinite(lf_product_residual(&self->protected_run));
}

static uint64_t count_bytes(const lf_product *product, lf_protection protection) {
    lf_shape shape = product->shape;
    unsigned replicas = lf_protection_replicas[protection];
    size_t values = (shape.rows + shape.columns) * shape.inner +
                    (replicas + (replicas > 1)) * shape.rows * shape.columns;
    return (lf_has_checksums(protection) ? product->value_count : values) * product->format.bits /
           8;
}

static bool time_runs(bench *self, lf_protection protection, unsigned repeats, double *seconds,
                      lf_error *err) {
    double start = thread_seconds();
    for (unsigned i = 0; i < repeats; i++)
        if (!run_once(self, protection))
            return LF_FAIL(err, "a fault-free run under %s went wrong on this machine",
                           lf_protection_names[protection]);
    *seconds = thread_seconds() - start;
    return true;
}

static bool time_schemes(bench *self, lf_overheads *overheads, lf_error *err) {
    unsigned repeats = 1;
    double seconds = 0;
    while (time_runs(self, LF_UNPROTECTED, repeats, &seconds, err) && seconds < SECONDS_PER_TIMING)
        repeats *= 2;
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (lf_protection protection = 0; protection < LF_PROTECTION_COUNT; protection++) {
            if (!time_runs(self, protection, repeats, &seconds, err))
                return false;
            uint64_t taken = (uint64_t)(1e12 * seconds / repeats) + 1;
            uint64_t *best = &overheads->picoseconds[protection];
            *best = round == 0 ? taken : LF_MIN(*best, taken);
            overheads->bytes[protection] = count_bytes(&self->protected_run, protection);
        }
    }
    return true;
}

static void count_blocked(const lf_product *clean, lf_overheads *overheads) {
    uint64_t m = clean->shape.rows, k = clean->shape.inner, n = clean->shape.columns;
    uint64_t inputs = (m + n) * k * clean->blocking.dot.element.bits / 8;
    uint64_t result = m * n * clean->blocking.result.bits / 8;
    for (lf_protection protection = 0; protection < LF_PROTECTION_COUNT; protection++) {
        unsigned replicas = lf_protection_replicas[protection];
        overheads->picoseconds[protection] = 2 * m * k * n * replicas;
        overheads->bytes[protection] = inputs + (replicas + (replicas > 1)) * result;
        if (lf_is_guard(&clean->blocking, protection)) {
            // A sum and a sum of squares over each of A, B and C; the scratch of guard/plan.c.
            overheads->picoseconds[protection] += 5 * (m * k + k * n + m * n);
            overheads->bytes[protection] += 8 * k + 28 * n;
        } else if (lf_has_checksums(protection)) {
            // The sums of A and B, the references, and the residuals.
            overheads->picoseconds[protection] +=
                (m + n - 2) * k + (m + n) * (2 * k - 1) + 2 * m * n;
            overheads->bytes[protection] += 2 * (k + m + n) * sizeof(double);
        }
    }
}

bool lf_measure_overheads(const lf_product *clean, lf_overheads *overheads, lf_error *err) {
    if (lf_is_blocked(&clean->blocking)) {
        count_blocked(clean, overheads);
        return true;
    }
    bench self = {.result_size = clean->shape.rows * (clean->shape.columns + 1)};
    bool ok = lf_product_new(&self.protected_run, clean->shape, clean->format, false, err) &&
              LF_NEW(self.results, LF_MAX_REPLICAS * self.result_size, err);
    // The vote also sees the column of references, which must then agree.
    for (unsigned i = 0; ok && i < LF_MAX_REPLICAS; i++)
        memcpy(&self.results[i * self.result_size], clean->c, self.result_size * sizeof(double));
    if (ok)
        lf_product_copy(&self.protected_run, clean);
    ok = ok && time_schemes(&self, overheads, err);
    lf_product_free(&self.protected_run);
    free(self.results);
    return ok;
}
