// The engine hands over groups of sites that share one error word for each operation, so an error
// is replayed once and weighted by the sites that cause it. Most errors move an operation's result
// by a power of two, and a table keeps the verdict on each such move. The rest often end their
// chain in a value that another already did, and a table of recent verdicts answers for them.
#include "abft/tune/thresholds/trials.h"

#include "abft/tune/inject/batch.h"
#include "base/base.h"

#include <omp.h>

enum { MEMO_BITS = 16, WORD = 64 };

typedef struct {
    lf_place place;
    lf_chain chain;
    lf_cursor cursor;
    uint64_t result; // fault-free
} lane;

// An effect without the size of its error, in two halves. Each has the levels of two schemes, the
// harm, and a bit for each of the two that misses it. It is never 0.
typedef uint32_t verdict;
enum {
    LEVEL_BITS = 6,
    HARM_SHIFT = 2 * LEVEL_BITS,
    MISSED_SHIFT = HARM_SHIFT + 2,
    HALF_BITS = MISSED_SHIFT + 2,
    NOT_JUDGED = (1 << LEVEL_BITS) - 1
};
_Static_assert(LF_SCHEME_COUNT == 4 && LF_HARM_COUNT <= 3, "a verdict must fit its fields");
_Static_assert((int)LF_LEVEL_COUNT <= (int)NOT_JUDGED, "a level must fit its field");

typedef struct {
    double value;
    uint32_t chain; // where its value is among the product's
    verdict found;
} memo_entry;

typedef struct {
    _Alignas(64) lf_trial_counts trial_counts; // without sites; its errors are filled in at the end
    uint64_t errors[2][1 << MISSED_SHIFT];     // by the halves of verdicts
    memo_entry *memo;
    // [2 * power + downwards][lane], for the lanes of the latest group.
    verdict *moves;
    size_t move_capacity, first_operand, lanes;
} worker;

typedef struct {
    const lf_trials *trials;
    lf_arithmetic kind;
    size_t count;
    lane *lanes;
    uint64_t *results; // the lanes', side by side
    worker *workers;
    lf_trial_counts *total;
} sweep_state;

// Also notes the size of the error, which needs doing only once.
static verdict replay_value(const lf_trials *trials, worker *self, lf_place place, double value) {
    lf_effect effect = lf_replay_effect(trials->replay, place.stage, place.chain, value);
    verdict found = (1 + (verdict)effect.harm) * (1 | 1 << HALF_BITS) << HARM_SHIFT;
    for (lf_scheme scheme = 0; scheme < LF_SCHEME_COUNT; scheme++) {
        bool judged = lf_replay_judges(trials->replay, scheme, place.stage);
        found |= (verdict)(judged ? effect.levels[scheme] : NOT_JUDGED)
                 << (scheme / 2 * HALF_BITS + scheme % 2 * LEVEL_BITS);
        if (!judged)
            continue;
        lf_count_effect(&self->trial_counts, scheme, &effect, 0);
        found |= (verdict)lf_is_missed(&effect, scheme, trials->grid_indices[scheme])
                 << (scheme / 2 * HALF_BITS + MISSED_SHIFT + scheme % 2);
    }
    return found;
}

// An error, carried to the end of its chain.
typedef struct {
    const lane *struck;
    memo_entry sought, *entry; // where its verdict is, if that is known
} carried;

static inline carried carry_error(const lf_trials *trials, const worker *self, const lane *struck,
                                  uint64_t error) {
    double result = lf_unpack(struck->chain.format, struck->result ^ error);
    double value = lf_chain_finish_with(&struck->chain, &struck->cursor, result);
    uint32_t chain = (uint32_t)(struck->chain.out - trials->replay->product->a);
    uint64_t bits = lf_pack(LF_BINARY64, value);
    uint64_t hash = (bits ^ bits >> 29 ^ (uint64_t)chain << 16) * UINT64_C(0x9e3779b97f4a7c15);
    memo_entry *entry = &self->memo[hash >> (WORD - MEMO_BITS)];
    __builtin_prefetch(entry);
    return (carried){struck, {value, chain, 0}, entry};
}

static inline verdict judge(const lf_trials *trials, worker *self, const carried *error) {
    memo_entry *entry = error->entry;
    if (!entry->found || entry->chain != error->sought.chain ||
        !lf_identical(entry->value, error->sought.value)) {
        *entry = error->sought;
        entry->found = replay_value(trials, self, error->struck->place, entry->value);
    }
    return entry->found;
}

