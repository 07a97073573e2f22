// What one block does in a sweep of lines.
#ifndef ABFT_LIB_CUDA_LINE_BLOCK_CUH
#define ABFT_LIB_CUDA_LINE_BLOCK_CUH

#include "abft/lib/cuda/moments.cuh"

// A team of threads sums LINES lines with PARTS sets of weights. Neighbouring threads read
// neighbouring elements, whether those lie along the lines or across them, and neighbouring blocks
// take the same elements with other weights. A thread asks for its next BATCH elements before it
// adds the last.
template <typename T, unsigned PARTS, unsigned BATCH> struct line_block {
    static constexpr unsigned LINES = PARTS ? ABREAST : 1, SETS = PARTS ? PARTS : 1;
    static constexpr unsigned STEPS = BATCH / LINES;
    static_assert(!PARTS || STEPS * BLOCK / 2 <= CHUNK, "a batch has its weights in one chunk");

    const abft_line_sweep &job;
    unsigned part, segment, top;
    span along;
    unsigned teams, team, own_team, member;
    const T *data[LINES];
    T next[STEPS][LINES];

    // Asks for the first elements.
    __device__ line_block(const abft_line_sweep &sweep, unsigned block) : job(sweep) {
        const bool contiguous = job.matrix.column_step == 1;
        const unsigned tile = PARTS && job.rounds > 1 ? block / job.rounds : block;
        const unsigned across = contiguous ? segments(job.cut) : job.bands;
        const unsigned slow = tile / across, fast = tile - slow * across;
        part = (block - tile * job.rounds) * SETS;
        segment = contiguous ? fast : slow;
        top = (contiguous ? slow : fast) * job.block_lines;
        along = segment_of(job.cut, segment);
        teams = job.block_lines / LINES;
        team = quotient(BLOCK, teams);
        own_team = contiguous ? quotient(threadIdx.x, team) : threadIdx.x & (teams - 1);
        member = contiguous ? threadIdx.x & (team - 1) : quotient(threadIdx.x, teams);
        for (unsigned j = 0; j < LINES; j++) {
            unsigned line =
                min(top + j * teams + own_team, static_cast<unsigned>(job.matrix.rows - 1));
            data[j] = static_cast<const T *>(job.matrix.data) + line * job.matrix.row_step +
                      (along.first + member) * job.matrix.column_step;
        }
        follow_the_kernel_ahead();
        fetch(along.first);
    }

    __device__ void fetch(unsigned from) {
        const size_t stride = team * job.matrix.column_step;
#pragma unroll
        for (unsigned i = 0; i < STEPS; i++) {
            for (unsigned j = 0; j < LINES; j++) {
                next[i][j] = from + member + i * team < along.end ? *data[j] : 0;
                data[j] += stride;
            }
        }
    }

    __device__ void fetch_weights(unsigned from) const {
        __syncthreads();
#pragma unroll
        for (unsigned i = 0; i < SETS * CHUNK; i += BLOCK) {
            const unsigned set = i / CHUNK, at = i % CHUNK + threadIdx.x;
            const abft_moments weight =
                part + set < job.weights.parts && from + at < along.end
                    ? load(job.weights.values + (part + set) * job.weights.lines + from + at)
                    : abft_moments{};
            shared.weights.sums[set][at] = {weight.high, weight.low};
            shared.weights.squares[set][at] = weight.squares;
        }
        __syncthreads();
    }

    // The line whose total this thread helps to add up, if it is one of the block's.
    __device__ unsigned own_line() const {
        return quotient(threadIdx.x, width_for(team));
    }

    // `use` gets the total of the own line, for each set of weights.
    template <bool FINGERPRINTS, typename Use> __device__ void sum(Use use) {
        abft_moments sums[SETS][LINES] = {};
        unsigned terms[LINES] = {};
#pragma unroll 1
        for (unsigned at = along.first; at < along.end; at += STEPS * team) {
            T values[STEPS][LINES];
            memcpy(values, next, sizeof values);
            fetch(at + STEPS * team);
            const unsigned offset = (at - along.first) % CHUNK;
            if (PARTS && !offset) {
                fetch_weights(at);
            }
            __syncwarp(); // or the compiler puts the loads off
#pragma unroll
            for (unsigned i = 0; i < STEPS; i++) {
                for (unsigned j = 0; j < LINES; j++) {
                    if (!PARTS) {
                        add_element<T>(sums[0][j], values[i][j]);
                        if (FINGERPRINTS) {
                            add_bits(terms[j], values[i][j]);
                        }
                        continue;
                    }
                    const unsigned index = offset + i * team + member;
                    terms[j] += is_nonzero(values[i][j]);
                    for (unsigned set = 0; set < SETS; set++) {
                        add_weighted<T>(sums[set][j], values[i][j], shared.weights.sums[set][index],
                                        shared.weights.squares[set][index]);
                    }
                }
            }
        }
#pragma unroll
        for (unsigned set = 0; set < SETS; set++) {
            if (PARTS) {
                __syncthreads();
            }
            for (unsigned j = 0; j < LINES; j++) {
                sums[set][j].terms = terms[j];
                leave_share(j * teams + own_team, member, team, sums[set][j]);
            }
            __syncthreads();
            if (own_line() < job.block_lines) {
                use(set, add_shares(own_line(), team));
            }
        }
    }

    __device__ void sum_and_store() {
        const abft_partials &out = job.out;
        sum<true>([&](unsigned set, abft_moments total) {
            const size_t slot = static_cast<size_t>(part + set) * segments(job.cut) + segment;
            if (leads(width_for(team)) && top + own_line() < out.lines && part + set < out.parts) {
                store(out.values + slot * out.lines + top + own_line(), total);
            }
        });
    }
};

struct sweep_pair {
    abft_line_sweep sides[ABFT_SIDES];

    __host__ __device__ size_t blocks() const {
        return sides[0].blocks + sides[1].blocks;
    }

    __device__ unsigned side_of(unsigned block) const {
        return block >= sides[0].blocks;
    }

    template <typename T, unsigned PARTS, unsigned BATCH = PARTS ? 8 : 16>
    __device__ line_block<T, PARTS, BATCH> open(unsigned block) const {
        return {sides[side_of(block)],
                block - side_of(block) * static_cast<unsigned>(sides[0].blocks)};
    }
};

#endif
