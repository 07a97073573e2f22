#include "abft/tune/ladder.h"

const char *const lf_scheme_names[] = {"paper", "constant", "rigorous", "adaptive"};

#define NEGLIGIBLE 1e-9

// Fine where false alarms end, coarse where only the missed errors grow.
const double lf_rung_scales[] = {
    0.125,  0.15,   0.175,  0.2,    0.25,   0.3,    0.35,   0.4,    0.5,   0.6,  0.7,
    0.85,   1,      1.2,    1.4,    1.7,    2,      2.4,    2.8,    3.4,   4,    5,
    6,      7,      8,      16,     32,     64,     128,    256,    512,   1024, 0x1p13,
    0x1p16, 0x1p19, 0x1p22, 0x1p25, 0x1p28, 0x1p31, 0x1p34, 0x1p37, 0x1p40};

abft_profile lf_ladder_profile(const lf_ladder *ladder, lf_scheme scheme, unsigned rung) {
    static const abft_threshold kinds[] = {[LF_CONSTANT] = ABFT_THRESHOLD_CONSTANT,
                                           [LF_RIGOROUS] = ABFT_THRESHOLD_RIGOROUS,
                                           [LF_ADAPTIVE] = ABFT_THRESHOLD_ADAPTIVE};
    return (abft_profile){.format = ladder->format,
                          .threshold = kinds[scheme],
                          .value = lf_ladder_value(ladder, scheme, rung),
                          .partition = ladder->partition,
                          .summation = ABFT_SUMMATION_SEQUENTIAL};
}

static unsigned rungs_below(double unit, double value) {
    unsigned low = 0, high = LF_RUNG_COUNT;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (value > lf_scaled(unit, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

unsigned lf_ladder_paper_level(const lf_ladder *ladder, double residual) {
    return rungs_below(ladder->units[LF_PAPER], residual);
}

static abft_verdict judge(const lf_ladder *ladder, lf_scheme scheme, unsigned rung,
                          const abft_expectation *expected, const abft_sum *observed) {
    abft_profile profile = lf_ladder_profile(ladder, scheme, rung);
    return abft_judge(&profile, expected, observed);
}

unsigned lf_ladder_raise(const lf_ladder *ladder, lf_scheme scheme, unsigned level,
                         const abft_expectation *expected, const abft_sum *observed) {
    if (level == LF_RUNG_COUNT)
        return level;
    abft_verdict verdict = judge(ladder, scheme, level, expected, observed);
    if (!abft_fires(verdict))
        return level;
    // But for its share due to underflow, a threshold is proportional to its scale. That says
    // where to ask, and spares asking unless the residual lies right at a rung.
    double reach = (double)(verdict.residual / verdict.threshold) * lf_rung_scales[level];
    unsigned guess = rungs_below(1, reach);
    if (guess > level && expected->underflow < NEGLIGIBLE * verdict.threshold &&
        reach > lf_rung_scales[guess - 1] * (1 + 2 * NEGLIGIBLE) &&
        (guess == LF_RUNG_COUNT || reach < lf_rung_scales[guess] * (1 - 2 * NEGLIGIBLE)))
        return guess;
    unsigned least = level + 1;
    level = guess > least ? guess : least;
    while (level < LF_RUNG_COUNT && abft_fires(judge(ladder, scheme, level, expected, observed)))
        least = ++level;
    while (level > least && !abft_fires(judge(ladder, scheme, level - 1, expected, observed)))
        level--;
    return level;
}
