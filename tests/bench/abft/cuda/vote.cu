// The voter of the benchmark's TMR: a bitwise majority, left in the first copy.
#include <cstdint>

__global__ static void vote(uint64_t *first, const uint64_t *second, const uint64_t *third,
                            size_t count) {
    size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count && first[i] != second[i]) {
        first[i] = (first[i] & second[i]) | (third[i] & (first[i] | second[i]));
    }
}

extern "C" cudaError_t queue_vote(void *const copies[3], size_t count) {
    vote<<<(count + 255) / 256, 256>>>(static_cast<uint64_t *>(copies[0]),
                                       static_cast<uint64_t *>(copies[1]),
                                       static_cast<uint64_t *>(copies[2]), count);
    return cudaGetLastError();
}
