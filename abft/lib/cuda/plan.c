#include "abft/lib/cuda/device.h"

enum { ALIGNMENT = 256, LONGEST_WHOLE_LINE = 4096 };
enum { FEWEST_BLOCK_ELEMENTS = 4096, MOST_BLOCK_ELEMENTS = 65536, FEWEST_BLOCK_LINES = 8 };

// Hands out device memory for as long as it lasts, and measures how much is wanted.
typedef struct {
    abft_buffer memory;
    size_t used, partition, wanted_blocks;
    bool small;
    unsigned thread_parts;
} planner;

static void *take(planner *self, size_t count, size_t size) {
    size_t start = self->used;
    self->used += abft_parts(count * size, ALIGNMENT) * ALIGNMENT;
    return self->used <= self->memory.size ? (char *)self->memory.data + start : NULL;
}

static abft_partials take_partials(planner *self, size_t parts, size_t segments, size_t lines) {
    return (abft_partials){take(self, parts * segments * lines, sizeof(abft_moments)), parts,
                           segments, lines};
}

static abft_cut cut_line(size_t length, size_t partition, size_t size) {
    partition = abft_min(partition, length);
    return (abft_cut){(unsigned)length, (unsigned)partition, (unsigned)size,
                      (unsigned)abft_parts(length, partition),
                      (unsigned)abft_parts(partition, size)};
}

// A power of 2.
static size_t block_elements(const planner *self, abft_view matrix) {
    size_t elements = FEWEST_BLOCK_ELEMENTS;
    while (elements < MOST_BLOCK_ELEMENTS &&
           elements * self->wanted_blocks < matrix.rows * matrix.columns) {
        elements *= 2;
    }
    return elements;
}

// More lines share each weight, and memory is read best in long runs; fewer need fewer segments.
static size_t block_lines(const planner *self, abft_view matrix, bool weighted, size_t length) {
    size_t lines = weighted ? (self->small ? 64 : 32) : FEWEST_BLOCK_LINES;
    if (!self->small && matrix.column_step != 1) {
        lines = 128;
    }
    while (lines > FEWEST_BLOCK_LINES && lines / 2 >= matrix.rows) {
        lines /= 2;
    }
    while (lines < abft_min(ABFT_BLOCK_THREADS, matrix.rows) &&
           2 * lines * length <= block_elements(self, matrix)) {
        lines *= 2;
    }
    return lines;
}

// Of the matrix's rows. `weights` may be NULL.
static abft_line_sweep plan_lines(planner *self, abft_view matrix, const abft_partials *weights) {
    size_t length = weights ? matrix.columns : abft_min(self->partition, matrix.columns);
    size_t lines = block_lines(self, matrix, weights, length);
    size_t size = self->small && !weights ? length : block_elements(self, matrix) / lines;
    abft_line_sweep sweep = {matrix, cut_line(matrix.columns, length, size),
                             .block_lines = (unsigned)lines,
                             .bands = (unsigned)abft_parts(matrix.rows, lines), .rounds = 1};
    if (weights) {
        sweep.weights = *weights;
        sweep.thread_parts = self->thread_parts;
        sweep.rounds = (unsigned)abft_parts(weights->parts, sweep.thread_parts);
    }
    sweep.out = take_partials(self, weights ? weights->parts : sweep.cut.parts, sweep.cut.per_part,
                              matrix.rows);
    sweep.blocks = (size_t)sweep.rounds * sweep.bands * sweep.cut.parts * sweep.cut.per_part;
    return sweep;
}

static void plan_sums(planner *self, abft_view matrix, abft_line_sweep lines[ABFT_SIDES],
                      abft_tile_sweep *tiles, abft_partials sums[ABFT_SIDES]) {
    if (self->small) {
        for (abft_side side = 0; side < ABFT_SIDES; side++) {
            lines[side] =
                plan_lines(self, side == ABFT_ROWS ? matrix : abft_transposed(matrix), NULL);
            sums[side] = lines[side].out;
        }
        return;
    }
    bool turned = matrix.column_step != 1;
    matrix = turned ? abft_transposed(matrix) : matrix;
    size_t height = block_elements(self, matrix) / ABFT_TILE_COLUMNS;
    *tiles = (abft_tile_sweep){
        matrix, .cuts = {cut_line(matrix.columns, self->partition, ABFT_TILE_COLUMNS),
                         cut_line(matrix.rows, self->partition, height)}};
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        sums[side ^ turned] = tiles->out[side] = take_partials(
            self, tiles->cuts[side].parts, tiles->cuts[side].per_part, tiles->cuts[!side].length);
    }
}

