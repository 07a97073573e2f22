// The device finds the line's worst element, so only that one's terms go to the host.
#include "abft/lib/core/audit.h"
#include "abft/lib/cuda/device.h"

#include <stdlib.h>

void abft_cuda_suspect(abft_suspect *loudest, abft_suspect suspect, abft_findings *findings) {
    if (!findings->suspected++ || abft_is_louder(suspect.verdict, loudest->verdict)) {
        *loudest = suspect;
    }
}

static bool find_worst(abft_cuda *gpu, const abft_plan *plan, const abft_product *line,
                       abft_worst *worst) {
    size_t count = line->c.columns;
    double *errors = calloc(count, sizeof *errors);
    if (!errors) {
        gpu->error = abft_out_of_memory(gpu->handle);
        return false;
    }
    bool ok = ABFT_CUDA(gpu, abft_queue_estimates, line, plan->line, gpu->stream) &&
              abft_cuda_download(gpu, errors, plan->line, count * sizeof *errors);
    abft_keep_worst(worst, 0, count, errors);
    free(errors);
    return ok;
}

bool abft_cuda_audit(abft_cuda *gpu, const abft_plan *plan, const abft_suspect *loudest,
                     abft_findings *findings) {
    size_t at[ABFT_SIDES];
    abft_product line = abft_cuda_line(plan, loudest->side, loudest->index, at);
    abft_worst worst = {0};
    if (!find_worst(gpu, plan, &line, &worst)) {
        return false;
    }
    at[!loudest->side] += worst.column;
    abft_product element = abft_piece(&plan->checks.product, at[ABFT_ROWS], at[ABFT_COLUMNS], 1, 1);
    bool plausible = true;
    bool ok = abft_cuda_judge_element(gpu, &element, &plausible);
    findings->suspected -= !plausible;
    findings->violated += !plausible;
    return ok;
}
