#include "abft/tune/campaign/tune_campaign.h"

#include "abft/tune/recording/recording.h"
#include "abft/tune/thresholds/tuner.h"

static void set_format(lf_tune_request *request, lf_format format) {
    request->format = format;
    request->format_given = true;
}

static const lf_format *known_format(const lf_tune_request *request) {
    return request->format_given ? &request->format : NULL;
}

// With two formats in the folder, a design or database that the user names may still pick one.
static bool read_recording(lf_tune_request *request, size_t samples[ABFT_FORMATS], lf_error *err) {
    if (!lf_recording_count(request->recording, samples, err))
        return false;
    bool doubles = samples[ABFT_BINARY64] > 0, floats = samples[ABFT_BINARY32] > 0;
    if (!doubles && !floats)
        return LF_FAIL(err, "%s holds no recording; 'lineflip run --record' makes one",
                       request->recording);
    if (!request->format_given && doubles != floats)
        set_format(request, doubles ? LF_BINARY64 : LF_BINARY32);
    return request->format_given || request->design.given || request->errors ||
           LF_FAIL_USAGE(err,
                         "%s holds binary64 and binary32 products; choose with --format, since a "
                         "profile is for one",
                         request->recording);
}

static bool check_for_dot_unit(const lf_tune_request *request, const char *design, lf_error *err) {
    const lf_tune_options *tune = &request->tune;
    const struct {
        bool given;
        const char *option, *reason;
    } unfit[] = {
        {request->recording, "--recording", "give its matrices with --matrix-a and --matrix-b"},
        {tune->fused, "--fma", "the unit adds its products itself"},
        {tune->partition != ABFT_DEFAULT_PARTITION, "--partition",
         "its checksums cover whole rows and columns"},
        {tune->preferred != LF_ADAPTIVE, "--kind",
         "libabft has only an adaptive threshold for it"}};
    for (size_t i = 0; i < LF_COUNT_OF(unfit); i++)
        if (unfit[i].given)
            return LF_FAIL_USAGE(err, "%s does not go with the dot unit %s: %s", unfit[i].option,
                                 design, unfit[i].reason);
    return true;
}

static bool open_design(lf_tune_campaign *self, lf_notify notify, lf_error *err) {
    lf_tune_request *request = &self->request;

    bool loaded = lf_fpu_load(&self->fpu, &self->design, &request->design, known_format(request),
                              notify, err);
    // A recording's format fails the load of a dot unit, but the option is the cause.

    if ((lf_fpu_is_dot(&self->fpu) && !check_for_dot_unit(request, self->design.name, err)) ||
        !loaded)
        return false;
    set_format(request, lf_fpu_input_format(&self->fpu));
    // Bit flips too go into a product that such a unit computes itself.
    return request->origin == LF_FROM_NETLIST || !self->fpu.blocking.own ||
           lf_fpu_require_ieee(&self->fpu, false, err);
}

// A dot unit's product needs the unit's arithmetic, which a database does not hold.
static bool open_stored_unit(lf_tune_campaign *self, lf_notify notify, lf_error *err) {
    static const char *const built_in[] = {"dotbf16", "dotfp16", "dote4m3", "dote5m2"};
    lf_tune_request *request = &self->request;
    for (size_t i = 0; i < LF_COUNT_OF(built_in); i++) {
        if (strcmp(self->stored.design, built_in[i]) == 0) {
            request->design.name = built_in[i];
            request->design.given = true;
            return open_design(self, notify, err);
        }
    }
    return LF_FAIL_USAGE(err,
                         "the errors in %s are those of the dot unit %s; name its file with "
                         "--design, for the fault-free blocks",
                         request->errors, self->stored.design);
}

static bool read_errors(lf_tune_campaign *self, lf_notify notify, lf_error *err) {
    lf_tune_request *request = &self->request;
    const lf_stored_errors *stored = &self->stored;
    bool given = request->design.given, dot = lf_is_blocked(&self->fpu.blocking);
    char hash[LF_HASH_TEXT_SIZE];
    lf_hash_text(self->design.hash, hash);
    const lf_stored_choice choice = {request->study, known_format(request), given ? hash : NULL,
                                     .scalar = !dot, .dot = dot || !given};
    if (!lf_stored_errors_read(request->errors, &choice, notify, &self->stored, err) ||
        (stored->dot && !given && !open_stored_unit(self, notify, err)))
        return false;
    if (stored->dot && stored->result_bits != self->fpu.format.bits)
        return LF_FAIL(
            err, "the errors in %s are in the %u-bit results of %s, but those of %s have %u bits",
            request->errors, stored->result_bits, stored->design, self->design.name,
            self->fpu.format.bits);
    lf_hash_text(self->design.hash, hash);
    if (request->design.given && strcmp(hash, stored->design_hash) != 0)
        lf_notifyf(notify,
                   "%s has no run of %s as it is now; the errors are those of the stored %s",
                   request->errors, self->design.name, stored->design);
    set_format(request, stored->format);
    return true;
}

