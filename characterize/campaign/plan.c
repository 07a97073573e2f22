#include "characterize/campaign/plan.h"
#include "base/base.h"
#include "characterize/check/conformity.h"

#include <string.h>

enum { FIRST_MARGIN_CHECK = 256, FEWEST_CYCLE_ITEMS = 16, SITES_PER_ITEM = 512 };

static bool add_operation(lf_campaign *plan, const char *name, lf_error *err) {
    const lf_operation *operation = lf_design_operation(plan->request->design, name, err);
    if (!operation)
        return false;
    for (size_t i = 0; i < plan->run_count; i++)
        if (plan->runs[i].operation == operation)
            return LF_FAIL_USAGE(err, "--op names '%s' twice", name);
    plan->runs[plan->run_count++] =
        (lf_run_plan){.operation = operation, .most_operands = plan->request->operands};
    return true;
}

static bool choose_operations(lf_campaign *plan, lf_error *err) {
    const lf_design *design = plan->request->design;
    if (design->operation_count == 0 && !plan->request->stimulus)
        return LF_FAIL(err, "%s lists no `operations`; without them it serves only --stimulus",
                       design->name);
    bool ok = LF_NEW(plan->runs, design->operation_count + 1, err);
    if (lf_request_has_waveform(plan->request))
        return ok;
    if (!plan->request->operations) {
        for (size_t i = 0; ok && i < design->operation_count; i++)
            ok = add_operation(plan, design->operations[i].name, err);
        return ok;
    }
    char *names = lf_strdup(plan->request->operations, err);
    ok = ok && names;
    for (char *rest = names; ok && rest;)
        ok = add_operation(plan, strsep(&rest, ","), err);
    free(names);
    return ok;
}

// Operations that take the same operands share one reading.
static bool read_operands(lf_campaign *plan, size_t index, lf_error *err) {
    lf_run_plan *run = &plan->runs[index];
    const lf_operation *operation = run->operation;
    for (const lf_run_plan *earlier = plan->runs; earlier < run; earlier++) {
        if (earlier->operation->operand_mask == operation->operand_mask &&
            lf_same_format(earlier->operation->format, operation->format) &&
            !earlier->operation->dot.terms && !operation->dot.terms) {
            *run = (lf_run_plan){operation, earlier->file_operands, true,
                                 .most_operands = earlier->most_operands};
            return true;
        }
    }
    size_t count = 0;
    bool ok =
        lf_operands_read(plan->request->operands_file, operation, &run->file_operands, &count, err);
    run->most_operands = count;
    return ok;
}

// With no --op, a file of pairs is meant for the operations that it can serve.
static bool read_all_operands(lf_campaign *plan, lf_error *err) {
    for (size_t i = 0; i < plan->run_count;) {
        const lf_operation *operation = plan->runs[i].operation;
        if (read_operands(plan, i, err)) {
            i++;
            continue;
        }
        if (plan->request->operations || i == 0 || !strstr(err->message, "no column c"))
            return false;
        lf_notifyf(plan->options->notify, "leaving out %s: %s", operation->name, err->message);
        plan->run_count--;
        memmove(&plan->runs[i], &plan->runs[i + 1], (plan->run_count - i) * sizeof *plan->runs);
    }
    return lf_hash_file(plan->request->operands_file, plan->operands_hash, err);
}

// Studies tell these operands apart by the content of both files.
static bool read_matrices(lf_campaign *plan, lf_error *err) {
    const lf_request *request = plan->request;
    char hashes[2][LF_HASH_TEXT_SIZE] = {"", ""};
    bool ok = true;
    for (lf_run_plan *run = plan->runs; ok && run < plan->runs + plan->run_count; run++)
        ok = lf_operands_of_product(request->matrix_a, request->matrix_b, run->operation,
                                    request->common.seed, run->most_operands, &run->file_operands,
                                    err);
    ok = ok && lf_hash_file(request->matrix_a, hashes[0], err) &&
         lf_hash_file(request->matrix_b, hashes[1], err);
    lf_hash both = {0};
    lf_hash_bytes(&both, hashes, sizeof hashes);
    if (*hashes[0] && *hashes[1])
        lf_hash_text(both, plan->operands_hash);
    return ok;
}

// Only the first run's unit is kept, since those of a large design take much memory.
static bool require_ieee(lf_campaign *plan, lf_error *err) {
    for (size_t i = 0; i < plan->run_count; i++)
        if (!lf_require_ieee(plan->request->design, plan->runs[i].operation,
                             plan->request->fault.rounding, i == 0 ? &plan->runs->checked : NULL,
                             err))
            return false;
    return true;
}

