#include "abft/tune/thresholds/grid.h"

const char *const lf_scheme_names[] = {"paper", "constant", "rigorous", "adaptive"};

#define NEGLIGIBLE 1e-9

// Fine where false alarms end, coarse where only the missed errors grow.
const double lf_grid_scales[] = {
    0.125,  0.15,   0.175,  0.2,    0.25,   0.3,    0.35,   0.4,    0.5,   0.6,  0.7,
    0.85,   1,      1.2,    1.4,    1.7,    2,      2.4,    2.8,    3.4,   4,    5,
    6,      7,      8,      16,     32,     64,     128,    256,    512,   1024, 0x1p13,
    0x1p16, 0x1p19, 0x1p22, 0x1p25, 0x1p28, 0x1p31, 0x1p34, 0x1p37, 0x1p40};

abft_profile lf_grid_profile(const lf_threshold_grid *grid, lf_scheme scheme, unsigned grid_index) {
    static const abft_threshold kinds[] = {[LF_CONSTANT] = ABFT_THRESHOLD_CONSTANT,
                                           [LF_RIGOROUS] = ABFT_THRESHOLD_RIGOROUS,
                                           [LF_ADAPTIVE] = ABFT_THRESHOLD_ADAPTIVE};
    return (abft_profile){.format = grid->format,
                          .threshold = kinds[scheme],
                          .value = lf_grid_value(grid, scheme, grid_index),
                          .partition = grid->partition,
                          .summation = ABFT_SUMMATION_AUTO,
                          .guarded_input = grid->guarded_input,
                          .guarded_result = grid->guarded_result};
}

static unsigned thresholds_below(double unit, double value) {
    unsigned low = 0, high = LF_GRID_SIZE;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (value > lf_scaled(unit, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

unsigned lf_grid_index_of(const lf_threshold_grid *grid, lf_scheme scheme, double value) {
    unsigned grid_index = thresholds_below(grid->units[scheme], value);
    return grid_index < LF_GRID_SIZE ? grid_index : LF_GRID_SIZE - 1;
}

unsigned lf_grid_paper_level(const lf_threshold_grid *grid, double residual) {
    return thresholds_below(grid->units[LF_PAPER], residual);
}

unsigned lf_grid_share_level(double share) {
    return thresholds_below(1, share);
}

static abft_verdict judge(const lf_threshold_grid *grid, lf_scheme scheme, unsigned grid_index,
                          const abft_expectation *expected, const abft_sum *observed) {
    abft_profile profile = lf_grid_profile(grid, scheme, grid_index);
    return abft_judge(&profile, expected, observed);
}

unsigned lf_grid_raise(const lf_threshold_grid *grid, lf_scheme scheme, unsigned level,
                       const abft_expectation *expected, const abft_sum *observed) {
    if (level == LF_GRID_SIZE)
        return level;
    abft_verdict verdict = judge(grid, scheme, level, expected, observed);
    if (!abft_fires(verdict))
        return level;
    // But for its share due to underflow, a threshold is proportional to its scale. That says
    // where to ask, and spares asking unless the residual lies right at a threshold.
    double reach = (double)(verdict.residual / verdict.threshold) * lf_grid_scales[level];
    unsigned guess = thresholds_below(1, reach);
    if (guess > level && expected->underflow < NEGLIGIBLE * verdict.threshold &&
        reach > lf_grid_scales[guess - 1] * (1 + 2 * NEGLIGIBLE) &&
        (guess == LF_GRID_SIZE || reach < lf_grid_scales[guess] * (1 - 2 * NEGLIGIBLE)))
        return guess;
    unsigned least = level + 1;
    level = guess > least ? guess : least;
    while (level < LF_GRID_SIZE && abft_fires(judge(grid, scheme, level, expected, observed)))
        least = ++level;
    while (level > least && !abft_fires(judge(grid, scheme, level - 1, expected, observed)))
        level--;
    return level;
}
