// What the kernels of a protected DGEMM or SGEMM share.
#ifndef ABFT_LIB_CUDA_COMMON_CUH
#define ABFT_LIB_CUDA_COMMON_CUH

#include "abft/lib/cuda/kernels.h"

#include <climits>

constexpr unsigned WARP = 32, ALL_LANES = ~0U, BLOCK = ABFT_BLOCK_THREADS;

inline __device__ size_t thread_index() {
    return static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// What the lane has whose number differs in this bit.
inline __device__ abft_moments from_partner(abft_moments sum, unsigned bit) {
    return {__shfl_xor_sync(ALL_LANES, sum.high, bit), __shfl_xor_sync(ALL_LANES, sum.low, bit),
            __shfl_xor_sync(ALL_LANES, sum.squares, bit),
            __shfl_xor_sync(ALL_LANES, sum.terms, bit)};
}

// The total of `width` neighbouring lanes.
inline __device__ abft_moments merge_lanes(abft_moments sum, unsigned width) {
    for (unsigned bit = width / 2; bit; bit /= 2) {
        abft_merge(&sum, from_partner(sum, bit));
    }
    return sum;
}

// Unlike <<< >>>, this returns the launch's own error and leaves the caller's last error alone.
template <typename Kernel, typename... Arguments>
cudaError_t queue(Kernel kernel, size_t blocks, unsigned threads, abft_launch launch,
                  const Arguments &...arguments) {
    if (blocks > INT_MAX) {
        return cudaErrorInvalidConfiguration;
    }
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {dim3(blocks),  dim3(threads), 0,
                                 launch.stream, &early,        launch.early};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

#endif
