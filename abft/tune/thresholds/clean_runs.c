#include "abft/tune/thresholds/clean_runs.h"

#include "base/base.h"

enum { PAPER_RESIDUAL, LIBRARY_RESIDUAL, ELEMENT, MAXIMUM_COUNT };

typedef struct {
    const lf_clean_runs *runs;
    uint64_t offset;
    uint64_t *maxima;                   // when calibrating
    uint64_t (*levels)[LF_LEVEL_COUNT]; // else
} clean_job;

typedef struct {
    double maxima[MAXIMUM_COUNT];
    unsigned levels[LF_SCHEME_COUNT];
} findings;

// In multiply-adds; drawing and checking an element take as long as a hundred of them, and
// a term of a dot unit as long as one more. A call of a unit's netlist takes two million.
static double cost_of_run(const lf_workload *workload) {
    lf_shape shape = workload->shape;
    const lf_blocking *blocking = &workload->blocking;
    double blocks = (double)lf_block_count(blocking, shape.inner);
    double m = (double)shape.rows, k = (double)shape.inner, n = (double)shape.columns;
    double unit = blocking->own ? 2e6 * ceil(m * n / LF_MOST_BLOCKS) : m * n * blocking->dot.terms;
    return m * k * n + blocks * unit + 100 * (m * k + k * n + m * n);
}

uint64_t lf_default_clean_runs(const lf_workload *workload) {
    // A dot unit's products are larger, and yet need enough runs to support a profile.
    double budget = lf_is_blocked(&workload->blocking) && !workload->blocking.own ? 4e10 : 8e9;
    uint64_t runs = (uint64_t)fmin(fmax(budget / cost_of_run(workload), 100), 10000);
    return runs - runs % 100;
}

uint64_t lf_false_alarms(const uint64_t levels[LF_LEVEL_COUNT], unsigned grid_index) {
    uint64_t alarms = 0;
    for (unsigned level = grid_index + 1; level < LF_LEVEL_COUNT; level++)
        alarms += levels[level];
    return alarms;
}

static void measure_library(const lf_library_checks *checks, const lf_product *product,
                            findings *found) {
    static const abft_profile any = {.threshold = ABFT_THRESHOLD_CONSTANT};
    for (size_t i = 0; i < checks->count; i++) {
        const lf_library_check *check = &checks->checks[i];
        long double residual = abft_judge(&any, &check->expected, &check->observed).residual;
        // Upwards, so that this very residual passes the constant made from it.
        if (residual > found->maxima[LIBRARY_RESIDUAL])
            found->maxima[LIBRARY_RESIDUAL] = nextafter((double)residual, INFINITY);
    }
    for (size_t i = 0; i < product->shape.rows; i++)
        for (size_t j = 0; j < product->shape.columns; j++)
            found->maxima[ELEMENT] =
                LF_MAX(found->maxima[ELEMENT], fabs(*lf_product_element(product, i, j)));
}

static void judge_library(const lf_library_checks *checks, const lf_threshold_grid *grid,
                          findings *found) {
    for (size_t i = 0; i < checks->count; i++)
        for (lf_scheme scheme = LF_CONSTANT; scheme < LF_SCHEME_COUNT; scheme++)
            found->levels[scheme] =
                lf_grid_raise(grid, scheme, found->levels[scheme], &checks->checks[i].expected,
                              &checks->checks[i].observed);
}

static bool judge_guard(const lf_product *product, findings *found, lf_error *err) {
    lf_guard_checks checks = {0};
    bool ok = lf_guard_checks_make(&checks, product, err);
    if (ok)
        found->levels[LF_ADAPTIVE] = lf_grid_share_level(lf_guard_clean_share(&checks));
    lf_guard_checks_free(&checks);
    return ok;
}

