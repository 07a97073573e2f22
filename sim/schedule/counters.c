#include "sim/schedule/counters.h"

#include "base/base.h"
#include "sim/reference/reference.h"

bool lf_counters_open(lf_counters *totals, const lf_sweep *sweep, uint32_t timeout, bool partial,
                      lf_error *err) {
    *totals = (lf_counters){sweep, .class_count = 1, .cycle_count = (size_t)timeout + 1};
    for (size_t i = 0; sweep->classes && i < sweep->site_count; i++)
        totals->class_count = LF_MAX(totals->class_count, (size_t)sweep->classes[i] + 1);
    return LF_NEW(totals->by_site, sweep->site_count, err) &&
           LF_NEW(totals->by_class, totals->class_count * totals->cycle_count, err) &&
           (partial || LF_NEW(totals->latencies, sweep->operand_count, err));
}

void lf_counters_close(lf_counters *totals) {
    free(totals->by_site);
    free(totals->by_class);
    free(totals->latencies);
    *totals = (lf_counters){0};
}

bool lf_counters_check_latencies(lf_counters *totals, const lf_operation *operation, size_t first,
                                 size_t end, lf_error *err) {
    uint32_t longest = totals->longest;
    for (size_t i = first; i < end; i++) {
        longest = LF_MAX(longest, totals->latencies[i]);
        if (totals->latencies[i] == LF_NONE)
            return lf_fail_never_done(
                operation, totals->sweep->operands + i * lf_operand_set_words(operation), err);
    }
    totals->longest = longest;
    return true;
}

static void add_visible(lf_counts total, const lf_counts part) {
    for (int outcome = LF_STATE; outcome < LF_OUTCOME_COUNT; outcome++)
        total[outcome] += part[outcome];
}

static void add_all(lf_counts total, const lf_counts visible, uint64_t injections) {
    add_visible(total, visible);
    total[LF_MASKED] += injections - visible[LF_STATE] - visible[LF_VALUE] - visible[LF_HANG];
}

void lf_counters_merge(lf_counters *total, const lf_counters *part) {
    for (size_t i = 0; i < total->sweep->site_count; i++)
        add_visible(total->by_site[i], part->by_site[i]);
    uint32_t last = LF_MIN(total->longest, total->sweep->last_cycle);
    for (size_t row = 0; row < total->class_count; row++)
        for (size_t i = row * total->cycle_count; i <= row * total->cycle_count + last; i++)
            add_visible(total->by_class[i], part->by_class[i]);
}

static bool deliver_classes(const lf_counters *totals, lf_error *err) {
    const lf_sweep *sweep = totals->sweep;
    uint64_t *class_sites = NULL, *ending = NULL;
    bool ok =
        LF_NEW(class_sites, totals->class_count, err) && LF_NEW(ending, totals->cycle_count, err);
    for (size_t i = 0; ok && i < sweep->site_count; i++)
        class_sites[sweep->classes ? sweep->classes[i] : 0]++;
    for (size_t first = 0, end = 0; ok && first < sweep->operand_count; first = end) {
        while (end < sweep->operand_count && totals->latencies[end] == totals->latencies[first])
            end++;
        ending[totals->latencies[first]] += end - first;
    }
    uint64_t alive = sweep->operand_count;
    for (size_t cycle = 0; ok && alive > 0 && cycle <= sweep->last_cycle; cycle++) {
        for (size_t row = 0; cycle >= sweep->first_cycle && row < totals->class_count; row++) {
            size_t cell = row * totals->cycle_count + cycle;
            add_all(sweep->by_class[cell], totals->by_class[cell], class_sites[row] * alive);
        }
        alive -= ending[cycle];
    }
    free(class_sites);
    free(ending);
    return ok;
}

bool lf_counters_deliver(const lf_counters *totals, lf_error *err) {
    const lf_sweep *sweep = totals->sweep;
    uint64_t per_site = 0;
    for (size_t i = 0; i < sweep->operand_count; i++) {
        uint32_t last = LF_MIN(totals->latencies[i], sweep->last_cycle);
        uint64_t starts = last >= sweep->first_cycle ? last - sweep->first_cycle + 1 : 0;
        per_site += starts;
        if (sweep->by_operand)
            sweep->by_operand[i][LF_MASKED] += starts * sweep->site_count;
    }
    for (size_t i = 0; sweep->by_site && i < sweep->site_count; i++)
        add_all(sweep->by_site[i], totals->by_site[i], per_site);
    return !sweep->by_class || deliver_classes(totals, err);
}