static void plan_encoding(planner *self, abft_plan *plan) {
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        abft_product facing = abft_facing(&plan->checks.product, side);
        plan->plain[side] = plan_lines(self, facing.b, NULL);
        abft_partials weights = plan->plain[side].out;
        if (!self->small) {
            weights = take_partials(self, weights.parts, 1, weights.lines);
        }
        plan->weighted[side] = plan_lines(self, facing.a, &weights);
        plan->checks.factors[side] = plan->weighted[side].out;
    }
}

static bool is_small(const abft_cuda *gpu, const abft_call *call, size_t partition) {
    double m = call->m, n = call->n, k = call->k;
    return (m * k + k * n + m * n) * (double)abft_element_size(call->format) <=
               (double)gpu->cache_size &&
           (partition <= LONGEST_WHOLE_LINE ||
            (m <= LONGEST_WHOLE_LINE && n <= LONGEST_WHOLE_LINE));
}

static size_t lay_out(const abft_cuda *gpu, const abft_call *call, abft_plan *plan) {
    *plan = (abft_plan){.call = *call,
                        .checks = {.product = abft_call_product(call),
                                   .profile = gpu->handle->profiles[call->format],
                                   .signal = gpu->signal,
                                   .blocks = gpu->blocks}};
    abft_gpu_checks *checks = &plan->checks;
    abft_product *product = &checks->product;
    size_t m = product->c.rows, n = product->c.columns, size = abft_element_size(call->format);
    checks->profile.partition = checks->profile.partition ? checks->profile.partition : SIZE_MAX;
    plan->small = is_small(gpu, call, checks->profile.partition);
    planner self = {gpu->memory,
                    0,
                    checks->profile.partition,
                    gpu->wanted_blocks,
                    plan->small,
                    !plan->small && abft_min(m, n) > checks->profile.partition ? 2 : 1};

    plan->has_factors = product->alpha != 0 && product->a.columns;
    if (plan->has_factors) {
        plan_encoding(&self, plan);
    }
    if (product->addend_count) {
        product->addends[0] =
            abft_matrix(call->format, call->layout, call->m, call->n, take(&self, m * n, size),
                        call->layout == ABFT_ROW_MAJOR ? call->n : call->m);
        plan_sums(&self, product->addends[0], plan->addend_lines, &plan->addend_tiles,
                  checks->addends);
    }
    plan_sums(&self, product->c, plan->result_lines, &plan->result_tiles, checks->result);
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        plan->counts[side] = checks->result[side].parts * checks->result[side].lines;
    }
    checks->marks =
        take(&self, plan->counts[ABFT_ROWS] + plan->counts[ABFT_COLUMNS], sizeof(abft_mark));
    plan->line = take(&self, m > n ? m : n, sizeof(double));
    plan->repairs = take(&self, 1, sizeof *plan->repairs);
    return self.used;
}

static bool reserve(abft_cuda *gpu, size_t size) {
    if (size > gpu->memory_limit) {
        return abft_cuda_ok(gpu, cudaErrorMemoryAllocation, "the memory limit");
    }
    if (size <= gpu->memory.size) {
        return true;
    }
    void *old = gpu->memory.data, *fresh = NULL;
    gpu->memory = (abft_buffer){0};
    if (!ABFT_CUDA(gpu, cudaFree, old) || !ABFT_CUDA(gpu, cudaMalloc, &fresh, size)) {
        cudaGetLastError(); // a smaller piece may still fit
        return false;
    }
    gpu->memory = (abft_buffer){fresh, size};
    return true;
}

bool abft_cuda_plan(abft_cuda *gpu, const abft_call *call, abft_plan *plan) {
    size_t had = gpu->memory.size, size = lay_out(gpu, call, plan);
    if (!reserve(gpu, size)) {
        return false;
    }
    if (size > had) {
        lay_out(gpu, call, plan);
    }
    return true;
}

abft_product abft_cuda_line(const abft_plan *plan, abft_side side, size_t index,
                            size_t at[ABFT_SIDES]) {
    abft_product facing = abft_facing(&plan->checks.product, side);
    size_t partition = plan->checks.profile.partition;
    at[side] = index % facing.c.rows;
    at[!side] = index / facing.c.rows * partition;
    return abft_piece(&facing, at[side], at[!side], 1,
                      abft_min(partition, facing.c.columns - at[!side]));
}
