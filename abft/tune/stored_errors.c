#include "abft/tune/stored_errors.h"

#include "base/base.h"
#include "characterize/characterize.h"

#include <inttypes.h>

typedef struct {
    const lf_stored_choice *choice;
    char format[LF_FORMAT_NAME_SIZE]; // that of the choice, if it has one
    lf_notify notify;
    lf_store *store;
    lf_stored_errors *stored;
    int64_t study, any_run;
} reader;

static bool find_study(reader *self, bool dot, const char *design_hash, lf_error *err) {
    const lf_stored_choice *choice = self->choice;
    if (self->study != 0 || !(dot ? choice->dot : choice->scalar))
        return true;
    self->stored->dot = dot;
    lf_result_request request = {
        "choose_study",
        LF_FIELDS({"study", choice->study ? LF_INTEGER(choice->study) : LF_NULL},
                  {"format", LF_TEXT(choice->format ? self->format : NULL)},
                  {"design_hash", LF_TEXT(design_hash)}, {"arithmetic", LF_INTEGER(1)},
                  {"operations",
                   LF_TEXT(dot ? "{\"dot\":1}" : "{\"add\":1,\"sub\":1,\"mul\":1,\"fma\":1}")},
                  {"revision", LF_INTEGER(LF_CHARACTERIZE_REVISION)}),
        "studies", "--study"};
    return lf_choose_result(self->store, &request, self->notify, &self->study, err);
}

static bool choose_study(reader *self, lf_error *err) {
    const lf_stored_choice *choice = self->choice;
    if (choice->format)
        lf_format_name(*choice->format, self->format);
    if ((choice->design_hash && !find_study(self, choice->dot, choice->design_hash, err)) ||
        !find_study(self, false, NULL, err) || !find_study(self, true, NULL, err))
        return false;
    return self->study != 0 ||
           LF_FAIL(err,
                   "%s has no finished run of %s%s%s that rounds to nearest%s; "
                   "make one with lineflip characterize -o",
                   lf_store_path(self->store), choice->scalar ? "add, sub, mul or fma" : "dot",
                   choice->format ? " in " : "", self->format,
                   choice->study ? " in that study" : "");
}

static bool read_sites(reader *self, lf_error *err) {
    lf_stored_errors *stored = self->stored;
    if (!LF_NEW(stored->sites, stored->site_count, err))
        return false;
    lf_query query = lf_store_read(self->store, "site_labels_of_run",
                                   LF_FIELDS({"run", LF_INTEGER(self->any_run)},
                                             {"site_limit", LF_INTEGER(stored->site_count)}),
                                   err);
    bool ok = true;
    while (ok && lf_query_next(&query)) {
        lf_site_label *site = &stored->sites[lf_row_integer(&query, "site_id")];
        *site = (lf_site_label){lf_strdup(lf_row_text(&query, "name"), err),
                                lf_strdup(lf_row_text(&query, "module"), err),
                                lf_strdup(lf_row_text(&query, "cell"), err),
                                lf_row_real(&query, "area")};
        ok = site->name && site->module && site->cell;
    }
    return lf_query_end(&query) && ok;
}

static bool read_sample(reader *self, int64_t id, lf_stored_run *run, lf_error *err) {
    lf_stored_errors *stored = self->stored;
    lf_query query =
        lf_store_read(self->store, "sample_of_run", LF_FIELDS({"run", LF_INTEGER(id)}), err);
    size_t capacity = 0;
    bool ok = true;
    while (ok && lf_query_next(&query)) {
        lf_stored_error row = {strtoull(lf_row_text(&query, "golden"), NULL, 16) ^
                                   strtoull(lf_row_text(&query, "result"), NULL, 16),
                               (uint32_t)lf_row_integer(&query, "site_id")};
        ok = LF_RESERVE(run->sample, capacity, run->sample_size + 1, err);
        if (ok)
            run->sample[run->sample_size++] = row;
        stored->site_count = LF_MAX(stored->site_count, (size_t)row.site + 1);
        lf_hash_bytes(&stored->hash, (uint64_t[]){row.error, row.site}, 2 * sizeof(uint64_t));
    }
    if (!lf_query_end(&query) || !ok)
        return false;
    return run->sample_size > 0 || run->outcomes[LF_VALUE] == 0 ||
           LF_FAIL(err, "%s: run %" PRId64 " kept no sample of its errors; raise --histograms",
                   lf_store_path(self->store), id);
}