static bool examine(const clean_job *job, uint64_t index, lf_product *product, findings *found,
                    lf_error *err) {
    const lf_clean_runs *runs = job->runs;
    if (!lf_workload_fill(runs->workload, index, product, err))
        return false;
    product->fused = false;
    lf_product_compute_sparse(product);
    if (!lf_workload_check_range(product, err))
        return false;
    found->maxima[PAPER_RESIDUAL] = lf_product_residual(product);
    found->levels[LF_PAPER] = lf_grid_paper_level(&runs->grid, found->maxima[PAPER_RESIDUAL]);
    if (!runs->library)
        return true;
    if (lf_is_blocked(&product->blocking))
        return judge_guard(product, found, err);
    if (runs->fused) {
        product->fused = true;
        lf_product_compute_sparse(product);
    }
    lf_library_checks checks = {0};
    bool ok = lf_library_checks_make(&checks, product, runs->grid.partition, err);
    if (ok && job->maxima)
        measure_library(&checks, product, found);
    else if (ok)
        judge_library(&checks, &runs->grid, found);
    lf_library_checks_free(&checks);
    return ok;
}

static void record(const clean_job *job, const findings *found) {
    for (unsigned i = 0; job->maxima && i < MAXIMUM_COUNT; i++)
        job->maxima[i] = LF_MAX(job->maxima[i], lf_pack(LF_BINARY64, found->maxima[i]));
    for (lf_scheme scheme = 0; job->levels && scheme < LF_SCHEME_COUNT; scheme++)
        job->levels[scheme][found->levels[scheme]]++;
}

static bool examine_range(const clean_job *job, uint64_t first, uint64_t stop, lf_error *err) {
    const lf_workload *workload = job->runs->workload;
    lf_product product;
    bool ok = lf_workload_new_product(workload, &product, err);
    for (uint64_t index = first; ok && index < stop; index++) {
        findings found = {0};
        ok = examine(job, job->offset + index, &product, &found, err);
#pragma omp critical(clean_runs)
        record(job, &found);
    }
    lf_product_free(&product);
    return ok;
}

static bool compute(lf_job *job, uint64_t first, uint64_t count, lf_error *err) {
    const clean_job *clean = job->context;
    unsigned threads = (unsigned)LF_MIN(clean->runs->threads, count);
    bool ok = true;
#pragma omp parallel for num_threads(threads)
    for (unsigned i = 0; i < threads; i++) {
        lf_error own;
        if (!examine_range(clean, first + count * i / threads, first + count * (i + 1) / threads,
                           &own)) {
#pragma omp critical(clean_runs)
            {
                *err = own;
                ok = false;
            }
        }
    }
    return ok;
}

static bool run_job(lf_work *work, lf_job job, clean_job *clean, lf_error *err) {
    job.unsharded = true;
    job.batch = clean->runs->threads;
    job.largest = job.batch * (uint64_t)ceil(1e9 / cost_of_run(clean->runs->workload));
    job.context = clean;
    job.compute = compute;
    return lf_work_run(work, &job, err);
}

bool lf_calibrate(const lf_clean_runs *runs, lf_work *work, const char *job_name, uint64_t count,
                  lf_calibration *calibration, lf_error *err) {
    uint64_t maxima[MAXIMUM_COUNT] = {0};
    lf_job job = {.name = job_name, .items = count, .totals = maxima, .max_count = MAXIMUM_COUNT};
    if (!run_job(work, job, &(clean_job){.runs = runs, .maxima = maxima}, err))
        return false;
    *calibration = (lf_calibration){lf_unpack(LF_BINARY64, maxima[PAPER_RESIDUAL]),
                                    lf_unpack(LF_BINARY64, maxima[LIBRARY_RESIDUAL]),
                                    lf_unpack(LF_BINARY64, maxima[ELEMENT])};
    return true;
}

bool lf_count_false_alarms(const lf_clean_runs *runs, lf_work *work, const char *job_name,
                           uint64_t first, uint64_t count, lf_clean_levels levels, lf_error *err) {
    memset(levels, 0, sizeof(lf_clean_levels));
    lf_job job = {.name = job_name,
                  .items = count,
                  .totals = (uint64_t *)levels,
                  .sum_count = (size_t)LF_SCHEME_COUNT * LF_LEVEL_COUNT};
    return run_job(work, job, &(clean_job){.runs = runs, .offset = first, .levels = levels}, err);
}

bool lf_first_run_levels(const lf_clean_runs *runs, lf_clean_levels levels, lf_error *err) {
    memset(levels, 0, sizeof(lf_clean_levels));
    return examine_range(&(clean_job){.runs = runs, .levels = levels}, 0, 1, err);
}
