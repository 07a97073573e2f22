#include "reports/text/tune_answer.h"

#include "reports/escape.h"
#include "reports/text/paragraph.h"
#include "reports/text/table.h"
#include "reports/text/tune_tables.h"

#include <inttypes.h>

enum { SIZES_SHOWN = 6, SHAPES_SHOWN = 4, NAME_SHOWN = 40 };

typedef struct {
    FILE *stream;
    const lf_tune_campaign *campaign;
    const lf_tuning *loosest;
    lf_scheme scheme;
    double value; // the profile's, if one was written
    bool all_rows;
} answer;

// The paper's scheme has a threshold for each size; the library is given one for all.
static unsigned grid_index_in(const answer *self, const lf_tuning *tuning) {
    return self->scheme == LF_PAPER ? LF_GRID_UNIT
                                    : lf_grid_index_of(&tuning->grid, self->scheme, self->value);
}

static bool print_threshold(const answer *self, lf_error *err) {
    static const char *const kinds[] = {[LF_CONSTANT] = "the constant threshold",
                                        [LF_RIGOROUS] = "the rigorous threshold times",
                                        [LF_ADAPTIVE] = "the adaptive threshold times"};
    const lf_tuning *tuning = self->loosest;
    char format[LF_FORMATS_TEXT_SIZE], support[LF_SUPPORT_TEXT_SIZE];
    lf_formats_text(&tuning->workload.blocking, tuning->workload.format, format);
    if (self->scheme == LF_PAPER && lf_is_blocked(&tuning->workload.blocking))
        return lf_print_paragraph(
            self->stream, err,
            "The thresholds below are for plain row and column checksums, and %s. At %s, %" PRIu64
            " of %" PRIu64 " clean runs raised an alarm.",
            isnan(tuning->options->threshold) ? "are calibrated on the blocked product, so they "
                                                "allow for any bias of its rounding"
                                              : "come from --threshold",
            tuning->name, lf_tuning_false_alarms(tuning, LF_PAPER), tuning->clean_runs);
    if (self->scheme == LF_PAPER)
        return lf_print_paragraph(
            self->stream, err,
            "libabft has no %s, so the thresholds below are for plain row and "
            "column checksums.",
            format);
    if (!lf_print_paragraph(self->stream, err, "Recommended for libabft in %s: %s %.4g%s.", format,
                            kinds[self->scheme], self->value,
                            self->scheme != LF_ADAPTIVE ? ""
                            : self->value == 1          ? ", its default"
                                                        : " (its default is 1)"))
        return false;
    lf_describe_support(tuning, support);
    double modelled = lf_tuning_value(tuning, self->scheme);
    if (modelled != self->value)
        fprintf(self->stream, "The model gave %.4g, which the trial on %s changed.\n", modelled,
                lf_tried_on(tuning));
    return lf_print_paragraph(self->stream, err, "In the model (%s), %s", tuning->name, support);
}

static bool print_misses(const answer *self, lf_error *err) {
    const lf_tune_campaign *campaign = self->campaign;
    uint64_t errors = 0, missed = 0;
    for (size_t i = 0; i < campaign->count; i++) {
        const lf_tuning *tuning = &campaign->tunings[i];
        errors += tuning->trial_counts.schemes[self->scheme].outcomes[LF_VALUE];
        missed +=
            lf_counts_at(&tuning->trial_counts, self->scheme, grid_index_in(self, tuning)).missed;
    }
    if (!errors)
        return lf_print_paragraph(self->stream, err,
                                  "No trial gave a wrong result, so nothing is known of what it "
                                  "misses.");
    size_t count = 0;
    lf_missed_module *modules =
        lf_missed_modules(campaign->tunings, campaign->count, self->scheme, &count, err);
    bool named = missed && count;
    bool ok =
        modules &&
        lf_print_paragraph(
            self->stream, err,
            "It misses %" PRIu64 " of %" PRIu64
            " wrong results (%.3g %%): %s, and C is off by more than the tolerance.%s%.*s%s",
            missed, errors, 100 * (double)missed / (double)errors,
            self->loosest->schemes == LF_PAPER_AND_GUARD ? "nothing is repaired" : "no check fires",
            named ? " Their main source is " : "", NAME_SHOWN, named ? modules->module : "",
            named ? "." : "");
    free(modules);
    return ok;
}