// Returns the schemes that miss the error, as a bit set.
static inline unsigned count_verdict(worker *self, verdict found, uint64_t weight) {
    self->errors[0][found % (1 << MISSED_SHIFT)] += weight;
    self->errors[1][(found >> HALF_BITS) % (1 << MISSED_SHIFT)] += weight;
    return (found >> MISSED_SHIFT & 3) | found >> (HALF_BITS + MISSED_SHIFT) << 2;
}

static unsigned count_error(const lf_trials *trials, worker *self, const lane *struck,
                            uint64_t error) {
    carried carried_error = carry_error(trials, self, struck, error);
    return count_verdict(self, judge(trials, self, &carried_error), 1);
}

static void count_missed(const sweep_state *state, const lf_group *group, size_t word,
                         lf_scheme scheme, uint64_t missed) {
    uint64_t *by_site = &state->total->missed[scheme * state->total->site_count];
    for (size_t i = 0; i < group->site_count; i++) {
        uint64_t lanes = group->value[i * group->mask_stride + word] & missed;
        if (lanes)
            __atomic_fetch_add(&by_site[state->trials->injector->sites[group->sites[i]]],
                               (uint64_t)__builtin_popcountll(lanes), __ATOMIC_RELAXED);
    }
}

// Where the verdict on a lane's error is kept; `elsewhere` if the error is no such move.
static inline verdict *place_of_move(const sweep_state *state, const worker *self,
                                     const lf_group *group, size_t index, verdict *elsewhere) {
    uint64_t error = group->error[index], golden = state->results[group->first_operand + index];
    uint64_t power = error & -error, moved = (golden ^ error) - golden;
    size_t move = 2 * (size_t)__builtin_ctzll(error) + (moved != power);
    return (moved + power) & ~(2 * power) ? elsewhere : &self->moves[move * group->lanes + index];
}

// In several passes, so that the tables' entries are fetched side by side.
static void judge_word(const sweep_state *state, worker *self, const lf_group *group, size_t word,
                       uint64_t lanes, verdict found[WORD]) {
    verdict *places[WORD];
    carried errors[WORD];
    uint64_t unknown = 0;
    for (; lanes; lanes &= lanes - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(lanes);
        found[bit] = 0;
        places[bit] = place_of_move(state, self, group, word * WORD + bit, &found[bit]);
        found[bit] = *places[bit];
        unknown |= (uint64_t)(found[bit] == 0) << bit;
    }
    for (uint64_t left = unknown; left; left &= left - 1) {
        size_t index = word * WORD + (size_t)__builtin_ctzll(left);
        errors[index % WORD] = carry_error(
            state->trials, self, &state->lanes[group->first_operand + index], group->error[index]);
    }
    for (; unknown; unknown &= unknown - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(unknown);
        *places[bit] = found[bit] = judge(state->trials, self, &errors[bit]);
    }
}

static void take_word(const sweep_state *state, worker *self, const lf_group *group, size_t word) {
    uint8_t weights[WORD];
    verdict found[WORD];
    uint64_t missed[LF_SCHEME_COUNT] = {0}, lanes = lf_group_weights(group, word, weights);
    judge_word(state, self, group, word, lanes, found);
    for (; lanes; lanes &= lanes - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(lanes);
        unsigned schemes = count_verdict(self, found[bit], weights[bit]);
        for (; schemes; schemes &= schemes - 1)
            missed[__builtin_ctz(schemes)] |= UINT64_C(1) << bit;
    }
    for (lf_scheme scheme = 0; scheme < LF_SCHEME_COUNT; scheme++)
        if (missed[scheme])
            count_missed(state, group, word, scheme, missed[scheme]);
}

static bool take_group(void *context, const lf_group *group, lf_error *err) {
    const sweep_state *state = context;
    worker *self = &state->workers[group->thread];
    if (group->first_operand != self->first_operand || group->lanes != self->lanes) {
        size_t moves = group->lanes * 2 * state->trials->replay->product->format.bits;
        if (!LF_RESERVE(self->moves, self->move_capacity, moves, err))
            return false;
        memset(self->moves, 0, moves * sizeof *self->moves);
        self->first_operand = group->first_operand;
        self->lanes = group->lanes;
    }
    for (size_t word = 0; word < lf_words(group->lanes); word++)
        take_word(state, self, group, word);
    return true;
}

