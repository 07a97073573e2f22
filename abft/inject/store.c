#include "abft/inject/store.h"

#include <inttypes.h>

void lf_describe_program_fault(const lf_inject_options *options, char text[LF_SUBJECT_TEXT_SIZE]) {
    const char *name = lf_fault_names[options->fault_model.kind];
    if (options->bit_flips)
        snprintf(text, LF_SUBJECT_TEXT_SIZE, "one flipped bit of the result");
    else if (options->units == 1)
        snprintf(text, LF_SUBJECT_TEXT_SIZE, "%s in the only unit", name);
    else if (options->units)
        snprintf(text, LF_SUBJECT_TEXT_SIZE, "%s in one of %" PRIu64 " units", name,
                 options->units);
    else
        lf_fault_model_describe(&options->fault_model, text);
}

void lf_name_designs(const lf_subject *subject, bool hashes, char text[LF_SUBJECT_TEXT_SIZE]) {
    text[0] = '\0';
    for (unsigned kind = 0; kind < ABFT_UNIT_KINDS; kind++) {
        char hash[LF_HASH_TEXT_SIZE];
        size_t used = strlen(text);
        if (!subject->units[kind].operations || (used && subject->options->design.given))
            continue;
        const char *name = lf_injector_design(&subject->units[kind].injector, hash);
        snprintf(text + used, LF_SUBJECT_TEXT_SIZE - used, "%s%s", used ? ", " : "",
                 hashes ? hash : name);
    }
}

bool lf_store_subject(lf_work *work, const lf_subject *subject, lf_error *err) {
    lf_store *store = lf_work_store(work);
    if (!store || lf_work_was_finished(work))
        return true;
    const lf_inject_options *options = subject->options;
    char fault[LF_SUBJECT_TEXT_SIZE], designs[LF_SUBJECT_TEXT_SIZE], hashes[LF_SUBJECT_TEXT_SIZE];
    lf_describe_program_fault(options, fault);
    lf_name_designs(subject, false, designs);
    lf_name_designs(subject, true, hashes);
    lf_field campaign = {"campaign_id", LF_INTEGER(lf_work_campaign(work))};
    bool ok = lf_store_begin(store, err) &&
              lf_store_put(store, "inject_settings", LF_KEEP_OLD_ROW,
                           LF_FIELDS(campaign, {"design", LF_TEXT(designs)},
                                     {"design_hash", LF_TEXT(hashes)}, {"setting", LF_TEXT(fault)},
                                     {"units", LF_INTEGER(options->units)},
                                     {"seed", LF_INTEGER(options->seed)},
                                     {"checked", LF_INTEGER(options->check != NULL)},
                                     {"multiply_adds", LF_INTEGER(subject->operations)},
                                     {"reach", LF_REAL(subject->reach)},
                                     {"repeatable", LF_INTEGER(subject->repeatable)}),
                           err);
    for (lf_shield shield = 0; ok && shield < LF_SHIELD_COUNT; shield++)
        ok = !options->shields[shield] ||
             lf_store_put(store, "inject_counts", LF_KEEP_OLD_ROW,
                          LF_FIELDS(campaign, {"scheme", LF_TEXT(lf_shield_names[shield])}), err);
    return ok;
}

bool lf_store_trial(lf_store *store, int64_t campaign, const lf_subject *subject,
                    const lf_program_trial *trial, lf_error *err) {
    const lf_struck_step *step = &trial->step;
    lf_site_label site = lf_trial_site(subject, trial);
    bool transient = !subject->options->units, ok = true;
    bool timed = transient && !subject->options->bit_flips;
    char bits[LF_STEP_OPERANDS + 1][LF_STEP_TEXT_SIZE];
    lf_value words[LF_STEP_OPERANDS + 1];
    lf_spell_step(&subject->units[trial->kind].fpu, &step->operation, bits);
    for (unsigned i = 0; i <= LF_STEP_OPERANDS; i++) {
        bool is_operand = i < LF_STEP_OPERANDS;
        words[i] = step->operation.wrong || (is_operand && transient) ? LF_TEXT(bits[i]) : LF_NULL;
    }
    for (lf_shield shield = 0; ok && shield < LF_SHIELD_COUNT; shield++)
        ok =
            trial->fates[shield] == LF_FATE_MASKED ||
            lf_store_put(
                store, "inject_trials", LF_REPLACE_OLD_ROW,
                LF_FIELDS(
                    {"campaign_id", LF_INTEGER(campaign)}, {"trial", LF_INTEGER(trial->number)},
                    {"scheme", LF_TEXT(lf_shield_names[shield])},
                    {"outcome", LF_TEXT(lf_fate_names[trial->fates[shield]])},
                    {"site", LF_TEXT(site.name)}, {"module", LF_TEXT(site.module)},
                    {"routine", transient ? LF_TEXT(trial->routine) : LF_NULL},
                    {"op", transient ? LF_TEXT(lf_arithmetic_names[step->struck]) : LF_NULL},
                    {"cycle", timed ? LF_INTEGER(step->fault.cycle) : LF_NULL}, {"a", words[0]},
                    {"b", words[1]}, {"c", words[2]}, {"result", words[3]},
                    {"output", trial->changed[shield] ? LF_TEXT(trial->outputs[shield]) : LF_NULL}),
                err);
    return ok;
}

bool lf_store_fates(lf_store *store, int64_t campaign, uint64_t trials, lf_error *err) {
    bool ok = true;
    for (lf_shield shield = 0; ok && shield < LF_SHIELD_COUNT; shield++) {
        lf_field key[] = {
            {"campaign", LF_INTEGER(campaign)}, {"scheme", LF_TEXT(lf_shield_names[shield])}, {0}};
        int64_t silent = 0;
        ok = lf_store_read_integer(store, "silent_trials", key, &silent, err);
        lf_interval interval = lf_clopper_pearson_interval((uint64_t)silent, trials);
        ok = ok && lf_store_apply(store, "count_fates",
                                  LF_FIELDS(key[0], key[1], {"trials", LF_INTEGER(trials)},
                                            {"low", LF_REAL(interval.low)},
                                            {"high", LF_REAL(interval.high)}),
                                  err);
    }
    return ok;
}

bool lf_inject_merge(const lf_merge_step *step, lf_error *err) {
    int64_t trials = 0;
    return lf_merge_apply(step, "merge_injection", err) &&
           lf_store_read_integer(step->store, "trials_done",
                                 LF_FIELDS({"campaign", LF_INTEGER(step->campaign)}), &trials,
                                 err) &&
           lf_store_fates(step->store, step->campaign, (uint64_t)trials, err);
}
