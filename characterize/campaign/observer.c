#include "characterize/campaign/observer.h"

#include "base/base.h"
#include "characterize/campaign/histogram.h"
#include "characterize/campaign/pulses.h"
#include "characterize/campaign/sampler.h"

#include <string.h>

typedef struct {
    _Alignas(64) lf_histogram *histogram;
    lf_records candidates, rows;
} thread_state;

struct lf_observer {
    const lf_request *request;
    const lf_operation *operation;
    lf_tally *tally;
    lf_work *work;
    size_t result_words;
    uint64_t seed_key;
    lf_sampler sampler;
    bool holds_sample; // of a finished batch
    thread_state *threads;
    unsigned thread_count;

    const lf_sweep *sweep;
    uint64_t first;
    uint64_t *examples; // of the sweep's sites
    bool in_histograms;
};

lf_observer *lf_observer_open(const lf_request *request, const lf_operation *operation,
                              unsigned threads, lf_tally *tally, lf_work *work, lf_error *err) {
    lf_observer *observer = NULL;
    if (!LF_NEW(observer, 1, err))
        return NULL;
    *observer = (lf_observer){.request = request,
                              .operation = operation,
                              .tally = tally,
                              .work = work,
                              .result_words = lf_words(operation->result_bits),
                              .seed_key = lf_hash_word(request->common.seed, 0),
                              .threads = lf_calloc_aligned(threads, sizeof(thread_state), err)};
    bool ok = observer->threads && lf_sampler_create(&observer->sampler, operation, err);
    while (ok && observer->thread_count < threads) {
        thread_state *thread = &observer->threads[observer->thread_count++];
        thread->histogram =
            lf_histogram_new(lf_result_format(operation), operation->result_bits, err);
        ok = thread->histogram &&
             lf_records_create(&thread->candidates, LF_RECORD_SAMPLE, operation, 0, err) &&
             lf_records_create(&thread->rows,
                               request->fault.kind == LF_PULSE ? LF_RECORD_SPAN : LF_RECORD_BLOCK,
                               operation, 0, err);
    }
    if (ok)
        return observer;
    lf_observer_close(observer);
    return NULL;
}

void lf_observer_close(lf_observer *observer) {
    if (!observer)
        return;
    for (unsigned i = 0; i < observer->thread_count; i++) {
        free(observer->threads[i].histogram);
        free(observer->threads[i].candidates.words);
        free(observer->threads[i].rows.words);
    }
    free(observer->threads);
    lf_sampler_free(&observer->sampler);
    free(observer);
}

void lf_observer_limit_sample(lf_observer *observer, uint64_t priority) {
    if (priority < observer->sampler.limit)
        observer->sampler.limit = priority;
}

static unsigned lowest_lane(uint64_t lanes) {
    return (unsigned)__builtin_ctzll(lanes);
}

// `lanes` are operand sets 64 * block and up.
static void offer_to_sample(lf_observer *observer, const lf_group *group, uint64_t strike,
                            uint64_t strike_key, uint64_t block, uint64_t lanes) {
    lf_records *candidates = &observer->threads[group->thread].candidates;
    uint64_t limit = atomic_load_explicit(&observer->sampler.limit, memory_order_relaxed);
    uint64_t key = lf_hash_word(strike_key, block), shared[LF_SHARED_PRIORITY_BITS];
    for (lanes = lf_priority_candidates(key, lanes, limit, shared); lanes; lanes &= lanes - 1) {
        uint64_t *record = lf_record(candidates, candidates->count);
        record[0] = lf_priority(key, shared, lowest_lane(lanes));
        record[1] = 64 * block + lowest_lane(lanes);
        record[2] = strike;
        lf_group_result(group, record[1] - observer->first - group->first_operand,
                        observer->result_words, record + LF_SAMPLE_NUMBERS);
        if (++candidates->count == candidates->capacity)
            lf_sampler_take(&observer->sampler, candidates);
    }
}

