#include "abft/tune/profile/tried_profile.h"

#include "abft/tune/profile/tried_product.h"
#include "abft/tune/recording/recording.h"
#include "abft/tune/thresholds/recommend.h"

// A few large products cannot show a low rate of alarms. Their loudest check is some four standard
// deviations, and this much more leaves about one check in 10^8 to fire.
#define MARGIN 1.4

// In multiply-adds of the BLAS, for each shape; filling and checking an element cost 1,000.
// A term of a dot unit counts as 50, between the H100's model and a unit's own netlist.
#define BUDGET 1e10
enum { ELEMENT_COST = 1000, TERM_COST = 50, FEWEST_PRODUCTS = 3, MOST_PRODUCTS = 4000 };

// The search for the smallest error spans these powers of two times the element.
enum { LOWEST_OCTAVE = -56, HIGHEST_OCTAVE = 24, HALVINGS = 13 };

typedef struct {
    lf_shape shape;
    lf_distribution distribution;
    bool update;
} common_product;

// An adaptive profile applies to every call of a program, whatever its size and data.
enum { COMMON_PRODUCTS = 4 };
static const common_product common_on_blas[COMMON_PRODUCTS] = {
    {{1000, 1000, 1000}, LF_MATRICES_UNIFORM, false},
    {{1000, 64, 1000}, LF_MATRICES_SIGNED, true},
    {{256, 256, 256}, LF_MATRICES_SIGNED, false},
    {{64, 1, 8}, LF_MATRICES_SIGNED, true}};
// A dot unit's model is slow, so each of these has one size of a real product. A column is a check.
static const common_product common_on_dot_unit[COMMON_PRODUCTS] = {
    {{32, 128, 4096}, LF_MATRICES_NORMAL, false},
    {{32, 96, 4096}, LF_MATRICES_UNIFORM, false},
    {{32, 4096, 256}, LF_MATRICES_UNIFORM, false},
    {{4096, 32, 256}, LF_MATRICES_NORMAL, false}};

typedef struct {
    lf_profile_trial trial;
    lf_workload own; // drawn, or read from a recording
    const lf_workload *workload;
    uint64_t levels[LF_LEVEL_COUNT]; // how many products have each level as their highest
} subject;

typedef struct {
    const lf_tuning *tuning;
    lf_scheme scheme;
    subject *subjects;
    size_t count;
} tester;

static double work_of(lf_shape shape) {
    return (double)shape.rows * (double)shape.inner * (double)shape.columns;
}

static uint64_t products_for(const lf_workload *workload) {
    lf_shape shape = workload->shape;
    size_t elements = (shape.rows + shape.columns) * shape.inner + shape.rows * shape.columns;
    double cost = work_of(shape) * (lf_is_blocked(&workload->blocking) ? TERM_COST : 1) +
                  ELEMENT_COST * (double)elements;
    return (uint64_t)fmin(fmax(BUDGET / cost, FEWEST_PRODUCTS), MOST_PRODUCTS);
}

static bool list_subjects(tester *self, const lf_tuning *tunings, size_t count,
                          const char *recording, lf_error *err) {
    size_t total = count + (self->scheme == LF_ADAPTIVE ? COMMON_PRODUCTS : 0);
    const common_product *common_products =
        lf_is_blocked(&tunings->workload.blocking) ? common_on_dot_unit : common_on_blas;
    if (!LF_NEW(self->subjects, total, err))
        return false;
    self->count = total;
    for (size_t i = 0; i < total; i++) {
        subject *next = &self->subjects[i];
        next->own = (lf_workload){.format = tunings->workload.format,
                                  .blocking = tunings->workload.blocking,
                                  .seed = tunings->workload.seed};
        next->workload = i < count && !recording ? &tunings[i].workload : &next->own;
        if (i >= count) {
            next->own.shape = common_products[i - count].shape;
            next->own.distribution = common_products[i - count].distribution;
            next->trial.update = common_products[i - count].update;
        } else if (recording && !lf_recording_read(recording, tunings[i].workload.sample, true,
                                                   &next->own, err)) {
            return false;
        }
        next->trial.shape = next->workload->shape;
        next->trial.inputs =
            next->workload->sample ? "recorded" : lf_workload_inputs(next->workload);
        next->trial.products = products_for(next->workload);
    }
    return true;
}