static bool open_source(lf_tune_campaign *self, lf_notify notify, lf_error *err) {
    lf_tune_request *request = &self->request;
    if (((request->origin == LF_FROM_NETLIST || request->design.given) &&
         !open_design(self, notify, err)) ||
        (request->origin == LF_FROM_DATABASE && !read_errors(self, notify, err)) ||
        !lf_fpu_round_results(&self->fpu, request->result_format, err))
        return false;
    if (request->origin == LF_FROM_NETLIST &&
        ((request->fault_model.kind == LF_PULSE && !lf_design_time(&self->design, notify, err)) ||
         !lf_fpu_require_ieee(&self->fpu, request->tune.fused, err)))
        return false;
    if (!request->format_given)
        set_format(request, LF_BINARY64);
    self->injector = (lf_injector){.origin = request->origin,
                                   .fpu = &self->fpu,
                                   .fault_model = request->fault_model,
                                   .stored = &self->stored};
    request->tune.injector = &self->injector;
    request->tune.threads = request->design.threads;
    const lf_blocking *blocking = &self->fpu.blocking;
    if (request->profile && !(lf_is_blocked(blocking) ? lf_guard_covers(blocking)
                                                      : lf_library_has_format(request->format)))
        return LF_FAIL_USAGE(err, "--profile is for libabft, which needs binary64 or binary32, or "
                                  "a dot unit with `arithmetic: h100`");
    return lf_injector_open(&self->injector, err) &&
           lf_tune_check(&request->tune, request->format, err);
}

// The paper's sizes would be at most two blocks of a dot unit.
static void choose_sizes(lf_tune_request *request, bool dot) {
    static const size_t of_paper[] = {4, 6, 8, 16, 24, 32}, of_dot_unit[] = {128};
    if (request->matrix_a || request->recording || request->size_count)
        return;
    request->size_count = dot ? LF_COUNT_OF(of_dot_unit) : LF_COUNT_OF(of_paper);
    memcpy(request->sizes, dot ? of_dot_unit : of_paper, request->size_count * sizeof(size_t));
}

static bool open_workloads(lf_tune_campaign *self, const size_t samples[ABFT_FORMATS],
                           lf_error *err) {
    const lf_tune_request *request = &self->request;
    size_t count = LF_MAX(request->size_count, 1);
    if (request->recording) {
        char format[LF_FORMAT_NAME_SIZE];
        lf_format_name(request->format, format);
        count = samples[lf_library_format(request->format)];
        if (!count || !lf_library_has_format(request->format))
            return LF_FAIL(err, "%s holds no products in %s", request->recording, format);
    }
    if (!LF_NEW(self->tunings, count, err))
        return false;
    self->count = count;
    for (size_t i = 0; i < count; i++) {
        lf_workload *workload = &self->tunings[i].workload;
        size_t size = request->size_count ? request->sizes[i] : 0;
        self->tunings[i].options = &request->tune;
        *workload = (lf_workload){.shape = {size, size, size},
                                  .format = request->format,
                                  .blocking = self->fpu.blocking,
                                  .seed = request->seed,
                                  .distribution = request->distribution};
        if (request->recording &&
            !lf_recording_read(request->recording, i + 1, false, workload, err))
            return false;
    }
    return !request->matrix_a ||
           lf_workload_read(&self->tunings->workload, request->matrix_a, request->matrix_b, err);
}

bool lf_tune_campaign_open(lf_tune_campaign *campaign, lf_notify notify, lf_error *err) {
    lf_tune_request *request = &campaign->request;
    size_t samples[ABFT_FORMATS] = {0};
    if ((request->recording && !read_recording(request, samples, err)) ||
        !open_source(campaign, notify, err))
        return false;
    choose_sizes(request, lf_is_blocked(&campaign->fpu.blocking));
    return open_workloads(campaign, samples, err) &&
           (!request->profile || lf_output_check(request->profile, err));
}

bool lf_tune_campaign_run(lf_tune_campaign *campaign, const lf_work_options *where,
                          const char *command, lf_error *err) {
    const lf_tune_request *request = &campaign->request;
    lf_identity identity = {.kind = "tune", .revision = LF_TUNE_REVISION, .command = command};
    lf_tune_hash(&request->tune, &identity.hash);
    for (size_t i = 0; i < campaign->count; i++)
        lf_workload_hash(&campaign->tunings[i].workload, &identity.hash);
    lf_work *work = lf_work_open(where, &identity, err);
    bool ok = work != NULL;
    for (size_t i = 0; ok && i < campaign->count; i++)
        ok = lf_tune_workload(&campaign->tunings[i], work, err);
    ok = ok && lf_work_finish(work, err);
    lf_work_close(work);
    return ok;
}

bool lf_tune_campaign_write_profile(lf_tune_campaign *campaign, lf_error *err) {
    const lf_tune_request *request = &campaign->request;
    if (!request->profile)
        return true;
    lf_tried_profile *tried =
        lf_try_profile(campaign->tunings, campaign->count, request->recording, err);
    if (tried && lf_write_profile(request->profile, tried, err))
        campaign->profile = tried;
    else
        free(tried);
    return campaign->profile != NULL;
}

void lf_tune_campaign_free(lf_tune_campaign *campaign) {
    for (size_t i = 0; i < campaign->count; i++)
        lf_tuning_free(&campaign->tunings[i]);
    free(campaign->tunings);
    free(campaign->profile);
    lf_injector_close(&campaign->injector);
    lf_stored_errors_free(&campaign->stored);
    lf_fpu_free(&campaign->fpu);
    lf_design_free(&campaign->design);
}
