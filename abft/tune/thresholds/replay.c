#include "abft/tune/thresholds/replay.h"

#include "base/base.h"

enum { ROWS, COLUMNS };

static const lf_stage reference_stages[] = {LF_ROW_REFERENCES, LF_COLUMN_REFERENCES};
static const lf_stage check_stages[] = {LF_ROW_CHECKS, LF_COLUMN_CHECKS};

static void rank_residuals(lf_replay *replay, int side, const double *residuals, size_t count) {
    double largest = 0, second = 0;
    for (size_t line = 0; line < count; line++) {
        double residual = lf_magnitude(residuals[line]);
        second = LF_MAX(second, LF_MIN(residual, largest));
        if (residual >= largest) {
            largest = residual;
            replay->clean[side].line = line;
        }
    }
    replay->clean[side].largest = largest;
    replay->clean[side].second = second;
}

bool lf_replay_prepare(lf_replay *replay, lf_error *err) {
    const lf_product *product = replay->product;
    rank_residuals(replay, ROWS, product->residuals, product->shape.rows);
    rank_residuals(replay, COLUMNS, product->residuals + product->shape.rows,
                   product->shape.columns);
    if (replay->judges_library && lf_is_blocked(&product->blocking))
        return lf_guard_checks_make(&replay->guard, product, err);
    return !replay->judges_library ||
           lf_library_checks_make(&replay->library, product, replay->grid->partition, err);
}

void lf_replay_free(lf_replay *replay) {
    lf_library_checks_free(&replay->library);
    lf_guard_checks_free(&replay->guard);
}

// The largest residual of a side, if one line's becomes `residual`.
static double side_with(const lf_replay *replay, int side, size_t line, double residual) {
    double others =
        line == replay->clean[side].line ? replay->clean[side].second : replay->clean[side].largest;
    return fmax(others, lf_magnitude(residual));
}

static double residual_with(const lf_replay *replay, int side, size_t line, const double *input,
                            double value) {
    lf_chain check = lf_product_chain(replay->product, check_stages[side], line);
    return lf_chain_value_with(&check, input, value);
}

// A wrong row sum of B enters every row's reference; a wrong column sum of A, every column's.
static double side_after_encoding(const lf_replay *replay, int side, const double *sum,
                                  double value) {
    double largest = 0;
    lf_stage stage = reference_stages[side];
    for (size_t line = 0; line < lf_product_chain_count(replay->product, stage); line++) {
        lf_chain reference = lf_product_chain(replay->product, stage, line);
        double wrong = lf_chain_value_with(&reference, sum, value);
        largest =
            fmax(largest, lf_magnitude(residual_with(replay, side, line, reference.out, wrong)));
    }
    return largest;
}

static double largest_residual(const lf_replay *replay, lf_stage stage, size_t chain,
                               const double *out, double value) {
    if (stage == LF_MULTIPLY) {
        size_t row = chain / replay->product->shape.columns;
        size_t column = chain % replay->product->shape.columns;
        return fmax(
            side_with(replay, ROWS, row, residual_with(replay, ROWS, row, out, value)),
            side_with(replay, COLUMNS, column, residual_with(replay, COLUMNS, column, out, value)));
    }
    bool on_rows = stage == LF_ENCODE_B || stage == LF_ROW_REFERENCES || stage == LF_ROW_CHECKS;
    int side = on_rows ? ROWS : COLUMNS;
    double struck = 0;
    if (stage == check_stages[side])
        struck = side_with(replay, side, chain, value);
    else if (stage == reference_stages[side])
        struck = side_with(replay, side, chain, residual_with(replay, side, chain, out, value));
    else
        struck = side_after_encoding(replay, side, out, value);
    return fmax(struck, replay->clean[!side].largest);
}

// Only the two checks that cover the element count: the library repairs nothing elsewhere.
static void judge_as_library(const lf_replay *replay, size_t element, double clean, double value,
                             lf_effect *effect) {
    size_t columns = replay->product->shape.columns;
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        const lf_library_check *check =
            lf_library_check_of(&replay->library, side, element / columns, element % columns);
        abft_sum observed = check->observed;
        abft_sum_replace(&observed, clean, value);
        for (lf_scheme scheme = LF_CONSTANT; scheme < LF_SCHEME_COUNT; scheme++)
            effect->levels[scheme] = (uint8_t)lf_grid_raise(
                replay->grid, scheme, effect->levels[scheme], &check->expected, &observed);
    }
}

lf_effect lf_replay_effect(const lf_replay *replay, lf_stage stage, size_t chain, double value) {
    const double *out = lf_product_chain(replay->product, stage, chain).out;
    lf_effect effect = {.harm = LF_UNCHANGED};
    if (stage == LF_MULTIPLY && !lf_identical(value, *out)) {
        effect.error = lf_magnitude(value - *out);
        effect.harm = effect.error > replay->tolerance ? LF_ABOVE_TOLERANCE : LF_WITHIN_TOLERANCE;
    }
    if (lf_replay_judges(replay, LF_PAPER, stage))
        effect.levels[LF_PAPER] = (uint8_t)lf_grid_paper_level(
            replay->grid, largest_residual(replay, stage, chain, out, value));
    if (lf_replay_judges(replay, LF_CONSTANT, stage))
        judge_as_library(replay, chain, *out, value, &effect);
    else if (lf_replay_judges(replay, LF_ADAPTIVE, stage))
        effect.levels[LF_ADAPTIVE] = (uint8_t)lf_grid_share_level(
            lf_guard_share_with(&replay->guard, chain / replay->product->shape.columns,
                                chain % replay->product->shape.columns, value));
    return effect;
}
