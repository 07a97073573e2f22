// Marked lines are recomputed and repaired on the device; then, if need be, the whole product. What
// still stays marked and may be more than rounding goes to the exact checks on the host.
#include "abft/lib/cuda/device.h"

#include <stdlib.h>
#include <string.h>

// Each line costs a pass over one factor.
enum { MOST_LINES = 32, FEW_CROSSINGS = 256, MOST_PASSES = 4, MOST_RERUNS = 3 };

typedef struct {
    abft_cuda *gpu;
    const abft_plan *plan;
    abft_mark *marks, *earlier;
    size_t marked[ABFT_SIDES], cleared;
    bool changed, same; // ever, and in the last step
    bool stubborn;      // an element is wrong, and so is its recomputation
} inquiry;

static bool fetch_marks(inquiry *self) {
    size_t rows = self->plan->counts[ABFT_ROWS], count = rows + self->plan->counts[ABFT_COLUMNS];
    memcpy(self->earlier, self->marks, count * sizeof(abft_mark));
    if (!abft_cuda_download(self->gpu, self->marks, self->plan->checks.marks,
                            count * sizeof(abft_mark))) {
        return false;
    }
    self->marked[ABFT_ROWS] = self->marked[ABFT_COLUMNS] = 0;
    self->same = true;
    for (size_t i = 0; i < count; i++) {
        const abft_mark *old = &self->earlier[i], *now = &self->marks[i];
        bool equal =
            old->residual == now->residual || (isnan(old->residual) && isnan(now->residual));
        self->marked[i >= rows] += now->state != ABFT_UNMARKED;
        self->cleared += old->state && !now->state;
        self->changed |= old->state && !equal;
        self->same &= equal || !(old->state || now->state);
    }
    return true;
}

static bool recompute(const inquiry *self, size_t row, size_t column, const abft_view *out) {
    const abft_product *product = &self->plan->checks.product;
    abft_call piece = abft_call_piece(&self->plan->call, row, column, out);
    self->gpu->handle->report.recomputed += out->rows * out->columns;
    return (!product->addend_count || abft_cuda_copy(self->gpu, *out,
                                                     abft_block(product->addends[0], row, column,
                                                                out->rows, out->columns))) &&
           abft_cuda_multiply(self->gpu, &piece);
}

static size_t first_mark(const abft_plan *plan, abft_side side) {
    return side == ABFT_ROWS ? 0 : plan->counts[ABFT_ROWS];
}

static bool repair_line(const inquiry *self, abft_side side, size_t index) {
    const abft_plan *plan = self->plan;
    size_t at[ABFT_SIDES];
    abft_product line = abft_cuda_line(plan, side, index, at);
    size_t width = line.c.columns;
    abft_gpu_repair job = {.line = line,
                           .recomputed = abft_dense(plan->line, 1, width, line.c.format),
                           .threshold = self->marks[first_mark(plan, side) + index].threshold,
                           .counts = plan->repairs};
    // An error that is large enough makes the threshold overflow.
    job.threshold = isfinite(job.threshold) ? job.threshold : 0;
    if (self->marked[ABFT_ROWS] * self->marked[ABFT_COLUMNS] <= FEW_CROSSINGS) {
        job.crossings =
            plan->checks.marks + first_mark(plan, !side) +
            at[side] / plan->checks.profile.partition * plan->checks.result[!side].lines +
            at[!side];
    }
    int m = side == ABFT_ROWS ? 1 : (int)width, n = side == ABFT_ROWS ? (int)width : 1,
        layout = plan->call.layout;
    abft_view out =
        abft_matrix(line.c.format, layout, m, n, plan->line, layout == ABFT_ROW_MAJOR ? n : m);
    return recompute(self, at[ABFT_ROWS], at[ABFT_COLUMNS], &out) &&
           ABFT_CUDA(self->gpu, abft_queue_repair, &job, self->gpu->stream);
}

static bool repair_side(inquiry *self, abft_side side, abft_repair_counts *counts) {
    const abft_plan *plan = self->plan;
    if (!self->marked[side] || self->marked[side] > MOST_LINES) {
        return true;
    }
    bool ok =
        ABFT_CUDA(self->gpu, cudaMemsetAsync, plan->repairs, 0, sizeof *counts, self->gpu->stream);
    for (size_t index = 0; ok && index < plan->counts[side]; index++) {
        ok = !self->marks[first_mark(plan, side) + index].state || repair_line(self, side, index);
    }
    ok = ok && abft_cuda_download(self->gpu, counts, plan->repairs, sizeof *counts);
    self->stubborn |= counts->stubborn > 0;
    return ok;
}