static bool take_span(void *context, const lf_group *group, lf_error *err) {
    (void)err;
    const sweep_state *state = context;
    worker *self = &state->workers[group->thread];
    if (!*group->value)
        return true;
    carried error =
        carry_error(state->trials, self, &state->lanes[group->first_operand], *group->error);
    for (unsigned schemes =
             count_verdict(self, judge(state->trials, self, &error), group->span.times);
         schemes; schemes &= schemes - 1)
        __atomic_fetch_add(
            &state->total->missed[(size_t)__builtin_ctz(schemes) * state->total->site_count +
                                  state->trials->injector->sites[*group->sites]],
            group->span.times, __ATOMIC_RELAXED);
    return true;
}

static bool report_progress(void *context, double done) {
    const sweep_state *state = context;
    return lf_work_progress(state->trials->work, done);
}

static void count_outcomes(const sweep_state *state, const lane *struck, const lf_counts outcomes,
                           bool nonconforming) {
    for (lf_scheme scheme = 0; scheme < LF_SCHEME_COUNT; scheme++) {
        if (!lf_replay_judges(state->trials->replay, scheme, struck->place.stage))
            continue;
        lf_scheme_counts *trial_counts = &state->total->schemes[scheme];
        for (lf_outcome outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++) {
            trial_counts->outcomes[outcome] += outcomes[outcome];
            trial_counts->nonconforming += nonconforming ? outcomes[outcome] : 0;
        }
    }
}

static bool sweep_netlist(sweep_state *state, lf_error *err) {
    const lf_injector *injector = state->trials->injector;
    lf_unit *unit = lf_fpu_unit(injector->fpu, state->kind, state->trials->planned_flops, err);
    lf_batch batch = {0};
    lf_counts *outcomes = NULL;
    bool ok = unit && lf_batch_new(&batch, injector->fpu, state->count, err) &&
              LF_NEW(outcomes, state->count, err);
    for (size_t i = 0; ok && i < state->count; i++)
        lf_batch_add(&batch, injector->fpu, i,
                     lf_chain_flop(&state->lanes[i].chain, &state->lanes[i].cursor), (lf_fault){0});
    const lf_scenario pulses = {.width = injector->fault_model.width};
    lf_sweep sweep = {.operands = batch.operands,
                      .operand_count = state->count,
                      .sites = injector->sites,
                      .site_count = injector->site_count,
                      .kind = injector->fault_model.kind,
                      .first_cycle = injector->fault_model.first_cycle,
                      .last_cycle = injector->fault_model.last_cycle,
                      .duration = injector->fault_model.duration,
                      .by_operand = outcomes,
                      .scenario = pulses.width ? &pulses : NULL,
                      .sink = pulses.width ? take_span : take_group,
                      .context = state,
                      .progress = state->trials->work ? report_progress : NULL};
    ok = ok && lf_batch_simulate_clean(&batch, injector->fpu, state->kind, err) &&
         lf_unit_sweep(unit, &sweep, err);
    for (size_t i = 0; ok && i < state->count; i++)
        count_outcomes(state, &state->lanes[i], outcomes[i],
                       batch.golden[i] != state->lanes[i].result);
    free(outcomes);
    lf_batch_free(&batch);
    return ok;
}

static void sweep_bits(const sweep_state *state) {
    uint32_t bits = state->trials->replay->product->format.bits;
#pragma omp parallel for num_threads(state->trials->threads)
    for (size_t i = 0; i < state->count; i++) {
        worker *self = &state->workers[omp_get_thread_num()];
        for (uint32_t bit = 0; bit < bits; bit++)
            count_error(state->trials, self, &state->lanes[i], UINT64_C(1) << bit);
    }
    for (size_t i = 0; i < state->count; i++)
        count_outcomes(state, &state->lanes[i], (lf_counts){[LF_VALUE] = bits}, false);
}

// How many of a stored run's outcomes fall to the operations before `index`, if each gets as many
// as the run had for one operand set.
static uint64_t dealt_before(const lf_stored_run *run, lf_outcome outcome, uint64_t index) {
    return (uint64_t)((unsigned __int128)run->outcomes[outcome] * index / run->operands);
}