static void add_size(const answer *self, const lf_tuning *tuning, lf_table *table) {
    const lf_scheme_counts *counts = &tuning->trial_counts.schemes[self->scheme];
    unsigned grid_index = grid_index_in(self, tuning);
    lf_threshold_counts point = lf_counts_at(&tuning->trial_counts, self->scheme, grid_index);
    uint64_t errors = counts->outcomes[LF_VALUE];
    lf_table_cell(table, "%s", tuning->name + strlen("n="));
    lf_add_threshold(table, tuning, self->scheme, grid_index);
    lf_table_cell(table, "%.2e", tuning->tolerance);
    lf_table_count(table, errors);
    lf_table_share(table, point.detected, errors);
    lf_table_share(table, errors - point.detected - point.missed, errors);
    lf_add_missed(table, tuning, &point, errors);
}

static size_t rows_shown(const answer *self, size_t count, size_t most) {
    return self->all_rows ? count : LF_MIN(count, most);
}

static bool print_sizes(const answer *self, lf_error *err) {
    size_t count = self->campaign->count, shown = rows_shown(self, count, SIZES_SHOWN);
    if (shown < count)
        fprintf(self->stream, "The last %zu of %zu sizes; --details has all:", shown, count);
    fputc('\n', self->stream);
    lf_table table = {.alignment = "rrrrrrrrr"};
    lf_table_heading(&table, "n|threshold|tolerance|errors|detected|harmless|missed|95 % interval|"
                             "worst");
    for (size_t i = count - shown; i < count; i++)
        add_size(self, &self->campaign->tunings[i], &table);
    return lf_table_print(&table, self->stream, err);
}

static bool print_profile_trials(const answer *self, lf_error *err) {
    const lf_tried_profile *tried = self->campaign->profile;
    uint64_t products = 0, alarms[LF_PROFILE_SIDES] = {0};
    lf_table table = {.alignment = "llrrrrr"};
    lf_table_heading(&table,
                     "m x k x n|inputs|products|false alarms|(none)|smallest error repaired|"
                     "(none)");
    for (size_t i = 0; i < tried->trial_count; i++) {
        const lf_profile_trial *trial = &tried->trials[i];
        products += trial->products;
        for (lf_profile_side side = 0; side < LF_PROFILE_SIDES; side++)
            alarms[side] += trial->false_alarms[side];
        if (i >= rows_shown(self, tried->trial_count, SHAPES_SHOWN))
            continue;
        lf_table_cell(&table, "%zu x %zu x %zu", trial->shape.rows, trial->shape.inner,
                      trial->shape.columns);
        lf_table_cell(&table, "%s", trial->update ? "C - AB" : trial->inputs);
        lf_table_count(&table, trial->products);
        lf_table_count(&table, trial->false_alarms[LF_WITH_PROFILE]);
        lf_table_count(&table, trial->false_alarms[LF_WITHOUT_PROFILE]);
        lf_table_cell(&table, "%.2e", trial->smallest_error[LF_WITH_PROFILE]);
        lf_table_cell(&table, "%.2e", trial->smallest_error[LF_WITHOUT_PROFILE]);
    }
    fprintf(self->stream,
            "\nOn %s, %" PRIu64 " of %" PRIu64 " clean products raised an alarm with "
            "this profile, and %" PRIu64 " with none:\n",
            lf_tried_on(self->loosest), alarms[LF_WITH_PROFILE], products,
            alarms[LF_WITHOUT_PROFILE]);
    return lf_table_print(&table, self->stream, err);
}

static bool print_matrices(const answer *self, lf_error *err) {
    const lf_tune_request *request = &self->campaign->request;
    const lf_workload *workload = &self->loosest->workload;
    fputc('\n', self->stream);
    if (request->recording)
        return lf_print_paragraph(self->stream, err, "Matrices: the %zu products recorded in %s.",
                                  self->campaign->count, request->recording);
    if (workload->path_a)
        return lf_print_paragraph(self->stream, err,
                                  "Matrices: %s (%zu x %zu) times %s (%zu x %zu).",
                                  workload->path_a, workload->shape.rows, workload->shape.inner,
                                  workload->path_b, workload->shape.inner, workload->shape.columns);
    return lf_print_paragraph(self->stream, err,
                              "Matrices: %s, seed %" PRIu64 "; %" PRIu64 " struck for each size.",
                              lf_workload_inputs(workload), workload->seed, request->tune.products);
}