static void offer_example(uint64_t *best, uint64_t operand, uint32_t cycle) {
    uint64_t example = ~(operand << LF_CYCLE_BITS | cycle);
    uint64_t seen = __atomic_load_n(best, __ATOMIC_RELAXED);
    while (example > seen && !__atomic_compare_exchange_n(best, &seen, example, true,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static void sample_site(lf_observer *observer, const lf_group *group, size_t index) {
    const uint64_t *value = group->value + index * group->mask_stride;
    uint32_t position = group->sites[index];
    uint64_t strike = lf_block_key(observer->sweep->sites[position], group->cycle, LF_VALUE);
    uint64_t strike_key = lf_hash_word(observer->seed_key, strike);
    uint64_t first = observer->first + group->first_operand;
    unsigned offset = first % 64;
    bool has_example = false;
    for (size_t word = 0; word < lf_words(group->lanes); word++, first += 64) {
        if (group->hang[index * group->mask_stride + word])
            offer_example(&observer->examples[position], LF_EXAMPLE_OF_HANG, group->cycle);
        uint64_t lanes = value[word];
        if (!lanes)
            continue;
        if (!has_example)
            offer_example(&observer->examples[position], first + lowest_lane(lanes), group->cycle);
        has_example = true;
        offer_to_sample(observer, group, strike, strike_key, first / 64, lanes << offset);
        if (offset != 0)
            offer_to_sample(observer, group, strike, strike_key, first / 64 + 1,
                            lanes >> (64 - offset));
    }
}

static bool keep_block(lf_observer *observer, const lf_group *group, size_t word, uint64_t strike,
                       uint64_t lanes, lf_error *err) {
    lf_records *rows = &observer->threads[group->thread].rows;
    size_t length = lf_block_words(strike, lanes, observer->result_words);
    if (rows->count + length > rows->capacity && !lf_records_emit(rows, observer->work, err))
        return false;
    uint64_t *block = lf_record(rows, rows->count);
    rows->count += length;
    block[0] = strike;
    block[1] = observer->first + group->first_operand + 64 * word;
    block[2] = lanes;
    for (size_t at = 3; at < length; at += observer->result_words, lanes &= lanes - 1)
        lf_group_result(group, 64 * word + lowest_lane(lanes), observer->result_words, block + at);
    return true;
}

static bool keep_rows(lf_observer *observer, const lf_group *group, size_t word, lf_error *err) {
    for (size_t i = 0; i < group->site_count; i++) {
        size_t at = i * group->mask_stride + word;
        uint64_t lanes[LF_OUTCOME_COUNT] = {
            [LF_VALUE] = group->value[at], [LF_HANG] = group->hang[at]};
        if (observer->request->keep == LF_KEEP_ALL) {
            lanes[LF_STATE] = group->state[at];
            lanes[LF_MASKED] =
                group->injected[word] & ~(lanes[LF_STATE] | lanes[LF_VALUE] | lanes[LF_HANG]);
        }
        uint32_t site = observer->sweep->sites[group->sites[i]];
        for (lf_outcome outcome = LF_MASKED; outcome < LF_OUTCOME_COUNT; outcome++)
            if (lanes[outcome] &&
                !keep_block(observer, group, word, lf_block_key(site, group->cycle, outcome),
                            lanes[outcome], err))
                return false;
    }
    return true;
}

// Strike times take the place of lanes, and each is the low bits of its priority.
static void offer_span(lf_observer *observer, const lf_group *group, uint64_t strike,
                       uint64_t operand) {
    lf_records *candidates = &observer->threads[group->thread].candidates;
    uint64_t limit = atomic_load_explicit(&observer->sampler.limit, memory_order_relaxed),
             first = group->span.first_time, last = first + group->span.times - 1;
    uint64_t strike_key = lf_hash_word(lf_hash_word(observer->seed_key, strike), operand);
    for (uint64_t start = first - first % 64; start <= last; start += 64) {
        uint64_t key = lf_hash_word(strike_key, start), shared[LF_SHARED_PRIORITY_BITS],
                 times = UINT64_MAX << (LF_MAX(first, start) - start) &
                         UINT64_MAX >> (63 - LF_MIN(last - start, 63));
        for (times = lf_priority_candidates(key, times, limit, shared); times; times &= times - 1) {
            uint64_t *record = lf_record(candidates, candidates->count);
            record[0] = lf_priority(key, shared, lowest_lane(times)) >> LF_TIME_BITS
                                                                            << LF_TIME_BITS |
                        (start + lowest_lane(times));
            record[1] = operand;
            record[2] = strike;
            lf_group_result(group, 0, observer->result_words, record + LF_SAMPLE_NUMBERS);
            if (++candidates->count == candidates->capacity)
                lf_sampler_take(&observer->sampler, candidates);
        }
    }
}

static bool take_span(void *context, const lf_group *group, lf_error *err) {
    lf_observer *observer = context;
    thread_state *thread = &observer->threads[group->thread];
    uint32_t site = observer->sweep->sites[*group->sites];
    uint64_t operand = observer->first + group->first_operand;
    if (observer->in_histograms && *group->value) {
        offer_example(&observer->examples[*group->sites], operand, group->cycle);
        offer_span(observer, group, lf_block_key(site, group->cycle, LF_VALUE), operand);
        lf_histogram_add(thread->histogram, group, 0);
    }
    return observer->request->keep == LF_KEEP_SUMMARY ||
           lf_keep_span(&thread->rows, observer->work, group, site, operand, err);
}

static bool take_group(void *context, const lf_group *group, lf_error *err) {
    lf_observer *observer = context;
    for (size_t i = 0; observer->in_histograms && i < group->site_count; i++)
        sample_site(observer, group, i);
    for (size_t word = 0; word < lf_words(group->lanes); word++) {
        if (observer->in_histograms)
            lf_histogram_add(observer->threads[group->thread].histogram, group, word);
        if (observer->request->keep != LF_KEEP_SUMMARY && !keep_rows(observer, group, word, err))
            return false;
    }
    return true;
}

static bool pass_progress(void *context, double done) {
    const lf_sweep *sweep = ((const lf_observer *)context)->sweep;
    return !sweep->progress || sweep->progress(sweep->context, done);
}

static bool pass_side_job(void *context, lf_error *err) {
    const lf_sweep *sweep = ((const lf_observer *)context)->sweep;
    return !sweep->side_job || sweep->side_job(sweep->context, err);
}

static bool gather_threads(lf_observer *observer, lf_error *err) {
    for (unsigned i = 0; i < observer->thread_count; i++) {
        thread_state *thread = &observer->threads[i];
        lf_histogram_drain(thread->histogram, observer->tally->histograms);
        lf_sampler_take(&observer->sampler, &thread->candidates);
        if (!lf_records_emit(&thread->rows, observer->work, err))
            return false;
    }
    return true;
}

// The sweep's operand sets that the sample or an example refers to.
static void mark_wanted(const lf_observer *observer, bool *wanted) {
    const lf_records *pool = &observer->sampler.pool;
    for (size_t i = 0; i < pool->count; i++)
        wanted[lf_record(pool, i)[1] - observer->first] = true;
    for (size_t site = 0; site < observer->tally->sites; site++) {
        uint64_t set = (~observer->tally->examples[site] >> LF_CYCLE_BITS) - observer->first;
        if (set < observer->sweep->operand_count)
            wanted[set] = true;
    }
}

static bool emit_operand_sets(lf_observer *observer, const uint64_t *golden, lf_error *err) {
    const lf_sweep *sweep = observer->sweep;
    size_t set_words = lf_operand_set_words(observer->operation), words = observer->result_words;
    lf_records sets = {0};
    bool *wanted = NULL;
    bool ok = LF_NEW(wanted, sweep->operand_count, err) &&
              lf_records_create(&sets, LF_RECORD_OPERANDS, observer->operation, 0, err);
    if (ok)
        mark_wanted(observer, wanted);
    for (size_t i = 0; ok && i < sweep->operand_count; i++) {
        if (!wanted[i] && observer->request->keep == LF_KEEP_SUMMARY)
            continue;
        uint64_t *record = lf_record(&sets, sets.count++);
        record[0] = observer->first + i;
        memcpy(record + 1, sweep->operands + i * set_words, set_words * sizeof *record);
        memcpy(record + 1 + set_words, golden + i * words, words * sizeof *record);
        ok = sets.count < sets.capacity || lf_records_emit(&sets, observer->work, err);
    }
    ok = ok && lf_records_emit(&sets, observer->work, err);
    free(sets.words);
    free(wanted);
    return ok;
}

bool lf_observer_sweep(lf_observer *observer, lf_unit *unit, const lf_sweep *sweep, uint64_t first,
                       size_t first_site, lf_error *err) {
    observer->sweep = sweep;
    observer->examples = observer->tally->examples + first_site;
    observer->first = first;
    observer->in_histograms = first < observer->request->histogram_operands;
    lf_sweep observed = *sweep;
    observed.sink = sweep->kind == LF_PULSE ? take_span : take_group;
    observed.sink_all = observer->request->keep == LF_KEEP_ALL;
    observed.progress = pass_progress;
    observed.side_job = pass_side_job;
    observed.context = observer;
    return lf_unit_sweep(unit, &observed, err) && gather_threads(observer, err);
}

lf_records *lf_observer_candidates(lf_observer *observer) {
    lf_sampler_trim(&observer->sampler);
    return &observer->sampler.pool;
}

bool lf_observer_finish(lf_observer *observer, const lf_sweep *whole, const uint64_t *golden,
                        lf_error *err) {
    observer->sweep = whole;
    if (observer->in_histograms)
        observer->tally->sums->histogram_operands += whole->operand_count;
    lf_sampler_trim(&observer->sampler);
    observer->holds_sample = true;
    return emit_operand_sets(observer, golden, err);
}

bool lf_observer_emit_sample(lf_observer *observer, lf_error *err) {
    if (!observer->holds_sample)
        return true;
    observer->holds_sample = false;

    return lf_records_emit(&observer->sampler.pool, observer->work, err);
}
