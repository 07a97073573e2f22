#include "abft/lib/faults/strike_dots.h"

#include "abft/lib/core/mix.h"
#include "abft/lib/cuda/guard/counts.h"
#include "abft/lib/faults/mailbox.h"
#include "abft/lib/runtime/exceptions.h"

#include <stdio.h>
#include <string.h>

// Reading operands makes the host wait, so only one call in so many adds to the digest.
enum { CALLS_PER_SAMPLE = 32 };

static const char *const routines[ABFT_UNIT_KINDS] = {[ABFT_DOT_BFLOAT16] = "cublas-bf16",
                                                      [ABFT_DOT_BINARY16] = "cublas-fp16",
                                                      [ABFT_DOT_E4M3] = "cublas-e4m3",
                                                      [ABFT_DOT_E5M2] = "cublas-e5m2"};

static bool add_to_digest(abft_fault_plan *plan, const abft_queued_product *queued, uint64_t first,
                          uint64_t count) {
    abft_dot_chain chain;
    bool ok = abft_open_dot_chain(&chain, queued, abft_mix(first + 1) % count);
    if (ok) {
        abft_operation operation = abft_dot_step(&chain);
        uint64_t digest = first;
        for (size_t i = 0; i < ABFT_OPERAND_WORDS; i++) {
            digest = abft_mix(digest + operation.operands[i]);
        }
        plan->digest += digest;
    }
    abft_close_dot_chain(&chain);
    return ok;
}

static bool rehearse(const abft_dot_chain *chain, abft_aim *aim) {
    abft_operation step = abft_dot_step(chain);
    abft_dot_error error;
    if (!aim->operation.wrong ||
        memcmp(step.operands, aim->operation.operands, sizeof step.operands) != 0) {
        aim->operation = step;
        return true;
    }
    bool ok = abft_carry_dot_error(chain, (uint32_t)aim->operation.result, &error);
    aim->rounded_away = ok && error.wrong == error.right;
    return ok;
}

static bool hit(abft_fault_plan *plan, const abft_dot_chain *chain, abft_operation *operation,
                abft_dot_error *error) {
    *operation = abft_dot_step(chain);
    if (!abft_ask(&plan->mailbox, operation, 1)) {
        return false;
    }
    if (operation->hangs) {
        return abft_ask(&plan->mailbox, operation, 0);
    }
    return !operation->wrong || abft_carry_dot_error(chain, (uint32_t)operation->result, error);
}

bool abft_run_with_dot_faults(abft_fault_plan *plan, const abft_queued_product *queued,
                              int (*multiply)(void *context), void *context, int *status) {
    unsigned kind = abft_dot_kind(queued->product);
    uint64_t flops = abft_cuda_flops(queued->product), count = flops / 2;
    bool live = queued->memory->is_live(queued->stream);
    plan->gpu_calls++;
    plan->gpu_graphs |= !live;
    if (kind == ABFT_UNIT_KINDS || !count || plan->mode == ABFT_PERMANENT || !live) {
        *status = multiply(context);
        return true;
    }
    uint64_t first = atomic_fetch_add(&plan->operations[kind], count);
    abft_aim *aims = abft_aim_from(plan, kind, first);
    const abft_aim *end = abft_aim_from(plan, kind, first + count);
    abft_dot_error error = {0}; // a run with a fault has one aim
    abft_exceptions held = abft_hold_exceptions();
    bool sampled = plan->mode == ABFT_SURVEY && (!first || abft_mix(first) % CALLS_PER_SAMPLE == 0);
    bool ok = !sampled || add_to_digest(plan, queued, first, count);
    for (abft_aim *aim = aims; ok && aim < end; aim++) {
        abft_dot_chain chain;
        ok = abft_open_dot_chain(&chain, queued, aim->index - first) &&
             (plan->mode == ABFT_SURVEY ? rehearse(&chain, aim)
                                        : hit(plan, &chain, &aim->operation, &error));
        abft_close_dot_chain(&chain);
    }
    abft_restore_exceptions(held);
    // A call that the library refuses reaches no aim, and its trials are drawn again.
    if ((*status = multiply(context)) != 0) {
        return true;
    }
    plan->flops[kind] += flops;
    for (abft_aim *aim = aims; aim < end; aim++) {
        aim->reached = true;
        snprintf(aim->routine, sizeof aim->routine, "%s", routines[kind]);
    }
    held = abft_hold_exceptions();
    ok = ok && abft_leave_dot_error(queued, &error);
    abft_restore_exceptions(held);
    return ok;
}
