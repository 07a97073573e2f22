// The rigorous bound of a line is that of all its elements together, so a permanent fault can ruin
// one of them and stay within it. Before alarms that recur are put down to rounding, the elements
// of the loudest are held against their own bounds.
#include "abft/lib/cpu/alarms.h"

// So many dot products at once use whole cache lines of b in either layout.
enum { ABREAST = 8 };

typedef struct {
    size_t column;
    double error; // relative to the size of its terms
} candidate;

// Plain doubles do, since this only chooses the element that is then computed exactly.
static void compare_block(const abft_product *line, size_t first, size_t count, candidate *worst) {
    double sums[ABREAST] = {0}, sizes[ABREAST] = {0};
    for (size_t l = 0; line->alpha != 0 && l < line->a.columns; l++) {
        double factor = abft_get(&line->a, 0, l);
        for (size_t j = 0; factor != 0 && j < count; j++) {
            double term = factor * abft_get(&line->b, l, first + j);
            sums[j] += term;
            sizes[j] += fabs(term);
        }
    }
    for (size_t j = 0; j < count; j++) {
        double sum = line->alpha * sums[j], size = fabs(line->alpha) * sizes[j];
        for (unsigned i = 0; i < line->addend_count; i++) {
            double term = line->scales[i] * abft_get(&line->addends[i], 0, first + j);
            sum += term;
            size += fabs(term);
        }
        double error = fabs(abft_get(&line->c, 0, first + j) - sum);
        if (error > worst->error * size) {
            *worst = (candidate){first + j, error / size};
        }
    }
}

static size_t worst_element(const abft_product *line) {
    candidate worst = {0};
    for (size_t first = 0; first < line->c.columns; first += ABREAST) {
        compare_block(line, first, abft_min(ABREAST, line->c.columns - first), &worst);
    }
    return worst.column;
}

static bool is_louder(abft_verdict one, abft_verdict other) {
    long double left = one.residual * other.threshold, right = other.residual * one.threshold;
    return left != right ? left > right : one.residual > other.residual;
}

static abft_alarm *loudest_suspect(const abft_inquiry *inquiry, abft_side *where) {
    abft_alarm *loudest = NULL;
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        for (size_t i = 0; i < inquiry->alarms[side].count; i++) {
            abft_alarm *alarm = &inquiry->alarms[side].items[i];
            if (alarm->verdict.finding == ABFT_SUSPECT &&
                (!loudest || is_louder(alarm->verdict, loudest->verdict))) {
                loudest = alarm;
                *where = side;
            }
        }
    }
    return loudest;
}

bool abft_audit_suspects(abft_inquiry *inquiry) {
    abft_side side = ABFT_ROWS;
    abft_alarm *alarm = loudest_suspect(inquiry, &side);
    if (!alarm || inquiry->no_memory) {
        return false;
    }
    abft_checker *checker = &inquiry->checker;
    abft_product line = abft_checked_line(checker, side, alarm->line, alarm->part);
    size_t element = worst_element(&line), at[ABFT_SIDES];
    at[side] = alarm->line;
    at[!side] = alarm->part * checker->partition + element;
    abft_expectation exact;
    if (!abft_expect_element(checker, at[ABFT_ROWS], at[ABFT_COLUMNS], &exact)) {
        inquiry->no_memory = true;
    } else if (!abft_is_plausible(&exact, abft_get(&line.c, 0, element))) {
        alarm->verdict.finding = ABFT_VIOLATED;
    }
    return alarm->verdict.finding == ABFT_VIOLATED;
}