static bool adopt_design(reader *self, lf_query *run, lf_error *err) {
    lf_stored_errors *stored = self->stored;
    self->any_run = lf_row_integer(run, "run_id");
    stored->result_bits = (unsigned)lf_row_integer(run, "result_bits");
    stored->design = lf_strdup(lf_row_text(run, "design"), err);
    stored->design_hash = lf_strdup(lf_row_text(run, "design_hash"), err);
    return stored->design && stored->design_hash &&
           lf_format_parse(lf_row_text(run, "format"), &stored->format);
}

// Operations may differ in format; `format`, or else the first operation's, says which are taken.
static bool has_format(const reader *self, lf_query *run, const lf_format *format) {
    lf_format own;
    format = self->any_run ? &self->stored->format : format;
    return lf_format_parse(lf_row_text(run, "format"), &own) && lf_format_is_float(own) &&
           (!format || memcmp(format, &own, sizeof own) == 0);
}

static bool read_run(reader *self, lf_arithmetic kind, const lf_format *format, lf_error *err) {
    lf_stored_run *run = &self->stored->runs[kind];
    const char *name = lf_arithmetic_names[kind];
    lf_query query =
        lf_store_read(self->store, "finished_run_of_study",
                      LF_FIELDS({"study", LF_INTEGER(self->study)}, {"op", LF_TEXT(name)}), err);
    int64_t id = 0;
    bool ok = true;
    if (lf_query_next(&query) && has_format(self, &query, format)) {
        for (int outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++)
            run->outcomes[outcome] = (uint64_t)lf_row_integer(&query, lf_outcome_names[outcome]);
        run->operands = (uint64_t)lf_row_integer(&query, "operands");
        id = lf_row_integer(&query, "run_id");
        self->stored->ieee_wrong += (uint64_t)lf_row_integer(&query, "ieee_wrong");
        self->stored->ieee_checked += (uint64_t)lf_row_integer(&query, "ieee_checked");
        ok = (!lf_row_integer(&query, "miswired") || lf_refuse_miswired(self->store, name, err)) &&
             (self->any_run || adopt_design(self, &query, err));
    }
    lf_hash_bytes(&self->stored->hash, run->outcomes, sizeof run->outcomes);
    lf_hash_number(&self->stored->hash, run->operands);
    return lf_query_end(&query) && ok && (id == 0 || read_sample(self, id, run, err));
}

bool lf_stored_errors_read(const char *path, const lf_stored_choice *choice, lf_notify notify,
                           lf_stored_errors *stored, lf_error *err) {
    *stored = (lf_stored_errors){0};
    reader self = {.choice = choice,
                   .notify = notify,
                   .store = lf_store_open(path, LF_STORE_READ, notify, err),
                   .stored = stored};
    bool ok = self.store && choose_study(&self, err);
    for (lf_arithmetic kind = 0; ok && kind < LF_ARITHMETIC_COUNT; kind++)
        ok = (kind == LF_DOT) != stored->dot || read_run(&self, kind, choice->format, err);
    ok = ok && read_sites(&self, err);
    if (ok)
        lf_hash_string(&stored->hash, stored->design_hash);
    if (ok && stored->ieee_wrong > 0)
        lf_notifyf(notify,
                   "in the runs of %s, %" PRIu64 " of %" PRIu64
                   " fault-free results are not IEEE 754's",
                   path, stored->ieee_wrong, stored->ieee_checked);
    lf_store_close(self.store);
    return ok;
}

void lf_stored_errors_free(lf_stored_errors *stored) {
    for (size_t i = 0; stored->sites && i < stored->site_count; i++) {
        free((char *)stored->sites[i].name);
        free((char *)stored->sites[i].module);
        free((char *)stored->sites[i].cell);
    }
    for (lf_arithmetic kind = 0; kind < LF_ARITHMETIC_COUNT; kind++)
        free(stored->runs[kind].sample);
    free(stored->sites);
    free(stored->design);
    free(stored->design_hash);
    *stored = (lf_stored_errors){0};
}
