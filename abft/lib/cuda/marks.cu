// Kernels that mark the checks that fire, and tell the host.
#include "abft/lib/cuda/line_block.cuh"

namespace {

// `width` neighbouring threads come to these two for each check.
__device__ abft_line_sums expect(const abft_gpu_checks &checks, unsigned side, size_t part,
                                 size_t line, unsigned width) {
    abft_line_sums sums = {add_segments(checks.factors[side], part, line, width), {}, {}};
    if (checks.product.addend_count) {
        sums.addends[0] = add_segments(checks.addends[side], part, line, width);
    }
    return sums;
}

__device__ bool mark_line(const abft_gpu_checks &checks, unsigned side, size_t part, size_t line,
                          const abft_line_sums &sums, unsigned width) {
    const abft_partials &own = checks.result[side];
    if (!leads(width) || part >= own.parts || line >= own.lines) {
        return false;
    }
    abft_screening found = abft_screen_line(&checks.profile, &checks.product, &sums);
    size_t state = ABFT_UNMARKED;
    if (!abft_is_within(found.residual, found.threshold)) {
        bool suspect = abft_is_suspect(&checks.profile, checks.product.c.format, &sums, found);
        state = suspect ? ABFT_MARKED_WITHIN_BOUND : ABFT_MARKED;
    }
    checks.marks[side * count_of(checks.result[ABFT_ROWS]) + part * own.lines + line] = {
        found.residual, found.threshold, state};
    return state != ABFT_UNMARKED;
}

// All threads of all blocks come here, and the last block tells the host.
__device__ void report(const abft_gpu_checks &checks, bool marked) {
    const unsigned long long own = 1 + (__syncthreads_or(marked) ? 1ULL << 32 : 0);
    if (threadIdx.x == 0) {
        __threadfence();
        const unsigned long long all = own + atomicAdd(&checks.blocks->marking, own);
        if (static_cast<unsigned>(all) == gridDim.x) {
            checks.blocks->marking = 0;
            *checks.signal = all >> 32 ? ABFT_SOME_MARKED : ABFT_NONE_MARKED;
        }
    }
}

__global__ void mark(const __grid_constant__ abft_gpu_checks checks) {
    size_t index = thread_index() / TEAM;
    const unsigned side = index >= count_of(checks.result[ABFT_ROWS]);
    const abft_partials &result = checks.result[side];
    index -= side * count_of(checks.result[ABFT_ROWS]);
    const size_t part = index / result.lines, line = index % result.lines;
    follow_the_kernel_ahead();
    abft_line_sums sums = expect(checks, side, part, line, TEAM);
    sums.result = add_segments(result, part, line, TEAM);
    report(checks, mark_line(checks, side, part, line, sums, TEAM));
}

template <typename T>
__global__ void __launch_bounds__(BLOCK, 2)
    sum_lines_and_mark(const __grid_constant__ sweep_pair pair,
                       const __grid_constant__ abft_gpu_checks checks) {
    auto own = pair.open<T, 0, 8>(blockIdx.x);
    const unsigned side = pair.side_of(blockIdx.x), line = own.top + own.own_line(),
                   width = width_for(own.team);
    abft_line_sums sums = {};
    if (own.own_line() < own.job.block_lines) {
        sums = expect(checks, side, own.segment, line, width);
    }
    bool marked = false;
    own.template sum<false>([&](unsigned, abft_moments total) {
        sums.result = total;
        marked = mark_line(checks, side, own.segment, line, sums, width);
    });
    report(checks, marked);
}

} // namespace

cudaError_t abft_can_launch_early(bool *can) {
    cudaFuncAttributes attributes = {};
    cudaError_t error = cudaFuncGetAttributes(&attributes, mark);
    *can = attributes.ptxVersion >= 90;
    return error;
}

cudaError_t abft_queue_marking(const abft_gpu_checks *checks, abft_launch launch) {
    return queue(mark, blocks_for(checks->result), BLOCK, launch, *checks);
}

cudaError_t abft_queue_lines_and_marking(const abft_line_sweep sweeps[ABFT_SIDES],
                                         const abft_gpu_checks *checks, abft_launch launch) {
    const sweep_pair pair = {{sweeps[0], sweeps[1]}};
    return queue(sweeps->matrix.format == ABFT_BINARY64 ? sum_lines_and_mark<double>
                                                        : sum_lines_and_mark<float>,
                 pair.blocks(), BLOCK, launch, pair, *checks);
}
