#include "abft/lib/core/check.h"
#include "abft/lib/cuda/device.h"

static bool download(abft_cuda *gpu, abft_buffer *buffer, abft_view *matrix) {
    abft_view device = *matrix;
    bool column_major = device.column_step != 1 || device.row_step < device.columns;
    if (!abft_reserve_matrix(buffer, device.rows, device.columns, device.format, column_major,
                             matrix)) {
        gpu->error = abft_out_of_memory(gpu->handle);
        return false;
    }
    return abft_cuda_copy(gpu, *matrix, device) &&
           ABFT_CUDA(gpu, cudaStreamSynchronize, gpu->stream);
}

static bool judge(const abft_plan *plan, const abft_product *product, const abft_mark *marks,
                  abft_findings *findings) {
    const abft_profile *profile = &plan->checks.profile;
    abft_checker checker;
    bool ok = abft_checker_open(&checker, product, profile->partition);
    for (abft_side side = 0; ok && side < ABFT_SIDES; marks += plan->counts[side++]) {
        size_t lines = checker.sides[side].c.rows;
        for (size_t i = 0; ok && i < plan->counts[side]; i++) {
            abft_expectation expected;
            if (!marks[i].state ||
                !(ok = abft_expect(&checker, side, i % lines, i / lines, &expected))) {
                continue;
            }
            abft_sum observed = abft_observe(&checker, side, i % lines, i / lines);
            abft_verdict verdict = abft_judge(profile, &expected, &observed);
            findings->suspected += verdict.finding == ABFT_SUSPECT;
            findings->violated += verdict.finding == ABFT_VIOLATED;
            findings->unchecked += verdict.finding == ABFT_UNKNOWN;
            findings->bad_checksums[side] +=
                verdict.finding == ABFT_PASS &&
                abft_screen_erred(&expected, verdict, marks[i].residual);
        }
    }
    abft_checker_close(&checker);
    return ok;
}

bool abft_cuda_judge_on_host(abft_cuda *gpu, const abft_plan *plan, const abft_mark *marks,
                             abft_findings *findings) {
    abft_product product = plan->checks.product;
    abft_view *matrices[] = {&product.a, &product.b, &product.c, &product.addends[0]};
    abft_buffer buffers[4] = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < 3 + (product.addend_count > 0); i++) {
        ok = download(gpu, &buffers[i], matrices[i]);
    }
    if (ok && !judge(plan, &product, marks, findings)) {
        gpu->error = abft_out_of_memory(gpu->handle);
        ok = false;
    }
    for (unsigned i = 0; i < 4; i++) {
        abft_release(&buffers[i]);
    }
    return ok;
}
