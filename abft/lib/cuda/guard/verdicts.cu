// The first and the last kernels of a guarded product: preparing, comparing, repairing, counting.
#include "abft/lib/cuda/guard/elements.cuh"

#include <cuda_bf16.h>

namespace {

enum : unsigned { CORRECTED = 1, FAILED = 2, UNCHECKED = 4 };
constexpr int64_t MOST_BLOCKS = 1024, REPAIR_BLOCKS = 256;

__device__ uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__device__ int64_t index_of(const abft_cuda_matrix &matrix, int64_t member, int64_t row,
                            int64_t column) {
    return member * matrix.stride + column * matrix.ld + row;
}

__device__ float value_at(const abft_cuda_matrix &matrix, int64_t index) {
    return value_of(matrix.format,
                    bits_at(matrix.data, abft_cuda_format_size(matrix.format), index));
}

__device__ void put_bits(const abft_cuda_matrix &matrix, int64_t index, uint32_t bits) {
    void *data = const_cast<void *>(matrix.data);
    if (abft_cuda_format_size(matrix.format) == 2) {
        static_cast<uint16_t *>(data)[index] = (uint16_t)bits;
    } else {
        static_cast<uint32_t *>(data)[index] = bits;
    }
}

__device__ uint32_t nearest_bits(abft_cuda_format format, double value) {
    return format == ABFT_CUDA_BFLOAT16   ? __bfloat16_as_ushort(__double2bfloat16(value))
           : format == ABFT_CUDA_BINARY16 ? __half_as_ushort(__double2half(value))
                                          : __float_as_uint((float)value);
}

__device__ double scalar_value(const abft_cuda_scalar &scalar) {
    double value = scalar.value;
    for (const float *factor : scalar.factors) {
        value *= factor ? *factor : 1;
    }
    return value;
}

__global__ void begin(const __grid_constant__ abft_guard_plan plan) {
    const size_t thread = (size_t)blockIdx.x * BLOCK + threadIdx.x;
    if (thread == 0) {
        *plan.state = {nanoseconds(), 0, 0, 0, 0};
    }
    for (size_t i = thread; i < plan.sum_count; i += (size_t)gridDim.x * BLOCK) {
        plan.of_a[i] = {0, 0};
    }
    const abft_cuda_product &product = plan.product;
    const abft_cuda_matrix &from = plan.overwritten;
    const int size = abft_cuda_format_size(from.format);
    for (int64_t line = blockIdx.x; from.data && line < product.batch * product.n;
         line += gridDim.x) {
        const int64_t source = index_of(from, line / product.n, 0, line % product.n);
#pragma unroll 4
        for (int64_t row = threadIdx.x; row < product.m; row += BLOCK) {
            put_bits(product.c, line * product.c.ld + row, bits_at(from.data, size, source + row));
        }
    }
}

// False for a column that cannot be checked.
__device__ bool read_column(const abft_guard_plan &plan, unsigned line, abft_column &column) {
    const abft_cuda_product &product = plan.product;
    const int64_t member = line / product.n,
                  at = member * abft_padded(product.n) + line % product.n;
    const double alpha = scalar_value(product.alpha);
    const double beta = product.c.data ? scalar_value(product.beta) : 0;
    const float2 none = {0, 0}, ab = plan.expected[at], d = plan.of_d[at];
    const float2 c = beta != 0 ? plan.of_c[at] : none, bias = plan.of_bias[member * ABFT_SUM_GROUP];
    // Atomic additions flush subnormals, so small squares may be missing.
    const double lost = (plan.model.m + plan.model.k) * FLT_MIN;
    const double expected = alpha * ab.x + beta * c.x + bias.x;
    const double terms = alpha * alpha * (ab.y + lost),
                 addends = beta * beta * (c.y + lost) + bias.y;
    if (!isfinite(expected + terms + addends)) {
        atomicOr(&plan.state->findings, UNCHECKED);
        return false;
    }
    column =
        abft_column_of(&plan.model, {d.x - expected, alpha * ab.x, d.y + lost, terms, addends});
    return true;
}

// A block takes a group of columns.
__global__ void compare(const __grid_constant__ abft_guard_plan plan) {
    static_assert(BLOCK == ABFT_COLUMN_GROUP);
    const unsigned line = blockIdx.x * BLOCK + threadIdx.x;
    abft_column column = {};
    const bool checked =
        line < plan.product.batch * plan.product.n && read_column(plan, line, column);
    abft_column_group group;
    group.witnesses = __syncthreads_count(column.residual > 0);
#pragma unroll
    for (int i = 0; i < ABFT_DOUBLINGS; i++) {
        group.beyond[i] = __syncthreads_count(column.doublings > i);
    }
    const double share = checked ? abft_column_share(&plan.model, column, &group) : 0;
    if (share > 1) {
        plan.alarms[atomicAdd(&plan.state->alarms, 1)] = line;
    }
    unsigned closest = (unsigned)fmin(share * 1e6, 4e9);
    for (int distance = WARP / 2; distance; distance /= 2) {
        closest = max(closest, __shfl_xor_sync(~0u, closest, distance));
    }
    if (threadIdx.x % WARP == 0) {
        atomicMax(&plan.state->closest, closest);
    }
}

// In binary64, and so on other units than those that made the error.
__device__ __noinline__ abft_element recompute(const abft_guard_plan &plan, int64_t member,
                                               int64_t row, int64_t column) {
    const abft_cuda_product &product = plan.product;
    const abft_cuda_matrix a = product.a, b = product.b, &c = product.c, &bias = product.bias;
    const int64_t in_a =
        product.trans_a ? index_of(a, member, 0, row) : index_of(a, member, row, 0);
    const int64_t in_b =
        product.trans_b ? index_of(b, member, column, 0) : index_of(b, member, 0, column);
    const int64_t step_a = product.trans_a ? 1 : a.ld, step_b = product.trans_b ? b.ld : 1;
    // Keeps the compiler from taking a second call for the first.
    asm volatile("" ::: "memory");
    abft_element_sums sums = {};
    for (int64_t i = 0; i < product.k; i++) {
        abft_add_term(&plan.model, &sums, value_at(a, in_a + i * step_a),
                      value_at(b, in_b + i * step_b));
    }
    const double beta = c.data ? scalar_value(product.beta) : 0;
    return abft_element_of(&plan.model, &sums, scalar_value(product.alpha),
                           beta != 0 ? beta * value_at(c, index_of(c, member, row, column)) : 0,
                           bias.data ? value_at(bias, index_of(bias, member, row, 0)) : 0);
}

// An element is replaced only by a value that two recomputations gave.
__device__ unsigned repair_element(const abft_guard_plan &plan, int64_t member, int64_t row,
                                   int64_t column) {
    const abft_cuda_matrix &d = plan.product.d;
    const int64_t index = index_of(d, member, row, column);
    const float found = value_at(d, index);
    double earlier[2] = {NAN, NAN};
#pragma unroll 1
    for (int attempt = 0; attempt < 3; attempt++) {
        const abft_element element = recompute(plan, member, row, column);
        const abft_element_verdict verdict = abft_judge_element(element, found);
        if (verdict != ABFT_ELEMENT_WRONG) {
            return verdict == ABFT_ELEMENT_UNKNOWN ? UNCHECKED : 0u;
        }
        if (element.value == earlier[0] || element.value == earlier[1]) {
            put_bits(d, index, nearest_bits(d.format, element.value));
            return CORRECTED;
        }
        earlier[1] = earlier[0];
        earlier[0] = element.value;
    }
    return FAILED;
}

__device__ void count(uint64_t *counter, uint64_t amount) {
    if (amount) {
        atomicAdd(reinterpret_cast<unsigned long long *>(counter), amount);
    }
}

__device__ void count_product(const abft_guard_plan &plan, unsigned findings) {
    abft_cuda_counts *counts = plan.counts;
    const abft_guard_state state = *plan.state;
    const bool unchecked = findings & UNCHECKED;
    count(&counts->nanoseconds, unchecked ? 0 : nanoseconds() - state.start);
    count(&counts->calls, 1);
    count(&counts->flops, plan.flops);
    count(&counts->failed, (findings & FAILED) != 0);
    count(&counts->corrected, (findings & (FAILED | CORRECTED)) == CORRECTED);
    count(&counts->suspected, state.alarms && !(findings & (FAILED | CORRECTED)));
    count(&counts->unchecked, unchecked);
    count(&counts->unchecked_flops, unchecked ? plan.flops : 0);
    atomicMax(reinterpret_cast<unsigned long long *>(&counts->closest), state.closest);
}

// Always queued, since the host does not wait to learn whether a check fired.
__global__ void repair(const __grid_constant__ abft_guard_plan plan) {
    const int64_t m = plan.product.m, n = plan.product.n, elements = plan.state->alarms * m;
    const int64_t thread = (int64_t)blockIdx.x * BLOCK + threadIdx.x;
    if (!elements) {
        if (thread == 0) {
            count_product(plan, plan.state->findings);
        }
        return;
    }
    unsigned findings = 0;
    for (int64_t i = thread; i < elements; i += (int64_t)gridDim.x * BLOCK) {
        const unsigned line = plan.alarms[i / m];
        findings |= repair_element(plan, line / n, i % m, line % n);
    }
    if (findings) {
        atomicOr(&plan.state->findings, findings);
    }
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0 && atomicAdd(&plan.state->finished_blocks, 1) == gridDim.x - 1) {
        count_product(plan, atomicOr(&plan.state->findings, 0));
    }
}