static abft_profile profile_at(const tester *self, unsigned grid_index) {
    return lf_grid_profile(&self->tuning->grid, self->scheme, grid_index);
}

// A product that is quiet this far below the lowest candidate need not be asked any lower.
static unsigned lowest_of_interest(const tester *self) {
    unsigned lowest = LF_MIN(self->tuning->choices[self->scheme].grid_index, LF_GRID_UNIT);
    unsigned grid_index = lowest;
    while (grid_index > 0 && lf_grid_scales[grid_index] * MARGIN > lf_grid_scales[lowest])
        grid_index--;
    return grid_index;
}

static lf_tried_product *open_product(const subject *tried, lf_error *err) {
    return lf_is_blocked(&tried->workload->blocking)
               ? lf_guarded_product_open(tried->workload, err)
               : lf_blas_product_open(tried->workload, tried->trial.update, err);
}

static bool count_false_alarms(const tester *self, subject *tried, lf_error *err) {
    const abft_profile none = abft_profile_default();
    lf_tried_product *product = open_product(tried, err);
    if (!product)
        return false;
    bool ok = true;
    for (uint64_t index = 0; ok && index < tried->trial.products; index++) {
        bool alarms = false;
        ok = product->load(product, index, err) && product->alarms(product, &none, &alarms, err);
        tried->trial.false_alarms[LF_WITHOUT_PROFILE] += alarms;
        unsigned level = lowest_of_interest(self);
        for (; ok && level < LF_GRID_SIZE; level++) {
            abft_profile profile = profile_at(self, level);
            ok = product->alarms(product, &profile, &alarms, err);
            if (!alarms)
                break;
        }
        tried->levels[level]++;
    }
    product->close(product);
    return ok;
}

// Whether the products show the wanted rate, or were all quiet with the margin to spare.
static bool is_quiet_enough(const tester *self, const subject *tried, unsigned grid_index) {
    uint64_t alarms = lf_false_alarms(tried->levels, grid_index);
    if (lf_clopper_pearson_interval(alarms, tried->trial.products).high <=
        self->tuning->options->false_alarm_rate)
        return true;
    for (unsigned lower = 0; lower < grid_index; lower++)
        if (lf_grid_scales[lower] * MARGIN <= lf_grid_scales[grid_index] * (1 + 1e-9) &&
            lf_false_alarms(tried->levels, lower) == 0)
            return true;
    return false;
}

static unsigned choose(const tester *self) {
    unsigned grid_index = self->tuning->choices[self->scheme].grid_index;
    if (self->scheme == LF_RIGOROUS)
        return grid_index;
    uint64_t alarms_without = 0, alarms_at_unit = 0;
    for (const subject *tried = self->subjects; tried < self->subjects + self->count; tried++) {
        while (grid_index + 1 < LF_GRID_SIZE && !is_quiet_enough(self, tried, grid_index))
            grid_index++;
        alarms_without += tried->trial.false_alarms[LF_WITHOUT_PROFILE];
        alarms_at_unit += lf_false_alarms(tried->levels, LF_GRID_UNIT);
    }
    // Where the library's own factor is quiet, a larger one would only miss more.
    bool unit_is_quiet = self->scheme == LF_ADAPTIVE && !alarms_without && !alarms_at_unit;
    return unit_is_quiet ? LF_MIN(grid_index, LF_GRID_UNIT) : grid_index;
}

// To about 1 %; INFINITY if an error far above the element is not repaired.
static bool find_smallest_error(lf_tried_product *product, const abft_profile *profile,
                                double *error, lf_error *err) {
    double element = 0, low = LOWEST_OCTAVE, high = HIGHEST_OCTAVE;
    bool ok = product->aim(product, &element, err);
    *error = INFINITY;
    for (unsigned step = 0; ok && step < HALVINGS; step++) {
        double middle = (low + high) / 2, tried = (element > 0 ? element : 1) * exp2(middle);
        bool repaired = false;
        ok = product->repairs(product, profile, tried, &repaired, err);
        *(repaired ? &high : &low) = middle;
        *error = repaired ? tried : *error;
    }
    return ok;
}

