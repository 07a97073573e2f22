#include "abft/lib/cuda/device.h"

enum { ALIGNMENT = 256, TALLEST_TILE = 512 };

// Hands out device memory. Without any, it only measures.
typedef struct {
    char *memory;
    size_t used, partition, wanted_blocks;
} planner;

static void *take(planner *self, size_t count, size_t size) {
    size_t start = self->used;
    self->used += abft_parts(count * size, ALIGNMENT) * ALIGNMENT;
    return self->memory ? self->memory + start : NULL;
}

static abft_partials take_partials(planner *self, size_t parts, size_t segments, size_t lines) {
    return (abft_partials){take(self, parts * segments * lines, sizeof(abft_moments)), parts,
                           segments, lines};
}

// What one direction of a sweep is to give, and where to say that it lies.
typedef struct {
    abft_partials *out;
    const abft_partials *weights;
} request;

static abft_direction plan_direction(planner *self, request wanted, size_t lines, size_t length,
                                     size_t size) {
    size_t partition = wanted.out && !wanted.weights ? abft_min(self->partition, length) : length;
    abft_direction direction = {.cut = {length, partition, size, abft_parts(length, partition),
                                        abft_parts(partition, size)}};
    if (wanted.weights) {
        direction.weights = *wanted.weights;
    }
    if (wanted.out) {
        size_t parts = wanted.weights ? wanted.weights->parts : direction.cut.parts;
        *wanted.out = direction.out = take_partials(self, parts, direction.cut.per_part, lines);
    }
    return direction;
}

static abft_gpu_sweep plan_sweep(planner *self, abft_view matrix, request rows, request columns) {
    bool turned = matrix.column_step != 1;
    abft_gpu_sweep sweep = {.matrix = turned ? abft_transposed(matrix) : matrix};
    size_t m = sweep.matrix.rows, n = sweep.matrix.columns, height = TALLEST_TILE;
    while (height > ABFT_TILE_STEP &&
           abft_parts(m, height) * abft_parts(n, ABFT_TILE_COLUMNS) < self->wanted_blocks) {
        height /= 2;
    }
    sweep.rows = plan_direction(self, turned ? columns : rows, m, n, ABFT_TILE_COLUMNS);
    sweep.columns = plan_direction(self, turned ? rows : columns, n, m, height);
    return sweep;
}

static abft_gpu_sweep plan_sums(planner *self, abft_view matrix, abft_partials sums[ABFT_SIDES]) {
    return plan_sweep(self, matrix, (request){&sums[ABFT_ROWS], NULL},
                      (request){&sums[ABFT_COLUMNS], NULL});
}

// B's row sums; A times those, and its column sums; these times B.
static void plan_encoding(planner *self, abft_plan *plan) {
    const abft_product *product = &plan->checks.product;
    abft_partials *factors = plan->checks.factors, *weights = plan->weights,
                  *partial = plan->partial_weights;
    const request none = {0};
    size_t inner = product->a.columns;
    weights[0] = take_partials(self, abft_parts(product->c.columns, self->partition), 1, inner);
    weights[1] = take_partials(self, abft_parts(product->c.rows, self->partition), 1, inner);
    plan->encoding[0] = plan_sweep(self, product->b, (request){&partial[0], NULL}, none);
    plan->encoding[1] = plan_sweep(self, product->a, (request){&factors[ABFT_ROWS], &weights[0]},
                                   (request){&partial[1], NULL});
    plan->encoding[2] =
        plan_sweep(self, product->b, none, (request){&factors[ABFT_COLUMNS], &weights[1]});
}

static size_t lay_out(const abft_cuda *gpu, const abft_call *call, char *memory, abft_plan *plan) {
    *plan = (abft_plan){.call = *call,
                        .checks = {.product = abft_call_product(call),
                                   .profile = gpu->handle->profiles[call->format],
                                   .signal = gpu->signal}};
    abft_gpu_checks *checks = &plan->checks;
    abft_product *product = &checks->product;
    size_t m = product->c.rows, n = product->c.columns, size = abft_element_size(call->format);
    checks->profile.partition = checks->profile.partition ? checks->profile.partition : SIZE_MAX;
    planner self = {memory, 0, checks->profile.partition, gpu->wanted_blocks};

    plan->has_factors = product->alpha != 0 && product->a.columns;
    if (plan->has_factors) {
        plan_encoding(&self, plan);
    }
    if (product->addend_count) {
        product->addends[0] =
            abft_matrix(call->format, call->layout, call->m, call->n, take(&self, m * n, size),
                        call->layout == ABFT_ROW_MAJOR ? call->n : call->m);
        plan->addend = plan_sums(&self, product->addends[0], checks->addends);
    }
    plan->result = plan_sums(&self, product->c, checks->result);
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
    if (!reserve(gpu, lay_out(gpu, call, NULL, plan))) {
        return false;
    }
    lay_out(gpu, call, gpu->memory.data, plan);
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
