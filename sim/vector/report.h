// Counts outcomes, and hands them and their errors to the sweep's sink.
#ifndef SIM_VECTOR_REPORT_H
#define SIM_VECTOR_REPORT_H

#include "sim/vector/settle.h"

// Adds 2^level to the count of each of the lanes.
static void count_at_level(lane_counter *counter, const vec *lanes, unsigned level, size_t n) {
    vec carry[MAX_LINES * LINE_VECTORS];
    for (; counter->has_waiting >> level & 1; level++) {
        vec *sum = of_mask(&counter->levels[level].sum);
        const vec *waiting = of_mask(&counter->levels[level].waiting);
        vec keep = spread(counter->has_sum >> level & 1);
        for (size_t i = 0; i < n; i++) {
            vec old = sum[i] & keep, half = old ^ waiting[i], addend = lanes[i];
            carry[i] = choose(half, old, addend);
            sum[i] = half ^ addend;
        }
        counter->has_sum |= UINT64_C(1) << level;
        counter->has_waiting ^= UINT64_C(1) << level;
        lanes = carry;
    }
    copy_value(of_mask(&counter->levels[level].waiting), lanes, n);
    counter->has_waiting |= UINT64_C(1) << level;
}

static void count_by_lane(sweep_worker *w, uint32_t row, const vec *lanes, uint32_t repeats) {
    for (; w->sweep->by_operand && repeats; repeats &= repeats - 1)
        count_at_level(&w->counters[row], lanes, (unsigned)__builtin_ctz(repeats), w->vectors);
}

// Empties a counter into a word for each lane.
static void read_counter(lane_counter *counter, size_t n, uint64_t *counts) {
    uint64_t used = counter->has_sum | counter->has_waiting;
    unsigned levels = 64 - (unsigned)__builtin_clzll(used);
    for (size_t i = 0; i < n; i++) {
        vec rows[64], carry = spread(false);
        clear_value(rows, 64);
        for (unsigned level = 0; level < levels; level++) {
            vec sum =
                of_mask(&counter->levels[level].sum)[i] & spread(counter->has_sum >> level & 1);
            vec waiting = of_mask(&counter->levels[level].waiting)[i] &
                          spread(counter->has_waiting >> level & 1);
            rows[level] = sum ^ waiting ^ carry;
            carry = choose(sum ^ waiting, sum, carry);
        }
        rows[levels] = carry;
        rows_to_words(rows, 1, counts + i * VECTOR_WORDS * 64);
    }
    counter->has_sum = counter->has_waiting = 0;
}

ALWAYS_INLINE bool has_sink(const sweep_worker *w) {
    return w->sweep->sink != NULL;
}

static void forget_errors(sweep_worker *w) {
    while (w->wrong_word_count > 0)
        w->wrong_bits[w->wrong_words[--w->wrong_word_count]] = 0;
}

// The plane to add a result bit's wrong lanes to.
static vec *error_plane(sweep_worker *w, uint32_t bit) {
    vec *plane = (vec *)w->error_planes + bit * w->vectors;
    if (w->wrong_bits[bit / 64] == 0)
        w->wrong_words[w->wrong_word_count++] = bit / 64;
    if (!lf_bit(w->wrong_bits, bit))
        clear_value(plane, w->vectors);
    lf_set_bit(w->wrong_bits, bit);
    return plane;
}

// Sets other than the first occur only where a result has one word.
static uint64_t *errors_of_set(const sweep_worker *w, uint32_t set) {
    return w->errors + (size_t)set * w->lines * LINE_LANES;
}

// Hands over the sites gathered so far. After a failure, nothing more goes to the sink.
static void deliver_group(sweep_worker *w) {
    const recording *block = w->block;
    if (w->group_size > 0 && !w->failed) {
        const uint64_t *alive =
            (const uint64_t *)golden_at(w, w->clean->frames[w->group_cycle].alive);
        uint64_t first_repeat = block->stride ? alive[0] & (UINT64_MAX >> (64 - block->stride)) : 0;
        lf_group group = {.thread = w->thread,
                          .cycle = w->group_cycle,
                          .first_operand = block->first_operand,
                          .lanes = block->operand_count,
                          .site_count = w->group_size,
                          .sites = w->group_sites,
                          .mask_stride = MAX_WORDS,
                          .state = (const uint64_t *)w->group_masks[LF_STATE],
                          .value = (const uint64_t *)w->group_masks[LF_VALUE],
                          .hang = (const uint64_t *)w->group_masks[LF_HANG],
                          .injected = block->stride ? &first_repeat : alive,
                          .golden = block->golden,
                          .error = w->group_errors,
                          .error_places = w->wrong_words,
                          .error_words = w->program->result_bits <= 64 ? 1 : w->wrong_word_count};
        w->failed = !w->sweep->sink(w->sweep->context, &group, &w->error);
    }
    w->group_size = 0;
}