static bool measure(const tester *self, subject *tried, unsigned grid_index, lf_error *err) {
    const abft_profile profiles[LF_PROFILE_SIDES] = {abft_profile_default(),
                                                     profile_at(self, grid_index)};
    tried->trial.false_alarms[LF_WITH_PROFILE] = lf_false_alarms(tried->levels, grid_index);
    lf_tried_product *product = open_product(tried, err);
    if (!product)
        return false;
    bool ok = product->load(product, 0, err);
    for (lf_profile_side side = 0; ok && side < LF_PROFILE_SIDES; side++)
        ok = find_smallest_error(product, &profiles[side], &tried->trial.smallest_error[side], err);
    product->close(product);
    return ok;
}

static bool refuse_if_worse(const tester *self, const lf_profile_trial *trial, lf_error *err) {
    return trial->false_alarms[LF_WITH_PROFILE] <= trial->false_alarms[LF_WITHOUT_PROFILE] ||
           trial->smallest_error[LF_WITH_PROFILE] <= trial->smallest_error[LF_WITHOUT_PROFILE] ||
           LF_FAIL(err,
                   "on %s at %zu x %zu x %zu, this profile would raise more false alarms "
                   "than none and miss larger errors, so it is not written; try --kind adaptive "
                   "and the default --partition and --false-alarm-rate",
                   lf_tried_on(self->tuning), trial->shape.rows, trial->shape.inner,
                   trial->shape.columns);
}

static int by_most_work(const void *left, const void *right) {
    double one = work_of(((const lf_profile_trial *)left)->shape);
    double other = work_of(((const lf_profile_trial *)right)->shape);
    return (one < other) - (one > other);
}

static lf_tried_profile *run_trials(const tester *self, lf_error *err) {
    for (size_t i = 0; i < self->count; i++)
        if (!count_false_alarms(self, &self->subjects[i], err))
            return NULL;
    lf_tried_profile *tried =
        lf_calloc(1, sizeof *tried + self->count * sizeof *tried->trials, err);
    if (!tried)
        return NULL;
    *tried = (lf_tried_profile){self->tuning, choose(self), self->count};
    for (size_t i = 0; i < self->count; i++) {
        if (!measure(self, &self->subjects[i], tried->grid_index, err) ||
            !refuse_if_worse(self, &self->subjects[i].trial, err)) {
            free(tried);
            return NULL;
        }
        tried->trials[i] = self->subjects[i].trial;
    }
    qsort(tried->trials, self->count, sizeof *tried->trials, by_most_work);
    return tried;
}

lf_tried_profile *lf_try_profile(const lf_tuning *tunings, size_t count, const char *recording,
                                 lf_error *err) {
    const lf_tuning *loosest = lf_loosest_tuning(tunings, count);
    tester self = {.tuning = loosest, .scheme = loosest->recommended};
    lf_tried_profile *tried =
        list_subjects(&self, tunings, count, recording, err) ? run_trials(&self, err) : NULL;
    for (size_t i = 0; i < self.count; i++)
        lf_workload_free(&self.subjects[i].own);
    free(self.subjects);
    return tried;
}

bool lf_write_profile(const char *path, const lf_tried_profile *tried, lf_error *err) {
    const lf_tuning *tuning = tried->tuning;
    lf_output output;
    if (!lf_output_open(&output, path, err))
        return false;
    lf_shape shape = tuning->workload.shape;
    char support[LF_SUPPORT_TEXT_SIZE];
    lf_describe_support(tuning, support);
    const char *arithmetic = tuning->options->fused ? "with FMA" : "without FMA";
    fprintf(output.stream,
            "# From lineflip tune: %zu x %zu times %zu x %zu, inputs %s, %s, gave %g.\n# %s\n",
            shape.rows, shape.inner, shape.inner, shape.columns,
            lf_workload_inputs(&tuning->workload),
            lf_is_blocked(&tuning->workload.blocking) ? "on a dot unit" : arithmetic,
            lf_tuning_value(tuning, tuning->recommended), support);
    fprintf(output.stream, "# Then tried on %s, in %zu shapes.\n", lf_tried_on(tuning),
            tried->trial_count);
    abft_profile profile = lf_grid_profile(&tuning->grid, tuning->recommended, tried->grid_index);
    if (abft_profile_write(output.stream, &profile))
        return lf_output_commit(&output, err);
    lf_output_discard(&output);
    return LF_FAIL(err, "%s: cannot write the profile", path);
}