__global__ void count_passed(abft_cuda_counts *counts, uint64_t flops) {
    if (threadIdx.x == 0) {
        count(&counts->calls, 1);
        count(&counts->unchecked, 1);
        count(&counts->passed_on, 1);
        count(&counts->flops, flops);
        count(&counts->unchecked_flops, flops);
    }
}

} // namespace

bool abft_guard_is_supported(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, repair) == cudaSuccess;
}

cudaError_t abft_guard_begin(const abft_guard_plan *plan, cudaStream_t stream) {
    const int64_t blocks =
        plan->overwritten.data ? MOST_BLOCKS : parts((int64_t)plan->sum_count, BLOCK);
    return launch(begin, min(blocks, MOST_BLOCKS), stream, *plan);
}

cudaError_t abft_guard_settle(const abft_guard_plan *plan, cudaStream_t stream) {
    const int64_t columns = plan->product.batch * plan->product.n;
    const cudaError_t error = launch(compare, parts(columns, BLOCK), stream, *plan);
    return error ? error : launch(repair, REPAIR_BLOCKS, stream, *plan);
}

cudaError_t abft_guard_count_passed(abft_cuda_counts *counts, uint64_t flops, cudaStream_t stream) {
    return launch(count_passed, 1, stream, counts, flops);
}