// Turns the error planes that `follow` left into a set's words, if the sink will read them.
static void keep_errors(sweep_worker *w, uint32_t set) {
    if (!has_sink(w) || !any_lane(of_mask(&w->outcomes[LF_VALUE]), w->vectors))
        return;
    for (uint32_t i = 0; i < w->wrong_word_count; i++)
        planes_to_words((vec *)w->error_planes + (size_t)w->wrong_words[i] * 64 * w->vectors,
                        w->wrong_bits[w->wrong_words[i]], w->vectors, w->wrong_word_count,
                        errors_of_set(w, set) + i);
}

// Gives set `own` the errors of `pair` in the lanes `both`, and elsewhere those of `origin`.
static void mix_errors(sweep_worker *w, uint32_t own, uint32_t origin, uint32_t pair,
                       const vec *both) {
    if (!has_sink(w) || !any_lane(level_mask(w, own, LF_VALUE_MASK), w->vectors))
        return;
    deliver_group(w);
    const vec *alone = (const vec *)errors_of_set(w, origin),
              *paired = (const vec *)errors_of_set(w, pair);
    vec *mixed = (vec *)errors_of_set(w, own), bit_of_lane;
    for (unsigned i = 0; i < VECTOR_WORDS; i++)
        bit_of_lane[i] = UINT64_C(1) << i;
    for (size_t i = 0, n = 64 * w->vectors; i < n; i++) {
        uint64_t lanes = ((const uint64_t *)both)[i * VECTOR_WORDS / 64] >> i * VECTOR_WORDS % 64;
        mixed[i] = choose((vec)((bit_of_lane & lanes) != 0), alone[i], paired[i]);
    }
}

// Makes room in the group for a site with these errors, and returns its place.
static uint32_t join_group(sweep_worker *w, uint32_t position, uint32_t cycle,
                           const uint64_t *errors) {
    if (w->group_size == LF_MOST_GROUP_SITES || errors != w->group_errors)
        deliver_group(w);
    w->group_errors = errors;
    w->group_cycle = cycle;
    w->group_sites[w->group_size] = position;
    return w->group_size++;
}

// The task's repeats show in the same lanes, as `state`.
static void count_site(sweep_worker *w, const lf_task *task, uint32_t position, int outcome,
                       const vec *lanes) {
    uint64_t hits = count_lanes(lanes, w->vectors);
    uint32_t repeats = task->repeats, starts = outcome == LF_STATE ? 1 + repeats : 1;
    lf_counters_add(&w->totals, position, task->cycle, starts, (lf_outcome)outcome, hits);
    count_by_lane(w, lf_lane_row(w->sweep, position, outcome), lanes, starts);
    if (outcome != LF_STATE && repeats > 0) {
        lf_counters_add(&w->totals, position, task->cycle + 1, repeats, LF_STATE, hits);
        count_by_lane(w, LF_STATE_ROW, lanes, repeats);
    }
}

// Reports a site that has the worker's outcomes, and the errors of `set`.
static void report_site(sweep_worker *w, const lf_task *task, uint32_t position, uint32_t set) {
    size_t n = w->vectors;
    bool is_dangerous = false;
    for (int outcome = LF_STATE; outcome < LF_OUTCOME_COUNT; outcome++) {
        if (!any_lane(of_mask(&w->outcomes[outcome]), n))
            continue;
        count_site(w, task, position, outcome, of_mask(&w->outcomes[outcome]));
        is_dangerous |= outcome != LF_STATE;
    }
    if (!has_sink(w) || !(w->sweep->sink_all || is_dangerous))
        return;
    uint32_t place = join_group(w, position, task->cycle, errors_of_set(w, set));
    for (int outcome = LF_STATE; outcome < LF_OUTCOME_COUNT; outcome++)
        copy_value(of_mask(&w->group_masks[outcome][place]), of_mask(&w->outcomes[outcome]), n);
}

static void report_masked(sweep_worker *w, const lf_task *task, const lf_member *members,
                          uint32_t count) {
    for (uint32_t i = 0; w->sweep->sink_all && i < count; i++) {
        if (members[i].position == LF_NONE)
            continue;
        uint32_t place = join_group(w, members[i].position, task->cycle, w->group_errors);
        for (int outcome = LF_STATE; outcome < LF_OUTCOME_COUNT; outcome++)
            clear_value(of_mask(&w->group_masks[outcome][place]), w->vectors);
    }
}

#endif
