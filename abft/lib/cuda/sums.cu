// Kernels that sum the factors, the old C, and a result that is not small.
#include "abft/lib/cuda/line_block.cuh"

#include <cuda/atomic>

namespace {

template <typename T, unsigned PARTS>
__global__ void __launch_bounds__(BLOCK, 2) sum_lines(const __grid_constant__ sweep_pair pair) {
    pair.open<T, PARTS>(blockIdx.x).sum_and_store();
}

// Blocks start in the order of their numbers, so those that wait cannot keep the others out.
// The last to arrive takes the count back to 0.
template <typename T>
__global__ void __launch_bounds__(BLOCK, 2)
    encode(const __grid_constant__ sweep_pair plain, const __grid_constant__ sweep_pair weighted,
           unsigned *arrived) {
    if (blockIdx.x < plain.blocks()) {
        plain.open<T, 0>(blockIdx.x).sum_and_store();
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            atomicInc(arrived, gridDim.x - 1);
        }
        return;
    }
    auto own = weighted.open<T, 1>(blockIdx.x - plain.blocks());
    if (threadIdx.x == 0) {
        cuda::atomic_ref<unsigned, cuda::thread_scope_device> count(*arrived);
        while (count.load(cuda::memory_order_acquire) < plain.blocks()) {
        }
        atomicInc(arrived, gridDim.x - 1);
    }
    own.sum_and_store(); // begins with a barrier
}

// Leaves each of ROWS groups of lanes with the total of one row. A lane hands on half of its rows
// at each step, so this takes far fewer shuffles than one row at a time.
template <unsigned ROWS> __device__ abft_moments merge_rows(abft_moments (&rows)[ROWS]) {
    unsigned bit = WARP / 2;
#pragma unroll
    for (unsigned half = ROWS / 2; half; half /= 2, bit /= 2) {
        const bool upper = threadIdx.x & bit;
        for (unsigned i = 0; i < half; i++) {
            abft_moments given = upper ? rows[i] : rows[i + half];
            rows[i] = upper ? rows[i + half] : rows[i];
            abft_merge(&rows[i], from_partner(given, bit));
            rows[i].terms = 0;
        }
    }
#pragma unroll
    for (; bit; bit /= 2) {
        abft_merge(&rows[0], from_partner(rows[0], bit));
        rows[0].terms = 0;
    }
    return rows[0];
}

// A warp takes a few rows of the tile at a time, and each lane keeps to its own columns.
template <typename T>
__global__ void __launch_bounds__(BLOCK, 2) sum_tiles(const __grid_constant__ abft_tile_sweep job) {
    constexpr unsigned COLUMNS = ABREAST, ROWS = 4, WARPS = BLOCK / WARP;
    static_assert(COLUMNS * WARP == ABFT_TILE_COLUMNS);
    const unsigned warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const unsigned tile = blockIdx.x, across = segments(job.cuts[ABFT_ROWS]);
    const span columns = segment_of(job.cuts[ABFT_ROWS], tile % across);
    const span rows = segment_of(job.cuts[ABFT_COLUMNS], tile / across);
    abft_moments *row_out = job.out[ABFT_ROWS].values + tile % across * job.matrix.rows;
    abft_moments *column_out = job.out[ABFT_COLUMNS].values + tile / across * job.matrix.columns;
    const T *data = static_cast<const T *>(job.matrix.data) + columns.first + lane +
                    (rows.first + warp * ROWS) * job.matrix.row_step;
    T values[ROWS][COLUMNS];
    auto fetch = [&](unsigned top) {
        for (unsigned i = 0; i < ROWS; i++, data += job.matrix.row_step) {
            for (unsigned j = 0; j < COLUMNS; j++) {
                bool inside = top + warp * ROWS + i < rows.end &&
                              columns.first + j * WARP + lane < columns.end;
                values[i][j] = inside ? data[j * WARP] : 0;
            }
        }
        data += (WARPS - 1) * ROWS * job.matrix.row_step;
    };
    abft_moments column_sums[COLUMNS] = {};
    follow_the_kernel_ahead();
    fetch(rows.first);
#pragma unroll 1
    for (unsigned top = rows.first; top < rows.end; top += WARPS * ROWS) {
        abft_moments row_sums[ROWS] = {};
#pragma unroll
        for (unsigned i = 0; i < ROWS; i++) {
            row_sums[i] = {values[i][0], 0, static_cast<double>(values[i][0]) * values[i][0], 0};
            for (unsigned j = 0; j < COLUMNS; j++) {
                if (j) {
                    add_element<T>(row_sums[i], values[i][j]);
                }
                add_element<T>(column_sums[j], values[i][j]);
            }
        }
        // Without the branch, the compiler would put the loads off until after the shuffles.
        if (top + WARPS * ROWS < rows.end) {
            fetch(top + WARPS * ROWS);
        }
        // Two lanes store a total, so that memory gets it in one piece.
        const abft_moments total = merge_rows(row_sums);
        const unsigned row = top + warp * ROWS + lane / (WARP / ROWS), half = lane % (WARP / ROWS);
        if (half < 2 && row < rows.end) {
            reinterpret_cast<double2 *>(row_out + row)[half] =
                half ? double2{total.squares, 0} : double2{total.high, total.low};
        }
    }
    for (unsigned j = 0; j < COLUMNS; j++) {
        leave_share(j * WARP + lane, warp, WARPS, column_sums[j]);
    }
    __syncthreads();
    if (columns.first + threadIdx.x < columns.end) {
        store(column_out + columns.first + threadIdx.x, add_shares(threadIdx.x, WARPS));
    }
}