static bool print_source(const answer *self, lf_error *err) {
    const lf_injector *injector = &self->campaign->injector;
    char hash[LF_HASH_TEXT_SIZE], fault[LF_FAULT_MODEL_TEXT_SIZE];
    const char *design = lf_injector_design(injector, hash);
    if (injector->origin == LF_FROM_BIT_FLIPS)
        return lf_print_paragraph(self->stream, err,
                                  "Errors: one bit of a result inverted; no netlist, so nothing is "
                                  "masked.");
    if (injector->origin == LF_FROM_DATABASE)
        return lf_print_paragraph(
            self->stream, err, "Errors: a stored sample from %s, on other operands (approximate).",
            design);
    lf_fault_model_describe(&injector->fault_model, fault);
    return lf_print_paragraph(self->stream, err, "Errors: %s, on the netlist of %s.", fault,
                              design);
}

static bool print_reach(const answer *self, lf_error *err) {
    const lf_blocking *blocking = &self->loosest->workload.blocking;
    if (!self->campaign->profile || !lf_is_blocked(blocking))
        return true;
    char input[LF_FORMAT_NAME_SIZE], result[LF_FORMAT_NAME_SIZE];
    lf_format_name(blocking->dot.element, input);
    lf_format_name(blocking->result, result);
    return lf_print_paragraph(
        self->stream, err,
        "The profile applies only to a GPU's products with two %s factors%s and a %s result%s.",
        input, blocking->dot.element.bits == 8 ? ", fast sums" : "", result,
        blocking->result.bits == 32 ? ". PyTorch's results mostly have 16 bits: see --result-format"
                                    : "");
}

static void print_next_step(const answer *self) {
    const char *profile = self->campaign->request.profile;
    if (profile && !self->campaign->profile)
        return;
    if (profile) {
        fputs("Next: lineflip run --profile ", self->stream);
        lf_write_shell_word(self->stream, profile);
        fputs(" -- PROGRAM\n", self->stream);
    } else if (self->loosest->schemes == LF_PAPER_AND_GUARD) {
        fputs("Next: --tolerance X counts only errors that matter to you; --profile FILE saves it "
              "for a GPU.\n",
              self->stream);
    } else if (self->scheme != LF_PAPER) {
        fputs("Next: add --profile FILE to try it on the real BLAS at real sizes, and save it for "
              "'lineflip run'.\n",
              self->stream);
    } else {
        fputs("Next: 'lineflip compare' sets these checksums beside duplication and TMR.\n",
              self->stream);
    }
}

bool lf_print_tune_answer(FILE *stream, const lf_tune_campaign *campaign, bool all_rows,
                          lf_error *err) {
    const lf_tuning *loosest = lf_loosest_tuning(campaign->tunings, campaign->count);
    const answer self = {.stream = stream,
                         .campaign = campaign,
                         .loosest = loosest,
                         .scheme = loosest->recommended,
                         .value = campaign->profile
                                      ? lf_tried_value(campaign->profile)
                                      : lf_tuning_value(loosest, loosest->recommended),
                         .all_rows = all_rows};
    bool whole = true;
    for (size_t i = 0; i < campaign->count; i++)
        whole &= campaign->tunings[i].whole;
    if (!whole)
        fputs("UNFINISHED: these are one shard's trials; lineflip merge joins the shards.\n",
              stream);
    if (!print_threshold(&self, err) || !print_misses(&self, err) || !print_sizes(&self, err) ||
        (campaign->profile && !print_profile_trials(&self, err)) || !print_matrices(&self, err) ||
        !lf_print_blocking(stream, &loosest->workload.blocking, err) || !print_source(&self, err) ||
        !print_reach(&self, err))
        return false;
    print_next_step(&self);
    return true;
}
