#include "abft/tune/thresholds/recommend.h"

#include "base/base.h"

#include <inttypes.h>

// Beyond the clean runs nothing is known, and a rounding error's tail falls steeply.
#define UNSUPPORTED_MARGIN 2.0

static double rate_bound(const lf_tuning *tuning, lf_scheme scheme, unsigned grid_index) {
    uint64_t alarms = lf_false_alarms(tuning->clean_levels[scheme], grid_index);
    return lf_clopper_pearson_interval(alarms, tuning->clean_runs).high;
}

static unsigned first_quiet_index(const uint64_t levels[LF_LEVEL_COUNT]) {
    unsigned grid_index = 0;
    while (grid_index < LF_GRID_SIZE && lf_false_alarms(levels, grid_index) > 0)
        grid_index++;
    return grid_index;
}

// Going down from the top and stopping at the first threshold that fails is one test in a fixed
// sequence, so the interval keeps its confidence though the same runs make the choice.
// LF_GRID_SIZE if there are alarms at every threshold.
static lf_choice choose(const lf_tuning *tuning, lf_scheme scheme, unsigned least) {
    double wanted = tuning->options->false_alarm_rate;
    unsigned grid_index = LF_GRID_SIZE;
    while (grid_index > least && rate_bound(tuning, scheme, grid_index - 1) <= wanted)
        grid_index--;
    if (grid_index < LF_GRID_SIZE)
        return (lf_choice){grid_index, true};
    unsigned quiet = LF_MAX(first_quiet_index(tuning->clean_levels[scheme]), least);
    for (grid_index = quiet; grid_index < LF_GRID_SIZE; grid_index++)
        if (lf_grid_scales[grid_index] >= UNSUPPORTED_MARGIN * lf_grid_scales[quiet])
            break;
    if (scheme == LF_ADAPTIVE) // the library's own factor rests on far more runs
        grid_index = LF_MAX(grid_index, LF_GRID_UNIT);
    return (lf_choice){grid_index, false};
}

void lf_recommend(lf_tuning *tuning, lf_clean_levels first_run) {
    double paper_rate = rate_bound(tuning, LF_PAPER, LF_GRID_UNIT);
    tuning->choices[LF_PAPER] =
        (lf_choice){LF_GRID_UNIT, paper_rate <= tuning->options->false_alarm_rate};
    tuning->recommended = tuning->schemes != LF_PAPER_ALONE ? tuning->options->preferred : LF_PAPER;
    for (lf_scheme scheme = lf_next_scheme(tuning->schemes, LF_PAPER); scheme < LF_SCHEME_COUNT;
         scheme = lf_next_scheme(tuning->schemes, scheme)) {
        lf_choice choice = scheme == LF_RIGOROUS
                               ? (lf_choice){LF_GRID_UNIT, true}
                               : choose(tuning, scheme, first_quiet_index(first_run[scheme]));
        if (choice.grid_index == LF_GRID_SIZE && scheme == tuning->recommended &&
            tuning->schemes == LF_ALL_SCHEMES)
            tuning->recommended = LF_RIGOROUS;
        choice.grid_index = LF_MIN(choice.grid_index, LF_GRID_SIZE - 1);
        tuning->choices[scheme] = choice;
    }
}

uint64_t lf_clean_runs_needed(double rate) {
    return (uint64_t)fmin(fmax(ceil(log(0.025) / log1p(-rate)), 1), 1e18);
}

void lf_describe_support(const lf_tuning *tuning, char text[LF_SUPPORT_TEXT_SIZE]) {
    lf_scheme scheme = tuning->recommended;
    lf_choice choice = tuning->choices[scheme];
    double wanted = tuning->options->false_alarm_rate;
    char verdict[LF_SUPPORT_TEXT_SIZE / 2];
    if (scheme == LF_RIGOROUS) {
        snprintf(text, LF_SUPPORT_TEXT_SIZE,
                 "Rounding cannot exceed the rigorous bound, so there are no false alarms.");
        return;
    }
    if (choice.supported)
        snprintf(verdict, sizeof verdict, "supports the wanted %g %%", 100 * wanted);
    else
        snprintf(verdict, sizeof verdict,
                 "does NOT support the wanted %g %%. That takes --clean-runs %" PRIu64
                 "; until then the threshold is at least %g times the lowest quiet one",
                 100 * wanted, lf_clean_runs_needed(wanted), UNSUPPORTED_MARGIN);
    snprintf(text, LF_SUPPORT_TEXT_SIZE,
             "%" PRIu64 " of %" PRIu64 " clean runs raised an alarm: at most %.3g %% (95 %% "
             "interval), which %s.",
             lf_tuning_false_alarms(tuning, scheme), tuning->clean_runs,
             100 * rate_bound(tuning, scheme, choice.grid_index), verdict);
}

static double looseness(const lf_tuning *tuning) {
    return tuning->recommended == LF_RIGOROUS ? INFINITY
                                              : lf_tuning_value(tuning, tuning->recommended);
}

const lf_tuning *lf_loosest_tuning(const lf_tuning *tunings, size_t count) {
    const lf_tuning *loosest = tunings;
    for (size_t i = 1; i < count; i++)
        if (looseness(&tunings[i]) >= looseness(loosest))
            loosest = &tunings[i];
    return loosest;
}