static bool choose_targets(lf_campaign *plan, lf_error *err) {
    const lf_request *request = plan->request;
    const lf_netlist *netlist = &request->design->netlist;
    plan->labels = request->fault_list ? &plan->list.entries : netlist;
    return (!request->fault_list || lf_fault_list_read(request->fault_list, netlist,
                                                       request->fault.kind, &plan->list, err)) &&
           lf_select_sites(plan->labels, &request->filter,
                           request->fault.kind == LF_SEU && !request->fault_list, &plan->sites,
                           err) &&
           (!request->adjacent ||
            lf_fault_list_adjacent(netlist, request->adjacent, request->fault.duration,
                                   &plan->sites, &plan->list, err)) &&
           lf_group_sites(plan->labels, &plan->sites, LF_BY_MODULE, &plan->modules, err) &&
           (request->rank_by == LF_BY_MODULE ||
            lf_group_sites(plan->labels, &plan->sites, request->rank_by, &plan->ranked, err));
}

static uint32_t first_start(const lf_campaign *plan) {
    uint32_t first = plan->list.sets.starts ? LF_NONE : plan->request->fault.first_cycle;
    for (size_t i = 0; plan->list.sets.starts && i < plan->sites.count; i++)
        first = LF_MIN(first, plan->list.sets.starts[i]);
    return first;
}

static bool issue_operations(lf_campaign *plan, lf_error *err) {
    const lf_request *request = plan->request;
    const lf_design *design = request->design;
    lf_issue_plan issues = {request->back_to_back, .inputs = request->inputs,
                            request->fault.rounding, request->common.seed};
    bool ok = !request->mix || lf_mix_parse(request->mix, &issues.mix, err);
    for (size_t i = 0; ok && i < (request->mix ? issues.mix.count : design->operation_count); i++) {
        const lf_operation *operation =
            request->mix ? lf_design_operation(design, issues.mix.entries[i].name, err)
                         : &design->operations[i];
        ok = operation && lf_require_ieee(design, operation, request->fault.rounding, NULL, err);
    }
    ok = ok && lf_stimulus_issue(design, &issues, &plan->stimulus, err);
    lf_mix_free(&issues.mix);
    return ok;
}

static void hash_waveform(lf_hash *hash, const lf_waveform *waveform) {
    lf_hash_bytes(hash, waveform->rows,
                  waveform->cycles * waveform->row_words * sizeof *waveform->rows);
}

static bool make_waveform(lf_campaign *plan, lf_error *err) {
    const lf_request *request = plan->request;
    if (request->stimulus ? !lf_stimulus_read(request->stimulus, request->scope, request->design,
                                              first_start(plan), &plan->stimulus, err) ||
                                !lf_hash_file(request->stimulus, plan->operands_hash, err)
                          : !issue_operations(plan, err))
        return false;
    plan->waveform = &plan->stimulus.waveform;
    lf_hash cycles = {0};
    hash_waveform(&cycles, plan->waveform);
    lf_hash_text(cycles, plan->waveform_hash);
    plan->runs[plan->run_count++] =
        (lf_run_plan){.operation = &plan->waveform->operation, .most_operands = 1};
    return first_start(plan) < plan->waveform->cycles ||
           LF_FAIL(err, "the waveform has %u cycles, so no fault starts in cycle %u",
                   plan->waveform->cycles, first_start(plan));
}

bool lf_campaign_resolve(lf_campaign *plan, lf_error *err) {
    const lf_request *request = plan->request;
    if (!request->stimulus && !request->design->has_rounding[request->fault.rounding])
        return LF_FAIL_USAGE(err, "%s has no rounding mode %s", request->design->name,
                             lf_rounding_names[request->fault.rounding]);
    if (request->margin > 0 && plan->options->shard.count > 1)
        return LF_FAIL_USAGE(err, "--margin needs the totals of all the work, so it cannot go with "
                                  "--shard; give --operands, or use MPI");
    return lf_require_one_width(&request->fault, err) && choose_operations(plan, err) &&
           lf_engine_check(request->common.engine, err) &&
           (!request->operands_file || read_all_operands(plan, err)) &&
           (!request->matrix_a || read_matrices(plan, err)) && choose_targets(plan, err) &&
           (!lf_request_has_waveform(request) || make_waveform(plan, err));
}

bool lf_campaign_make(lf_campaign *plan, lf_error *err) {
    return lf_campaign_resolve(plan, err) && require_ieee(plan, err);
}

void lf_campaign_free(lf_campaign *plan) {
    for (size_t i = 0; i < plan->run_count; i++) {
        lf_unit_close(plan->runs[i].checked);
        if (!plan->runs[i].shares_file_operands)
            free(plan->runs[i].file_operands);
    }
    free(plan->runs);
    lf_stimulus_free(&plan->stimulus);
    lf_fault_list_free(&plan->list);
    free(plan->sites.items);
    lf_site_groups_free(&plan->modules);
    lf_site_groups_free(&plan->ranked);
}

