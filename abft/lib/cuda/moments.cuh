// Sums in pairs of doubles, and how the threads of a block bring theirs together.
#ifndef ABFT_LIB_CUDA_MOMENTS_CUH
#define ABFT_LIB_CUDA_MOMENTS_CUH

#include "abft/lib/cuda/common.cuh"

constexpr unsigned ABREAST = 4; // the most lines of which one thread has a share
constexpr unsigned TEAM = 8;    // threads that add up the segments of one sum
constexpr unsigned CHUNK = 512; // weights of one part that a block holds at a time

// As in checksums/kernels.c: TwoSum keeps what each addition loses, which floats can do without.
template <typename T> __device__ void add_element(abft_moments &sum, double x) {
    if (sizeof(T) == sizeof(double)) {
        double total = sum.high + x, taken = total - sum.high;
        sum.low += (sum.high - (total - taken)) + (x - taken);
        sum.high = total;
    } else {
        sum.high += x;
    }
    sum.squares = fma(x, x, sum.squares);
}

template <typename T>
__device__ void add_weighted(abft_moments &sum, double x, double2 weight, double square) {
    double total = fma(x, weight.x, sum.high);
    if (sizeof(T) == sizeof(double)) {
        total = sum.high + x * weight.x;
        double taken = total - sum.high, lost = sum.high - (total - taken);
        sum.low += fma(x, weight.y, lost + fma(x, weight.x, -taken));
    }
    sum.high = total;
    sum.squares = fma(x * x, square, sum.squares);
}

// Leaves the floating-point units alone.
inline __device__ bool is_nonzero(double x) {
    return __double2hiint(x) & INT_MAX | __double2loint(x);
}

// Sums lose a change in an element that is small beside the others; this does not.
template <typename T> __device__ void add_bits(unsigned &fingerprint, T x) {
    unsigned words[sizeof x / sizeof(unsigned)];
    memcpy(words, &x, sizeof x);
    for (unsigned word : words) {
        fingerprint = fingerprint * 0x9e3779b1U + word;
    }
}

// Widths and teams are powers of 2, and a division would take as long as a load.
inline __device__ unsigned quotient(unsigned count, unsigned width) {
    return count >> (__ffs(width) - 1);
}

inline __device__ bool leads(unsigned width) {
    return !(threadIdx.x & (width - 1));
}

// Two 16-byte accesses; the arrays are aligned for them.
inline __device__ abft_moments load(const abft_moments *from) {
    const double2 *halves = reinterpret_cast<const double2 *>(from);
    double2 first = halves[0], second = halves[1];
    return {first.x, first.y, second.x, second.y};
}

inline __device__ void store(abft_moments *to, abft_moments sum) {
    double2 *halves = reinterpret_cast<double2 *>(to);
    halves[0] = {sum.high, sum.low};
    halves[1] = {sum.squares, sum.terms};
}

// A kernel that may be launched early does this before it reads anything.
inline __device__ void follow_the_kernel_ahead() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

struct span {
    unsigned first, end;
};

inline __device__ span segment_of(const abft_cut &cut, unsigned segment) {
    const unsigned part = cut.parts > 1 ? segment / cut.per_part : 0, start = part * cut.partition;
    const unsigned end = min(start + cut.partition, cut.length);
    const unsigned first = min(start + (segment - part * cut.per_part) * cut.size, end);
    return {first, min(first + cut.size, end)};
}

inline __host__ __device__ unsigned segments(const abft_cut &cut) {
    return cut.parts * cut.per_part;
}

static __shared__ union {
    struct {
        double2 sums[2][CHUNK];
        double squares[2][CHUNK];
    } weights;
    // Each thread's share of each line; a line's are followed by a gap against bank conflicts.
    abft_moments shares[(ABREAST + 1) * BLOCK];
} shared;

inline __device__ void leave_share(unsigned line, unsigned member, unsigned team,
                                   abft_moments sum) {
    store(&shared.shares[line * (team + 1) + member], sum);
}

// Only the first warps add up the shares, `width` threads for each line: a few long sums take less
// of the multiprocessor than many short ones.
constexpr unsigned SHARES = 8;

inline __device__ unsigned width_for(unsigned team) {
    return max(team / SHARES, 1U);
}

inline __device__ abft_moments add_shares(unsigned line, unsigned team) {
    const unsigned width = width_for(team);
    const abft_moments *own = &shared.shares[line * (team + 1) + (threadIdx.x & (width - 1))];
    abft_moments sum = load(own);
#pragma unroll
    for (unsigned i = 1; i < SHARES; i++) {
        abft_merge(&sum, i < team ? load(own + i * width) : abft_moments{});
    }
    return merge_lanes(sum, width);
}

// `width` neighbouring threads add up the segments of one line of one part, if there is such a
// line.
inline __device__ abft_moments add_segments(const abft_partials &partials, size_t part, size_t line,
                                            unsigned width) {
    constexpr unsigned BATCH = 4;
    const unsigned count = part < partials.parts && line < partials.lines ? partials.segments : 0;
    const abft_moments *first = partials.values + part * partials.segments * partials.lines + line;
    abft_moments sum = {};
#pragma unroll 1
    for (unsigned at = threadIdx.x & (width - 1); at < count; at += BATCH * width) {
        abft_moments values[BATCH] = {};
        for (unsigned i = 0; i < BATCH; i++) {
            if (at + i * width < count) {
                values[i] = load(first + (at + i * width) * partials.lines);
            }
        }
        for (const abft_moments &value : values) {
            abft_merge(&sum, value);
        }
    }
    return merge_lanes(sum, width);
}

inline __host__ __device__ size_t count_of(const abft_partials &sums) {
    return sums.parts * sums.lines;
}

// A team for each sum of both sides.
inline size_t blocks_for(const abft_partials sums[ABFT_SIDES]) {
    return abft_parts((count_of(sums[0]) + count_of(sums[1])) * TEAM, BLOCK);
}

#endif