static bool repair_locally(inquiry *self) {
    for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
        abft_side fewer = self->marked[ABFT_COLUMNS] < self->marked[ABFT_ROWS];
        abft_repair_counts counts = {0};
        self->stubborn = false;
        if (!repair_side(self, fewer, &counts) ||
            (!counts.replaced && !repair_side(self, !fewer, &counts))) {
            return false;
        }
        if (!counts.replaced) {
            return true;
        }
        self->gpu->handle->report.repaired += counts.replaced;
        self->changed = true;
        if (!abft_cuda_check(self->gpu, self->plan) || !fetch_marks(self)) {
            return false;
        }
    }
    return true;
}

static bool recompute_until_stable(inquiry *self) {
    for (unsigned reruns = 0; reruns < MOST_RERUNS && *self->gpu->signal == ABFT_SOME_MARKED;
         reruns++) {
        if (!repair_locally(self)) {
            return false;
        }
        if (*self->gpu->signal != ABFT_SOME_MARKED) {
            break;
        }
        self->gpu->handle->report.reruns++;
        if (!recompute(self, 0, 0, &self->plan->checks.product.c) ||
            !abft_cuda_check(self->gpu, self->plan) || !fetch_marks(self)) {
            return false;
        }
        if (self->same) {
            return true;
        }
    }
    self->stubborn = false;
    return true;
}

// Gives verdicts on the marks that recomputing has left.
static bool judge(const inquiry *self, abft_findings *findings) {
    const abft_plan *plan = self->plan;
    if (self->stubborn) {
        findings->violated = self->marked[ABFT_ROWS] + self->marked[ABFT_COLUMNS];
        return true;
    }
    abft_suspect loudest = {0};
    bool beyond_bound = false;
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        for (size_t i = 0; i < plan->counts[side]; i++) {
            const abft_mark *mark = &self->marks[first_mark(plan, side) + i];
            beyond_bound |= mark->state == ABFT_MARKED;
            if (mark->state == ABFT_MARKED_WITHIN_BOUND) {
                abft_verdict verdict = {ABFT_SUSPECT, mark->residual, mark->threshold};
                abft_cuda_suspect(&loudest, (abft_suspect){side, i, verdict}, findings);
            }
        }
    }
    if (beyond_bound) {
        findings->suspected = 0; // the host counts them anew
        if (!abft_cuda_judge_on_host(self->gpu, plan, self->marks, &loudest, findings)) {
            return false;
        }
    }
    return findings->violated || !findings->suspected ||
           abft_cuda_audit(self->gpu, plan, &loudest, findings);
}

static bool differ(double one, double other) {
    return one != other && !(isnan(one) && isnan(other));
}

static size_t size_of(const abft_partials *sums) {
    return sums->parts * sums->segments * sums->lines * sizeof *sums->values;
}

static bool fetch_factor_sums(const inquiry *self, char *to) {
    const abft_partials *first = &self->plan->plain[0].out, *second = &self->plan->plain[1].out;
    return !self->plan->has_factors ||
           (abft_cuda_download(self->gpu, to, first->values, size_of(first)) &&
            abft_cuda_download(self->gpu, to + size_of(first), second->values, size_of(second)));
}

// The sums are taken in a fixed order, so unchanged factors give the same ones bit for bit.
static bool find_changed_input(inquiry *self, size_t count, abft_findings *findings) {
    size_t size = size_of(&self->plan->plain[0].out) + size_of(&self->plan->plain[1].out);
    char *sums = malloc(2 * size + 1);
    if (!sums) {
        self->gpu->error = abft_out_of_memory(self->gpu->handle);
        return false;
    }
    bool ok = fetch_factor_sums(self, sums) && abft_cuda_encode_again(self->gpu, self->plan) &&
              abft_cuda_check(self->gpu, self->plan) && fetch_marks(self) &&
              fetch_factor_sums(self, sums + size);
    findings->input_changed = ok && memcmp(sums, sums + size, size) != 0;
    for (size_t i = 0; ok && i < count; i++) {
        findings->input_changed |= differ(self->earlier[i].residual, self->marks[i].residual) ||
                                   differ(self->earlier[i].threshold, self->marks[i].threshold);
    }
    free(sums);
    return ok;
}

bool abft_cuda_settle(abft_cuda *gpu, const abft_plan *plan, abft_findings *findings) {
    size_t count = plan->counts[ABFT_ROWS] + plan->counts[ABFT_COLUMNS];
    abft_mark *marks = calloc(2 * count, sizeof *marks);
    if (!marks) {
        gpu->error = abft_out_of_memory(gpu->handle);
        return false;
    }
    inquiry self = {.gpu = gpu, .plan = plan, .marks = marks, .earlier = marks + count};
    bool ok = fetch_marks(&self) && recompute_until_stable(&self) && judge(&self, findings);
    findings->confirmed = self.cleared ? self.cleared : self.changed;
    ok = ok && find_changed_input(&self, count, findings);
    free(marks);
    return ok;
}