struct partials_pair {
    abft_partials sides[ABFT_SIDES];
};

__global__ void gather(const __grid_constant__ partials_pair from,
                       const __grid_constant__ partials_pair to) {
    size_t index = thread_index() / TEAM;
    const unsigned side = index >= count_of(to.sides[0]);
    const abft_partials &out = to.sides[side];
    index -= side * count_of(to.sides[0]);
    abft_moments sum = add_segments(from.sides[side], index / out.lines, index % out.lines, TEAM);
    if (threadIdx.x % TEAM == 0 && index < count_of(out)) {
        store(out.values + index, sum);
    }
}

} // namespace

cudaError_t abft_queue_lines(const abft_line_sweep sweeps[ABFT_SIDES], cudaStream_t stream) {
    void (*const kernels[ABFT_FORMATS][3])(sweep_pair) = {
        {sum_lines<double, 0>, sum_lines<double, 1>, sum_lines<double, 2>},
        {sum_lines<float, 0>, sum_lines<float, 1>, sum_lines<float, 2>}};
    const sweep_pair pair = {{sweeps[0], sweeps[1]}};
    return queue(kernels[sweeps->matrix.format][sweeps->thread_parts], pair.blocks(), BLOCK,
                 {stream, false}, pair);
}

cudaError_t abft_queue_encoding(const abft_line_sweep plain[ABFT_SIDES],
                                const abft_line_sweep weighted[ABFT_SIDES],
                                abft_block_counts *blocks, cudaStream_t stream) {
    const sweep_pair first = {{plain[0], plain[1]}}, second = {{weighted[0], weighted[1]}};
    return queue(plain->matrix.format == ABFT_BINARY64 ? encode<double> : encode<float>,
                 first.blocks() + second.blocks(), BLOCK, {stream, false}, first, second,
                 &blocks->encoding);
}

cudaError_t abft_queue_tiles(const abft_tile_sweep *sweep, abft_launch launch) {
    return queue(sweep->matrix.format == ABFT_BINARY64 ? sum_tiles<double> : sum_tiles<float>,
                 size_t{segments(sweep->cuts[0])} * segments(sweep->cuts[1]), BLOCK, launch,
                 *sweep);
}

cudaError_t abft_queue_gather(const abft_partials from[ABFT_SIDES],
                              const abft_partials to[ABFT_SIDES], cudaStream_t stream) {
    return queue(gather, blocks_for(to), BLOCK, {stream, false}, partials_pair{{from[0], from[1]}},
                 partials_pair{{to[0], to[1]}});
}