bool lf_campaign_hash(const lf_campaign *plan, lf_hash *hash, lf_error *err) {
    const lf_waveform *waveform = plan->waveform;
    *hash = plan->request->design->hash;
    if (!lf_request_hash(plan->request, hash, err))
        return false;
    if (plan->request->fault_list)
        lf_hash_bytes(hash, &plan->list.hash, sizeof plan->list.hash);
    if (plan->request->fault.kind == LF_PULSE)
        lf_hash_bytes(hash, &plan->request->design->timing->hash, sizeof(lf_hash));
    if (waveform)
        hash_waveform(hash, waveform);
    lf_hash_bytes(hash, plan->sites.items, plan->sites.count * sizeof *plan->sites.items);
    for (size_t i = 0; i < plan->run_count; i++) {
        const lf_run_plan *run = &plan->runs[i];
        lf_hash_string(hash, run->operation->name);
        lf_hash_number(hash, run->most_operands);
        if (run->file_operands)
            lf_hash_bytes(hash, run->file_operands,
                          run->most_operands * lf_operand_set_words(run->operation) *
                              sizeof(uint64_t));
    }
    return true;
}

lf_tally_shape lf_campaign_shape(const lf_campaign *plan, const lf_run_plan *run) {
    return (lf_tally_shape){.sites = plan->sites.count,
                            .last_cycle = plan->waveform ? plan->waveform->cycles - 1
                                                         : run->operation->timeout,
                            .result_bits = run->operation->result_bits,
                            .of_waveform = plan->waveform != NULL,
                            .has_alarms = plan->request->design->alarm_count > 0,
                            .has_pulses = plan->request->fault.kind == LF_PULSE};
}

static uint64_t cycle_items(const lf_campaign *plan) {
    const lf_fault_options *fault = &plan->request->fault;
    return LF_MIN(fault->last_cycle, plan->waveform->cycles - 1) / 64 - fault->first_cycle / 64 + 1;
}

size_t lf_campaign_sites_per_item(const lf_campaign *plan) {
    return plan->request->fault_list || cycle_items(plan) < FEWEST_CYCLE_ITEMS ? SITES_PER_ITEM : 0;
}

lf_job lf_campaign_job(const lf_campaign *plan, const lf_run_plan *run) {
    if (plan->waveform)
        return (lf_job){.name = run->operation->name,
                        .items = lf_campaign_sites_per_item(plan)
                                     ? (plan->sites.count - 1) / SITES_PER_ITEM + 1
                                     : cycle_items(plan)};
    return (lf_job){.name = run->operation->name,
                    .items = plan->request->margin > 0
                                 ? LF_MIN(run->most_operands, FIRST_MARGIN_CHECK)
                                 : run->most_operands};
}

void lf_campaign_operands(const lf_campaign *plan, const lf_run_plan *run, uint64_t first,
                          size_t count, uint64_t *operands) {
    size_t words = lf_operand_set_words(run->operation);
    if (run->file_operands)
        memcpy(operands, run->file_operands + first * words, count * words * sizeof *operands);
    else
        lf_operands_draw(run->operation, plan->request->inputs, plan->request->common.seed, first,
                         count, operands);
}

lf_unit *lf_campaign_unit(const lf_campaign *plan, const lf_run_plan *run, uint64_t operand_sets,
                          lf_error *err) {
    const lf_request *request = plan->request;
    lf_run_plan *own = &plan->runs[run - plan->runs];
    lf_unit *checked = own->checked;
    own->checked = NULL;
    return lf_unit_reopen(
        checked,
        &(lf_unit_options){.design = request->design,
                           .operation = run->operation,
                           .waveform = plan->waveform,
                           .rounding = request->fault.rounding,
                           .engine = request->common.engine,
                           .threads = request->common.threads,
                           .planned_operands =
                               plan->list.sets.faults || request->fault.width ? 0 : operand_sets},
        err);
}

lf_sweep lf_campaign_sweep(const lf_campaign *plan, lf_scenario *scenario) {
    *scenario =
        (lf_scenario){.sets = plan->list.sets.faults ? &plan->list.sets : NULL,
                      .width = plan->request->fault.width,
                      .horizon = plan->request->horizon ? plan->request->horizon : LF_FOREVER};
    return (lf_sweep){.scenario =
                          scenario->sets || plan->waveform || scenario->width ? scenario : NULL,
                      .sites = plan->sites.items,
                      .site_count = plan->sites.count,
                      .kind = plan->request->fault.kind,
                      .first_cycle = plan->request->fault.first_cycle,
                      .last_cycle = plan->request->fault.last_cycle,
                      .duration = plan->request->fault.duration};
}

double lf_campaign_most_injections(const lf_campaign *plan, const lf_run_plan *run) {
    uint32_t first = plan->request->fault.first_cycle;
    uint32_t last =
        LF_MIN(plan->request->fault.last_cycle, lf_campaign_shape(plan, run).last_cycle);
    return (double)plan->sites.count *
           (last > first && !plan->request->fault_list ? last - first + 1 : 1);
}
