#include "sim/scenario/undriven.h"

#include "sim/scenario/recorder.h"
#include "sim/soundness.h"

static bool find_difference(const lf_design *design, lf_recorder *const recorders[2],
                            const lf_waveform *waveform, uint32_t first, uint32_t *cycle,
                            lf_error *err) {
    *cycle = LF_NONE;
    for (uint32_t block = 0; block < waveform->cycles && *cycle == LF_NONE; block += 64) {
        uint32_t count = LF_MIN(waveform->cycles - block, 64);
        for (int side = 0; side < 2; side++) {
            for (uint32_t i = 0; i < count; i++)
                if (!lf_recorder_add(recorders[side], lf_waveform_row(waveform, block + i), err))
                    return false;
            if (!lf_recorder_run(recorders[side], &(lf_surprise){0}, err))
                return false;
        }
        uint64_t wrong = 0;
        for (const lf_observed *each = design->observed;
             each < design->observed + design->observed_count; each++)
            wrong |= (each->when == LF_NET_1 ? UINT64_MAX
                                             : lf_recorder_output(recorders[0], each->when)) &
                     (lf_recorder_output(recorders[0], each->net) ^
                      lf_recorder_output(recorders[1], each->net));
        for (uint32_t i = count; i-- > 0 && block + i >= first;)
            *cycle = wrong >> i & 1 ? block + i : *cycle;
    }
    return true;
}

// With the first `count` undriven nets at 1. `cycle` is LF_NONE if nothing differs.
static bool try_ones(const lf_design *design, const lf_waveform *waveform, uint32_t first,
                     uint32_t count, uint32_t *cycle, lf_error *err) {
    lf_design raised = *design->floating;
    raised.netlist.gates = lf_raise_undriven(&raised.netlist, 0, count, err);
    bool ok = raised.netlist.gates != NULL;
    const lf_design *designs[] = {design->floating, &raised};
    lf_waveform copies[2] = {0};
    lf_recorder *recorders[2] = {0};
    for (int i = 0; ok && i < 2; i++)
        ok = (recorders[i] = lf_recorder_open(designs[i], false, 0, &copies[i], err)) != NULL;
    ok = ok && find_difference(&raised, recorders, waveform, first, cycle, err);
    for (int i = 0; i < 2; i++) {
        lf_recorder_close(recorders[i]);
        lf_waveform_free(&copies[i]);
    }
    free(raised.netlist.gates);
    return ok;
}

bool lf_check_undriven_nets(const lf_design *design, const lf_waveform *waveform, uint32_t first,
                            lf_error *err) {
    if (!design->floating)
        return true;
    const lf_netlist *netlist = &design->floating->netlist;
    uint32_t harmless = 0, harmful = netlist->site_count, found = LF_NONE;
    if (!try_ones(design, waveform, first, harmful, &found, err))
        return false;
    while (found != LF_NONE && harmful - harmless > 1) {
        uint32_t middle = harmless + (harmful - harmless) / 2, cycle = LF_NONE;
        if (!try_ones(design, waveform, first, middle, &cycle, err))
            return false;
        *(cycle == LF_NONE ? &harmless : &harmful) = middle;
        found = cycle == LF_NONE ? found : cycle;
    }
    return found == LF_NONE ||
           LF_FAIL(err,
                   "%s: %s has no driver, and its value changes an observed signal in "
                   "cycle %u",
                   design->name, lf_netlist_text(netlist, netlist->sites[harmful - 1].name), found);
}
