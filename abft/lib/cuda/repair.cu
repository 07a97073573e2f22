// Kernels that look at the elements of a line whose check has fired.
#include "abft/lib/core/audit.h"
#include "abft/lib/cuda/common.cuh"

#include <cfloat>

namespace {

// Also true for 0. Outside this range the bound below would need terms for underflow and overflow.
__device__ bool is_moderate(double magnitude, abft_format format) {
    bool wide = format == ABFT_BINARY64;
    return magnitude == 0 ||
           (magnitude > (wide ? 1e-280 : 1e-25) && magnitude < (wide ? DBL_MAX : FLT_MAX) / 4);
}

// A warp for each element: as repair/repair.c, it replaces one only if rounding cannot explain it.
__global__ void repair(const __grid_constant__ abft_gpu_repair job) {
    const abft_product &line = job.line;
    const size_t column = thread_index() / WARP;
    if (column >= line.c.columns) {
        return;
    }
    const double value = abft_get(&line.c, 0, column),
                 recomputed = abft_get(&job.recomputed, 0, column);
    if (fabs(value - recomputed) <= job.threshold / 4 &&
        !(job.crossings && job.crossings[column].state)) {
        return;
    }
    abft_moments sum = {}; // its `squares` holds absolute values here
    for (size_t l = threadIdx.x % WARP; line.alpha != 0 && l < line.a.columns; l += WARP) {
        double x = abft_get(&line.a, 0, l), y = abft_get(&line.b, l, column), term = x * y;
        abft_merge(&sum, {term, fma(x, y, -term), fabs(term), static_cast<double>(x != 0)});
    }
    sum = merge_lanes(sum, WARP);
    if (threadIdx.x % WARP) {
        return;
    }
    double addend = line.addend_count ? abft_get(&line.addends[0], 0, column) : 0;
    double magnitude = fabs(line.alpha) * sum.squares + fabs(line.scales[0] * addend);
    double growth = (sum.terms + ABFT_EXTRA_ROUNDINGS) * abft_unit_roundoff(line.c.format);
    if (growth >= 1 || magnitude == 0 || !is_moderate(magnitude, line.c.format) ||
        !is_moderate(sum.squares, line.c.format)) {
        return;
    }
    abft_moments negated = {};
    abft_subtract_scaled(&negated, line.alpha, sum);
    abft_subtract_scaled(&negated, line.scales[0], {addend, 0, 0, 0});
    auto plausible = [&](double x) {
        return fabs((x + negated.high) + negated.low) <= growth * (1 + growth) * magnitude;
    };
    if (!plausible(value) && plausible(recomputed)) {
        abft_put(&line.c, 0, column, recomputed);
        atomicAdd(&job.counts->replaced, 1);
    } else if (!plausible(value)) {
        atomicAdd(&job.counts->stubborn, 1);
    }
}

__global__ void estimate(const __grid_constant__ abft_product line, double *errors) {
    const size_t column = thread_index();
    if (column < line.c.columns) {
        abft_estimate_errors(&line, column, 1, errors + column);
    }
}

} // namespace

cudaError_t abft_queue_repair(const abft_gpu_repair *job, cudaStream_t stream) {
    return queue(repair, abft_parts(job->line.c.columns * WARP, BLOCK), BLOCK, {stream, false},
                 *job);
}

cudaError_t abft_queue_estimates(const abft_product *line, double *errors, cudaStream_t stream) {
    return queue(estimate, abft_parts(line->c.columns, WARP), WARP, {stream, false}, *line, errors);
}