static void replay_stored(const sweep_state *state, const lane *struck, lf_stored_error stored) {
    worker *self = &state->workers[omp_get_thread_num()];
    lf_trial_counts *total = state->total;
    unsigned schemes = count_error(state->trials, self, struck, stored.error);
    for (; schemes; schemes &= schemes - 1)
        __atomic_fetch_add(
            &total->missed[(size_t)__builtin_ctz(schemes) * total->site_count + stored.site], 1,
            __ATOMIC_RELAXED);
}

// The sample is in random order, and is dealt out round and round.
static void sweep_stored(const sweep_state *state, uint64_t first) {
    const lf_stored_run *run = &state->trials->injector->stored->runs[state->kind];
#pragma omp parallel for num_threads(state->trials->threads)
    for (size_t i = 0; i < state->count; i++) {
        uint64_t stop = dealt_before(run, LF_VALUE, first + i + 1);
        for (uint64_t next = dealt_before(run, LF_VALUE, first + i); next < stop; next++)
            replay_stored(state, &state->lanes[i], run->sample[next % run->sample_size]);
    }
    for (size_t i = 0; i < state->count; i++) {
        lf_counts outcomes;
        for (lf_outcome outcome = 0; outcome < LF_OUTCOME_COUNT; outcome++)
            outcomes[outcome] =
                dealt_before(run, outcome, first + i + 1) - dealt_before(run, outcome, first + i);
        count_outcomes(state, &state->lanes[i], outcomes, false);
    }
}

static void fill_lanes(sweep_state *state, uint64_t first) {
    const lf_product *product = state->trials->replay->product;
    for (size_t i = 0; i < state->count; i++) {
        lf_strike strike = {
            .place = lf_product_place(product, state->trials->scope, state->kind, first + i)};
        lf_strike_locate(&strike, product);
        state->lanes[i] = (lane){
            .place = strike.place,
            .chain = lf_product_chain(product, strike.place.stage, strike.place.chain),
            .cursor = strike.cursor,
            .result = lf_pack(product->format, lf_flop_result(product->format, strike.flop))};
        state->results[i] = state->lanes[i].result;
    }
}

static void add_worker(lf_trial_counts *total, worker *self) {
    for (lf_scheme scheme = 0; scheme < LF_SCHEME_COUNT; scheme++) {
        for (unsigned half = 1 << HARM_SHIFT; half < 1 << MISSED_SHIFT; half++) {
            unsigned level = half >> scheme % 2 * LEVEL_BITS & NOT_JUDGED;
            if (level < LF_LEVEL_COUNT)
                self->trial_counts.schemes[scheme].errors[level][(half >> HARM_SHIFT) - 1] +=
                    self->errors[scheme / 2][half];
        }
    }
    lf_trial_counts_add(total, &self->trial_counts);
}

bool lf_trials_exhaust(const lf_trials *trials, lf_arithmetic kind, uint64_t first, size_t count,
                       lf_trial_counts *trial_counts, lf_error *err) {
    sweep_state state = {.trials = trials, .kind = kind, .count = count, .total = trial_counts};
    bool ok = LF_NEW(state.lanes, count, err) && LF_NEW(state.results, count, err) &&
              (state.workers = lf_calloc_aligned(trials->threads, sizeof(worker), err)) != NULL;
    for (unsigned i = 0; ok && i < trials->threads; i++)
        ok = lf_trial_counts_new(&state.workers[i].trial_counts, 0, err) &&
             (state.workers[i].memo =
                  lf_calloc_aligned(1U << MEMO_BITS, sizeof(memo_entry), err)) != NULL;
    if (ok) {
        fill_lanes(&state, first);
        if (trials->injector->origin == LF_FROM_NETLIST)
            ok = sweep_netlist(&state, err);
        else if (trials->injector->origin == LF_FROM_DATABASE)
            sweep_stored(&state, first);
        else
            sweep_bits(&state);
    }
    for (unsigned i = 0; state.workers && i < trials->threads; i++) {
        if (ok)
            add_worker(trial_counts, &state.workers[i]);
        lf_trial_counts_free(&state.workers[i].trial_counts);
        free(state.workers[i].memo);
        free(state.workers[i].moves);
    }
    free(state.workers);
    free(state.lanes);
    free(state.results);
    return ok;
}
