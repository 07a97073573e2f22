#include "tests/abft/random_routine.h"

#include <dlfcn.h>
#include <string.h>

static abft_number draw_scalar(lf_random *random, bool is_complex) {
    static const double values[] = {0, 1, 1, -1, 0.75, -1234.5};
    return (abft_number){values[between(random, 0, 5)],
                         is_complex ? values[between(random, 0, 5)] : 0};
}

static void draw_arguments(abft_arguments *call, int least, int most, lf_random *random) {
    bool is_complex = abft_is_complex(call->type);
    for (const char *letter = abft_routines[call->routine].signature; *letter; letter++) {
        int coin = between(random, 0, 1), trans = between(random, ABFT_NO_TRANS, ABFT_CONJ_TRANS);
        int size = between(random, least, most);
        abft_number scalar = draw_scalar(random, is_complex && *letter >= 'a');
        call->side = *letter == 's' ? ABFT_LEFT + coin : call->side;
        call->triangle = *letter == 'u' ? ABFT_UPPER_HALF + coin : call->triangle;
        call->diagonal = *letter == 'd' ? ABFT_NON_UNIT + coin : call->diagonal;
        call->trans_a = *letter == 't' ? trans : call->trans_a;
        call->trans_b = *letter == 'T' ? trans : call->trans_b;
        call->m = *letter == 'm' ? size : call->m;
        call->n = *letter == 'n' ? size : call->n;
        call->k = *letter == 'k' ? size : call->k;
        call->alpha = (*letter | 0x20) == 'x' ? scalar : call->alpha;
        call->beta = (*letter | 0x20) == 'y' ? scalar : call->beta;
    }
}

static bool find_entry(abft_entry *entry, bool cblas) {
    char name[64];
    snprintf(name, sizeof name, "%s%c%s%s", cblas ? "cblas_" : "", abft_type_letter(entry->type),
             abft_routines[entry->routine].stem, cblas ? "" : "_");
    entry->function = (void (*)(void))dlsym(RTLD_DEFAULT, name);
    entry->fortran = !cblas;
    return entry->function;
}

bool routine_problem_new(routine_problem *self, abft_routine_id routine, abft_type type, int least,
                         int most, lf_random *random) {
    const abft_routine *row = &abft_routines[routine];
    self->entry = (abft_entry){.routine = routine, .type = type};
    // LAPACK has a complex symv, which the table has not.
    if (!row->describe || (routine == ABFT_ROUTINE_symv && abft_is_complex(type)) ||
        abft_is_batch(routine) ||
        !((between(random, 0, 1) && find_entry(&self->entry, true)) ||
          find_entry(&self->entry, false))) {
        return false;
    }
    size_t room = (size_t)(most + 3) * (size_t)(most + 3) * 2 * sizeof(double);
    self->size = ABFT_MATRICES * room;
    self->memory = allocate(self->size);
    abft_arguments *call = &self->call;
    do {
        *call = abft_default_arguments(routine, type);
        call->layout -= !self->entry.fortran && row->has_layout ? between(random, 0, 1) : 0;
        draw_arguments(call, least, most, random);
        for (unsigned i = 0; i < ABFT_MATRICES; i++) {
            call->matrices[i] = self->memory + i * room;
            call->leading[i] = most + 1;
        }
        abft_describe(call, call, 0, &self->description);
    } while (self->description.invalid);
    for (unsigned i = 0; i < ABFT_MATRICES; i++) {
        if (self->description.access[i] || self->description.is_vector[i]) {
            call->leading[i] =
                abft_tight_leading(call, &self->description, i) + between(random, 0, 2);
        }
    }
    for (int i = 0; i < call->n; i++) {
        self->pivots[i] = between(random, i + 1, (int)call->n);
    }
    self->info = 0;
    call->pivots = self->pivots;
    call->info = strchr(row->signature, 'i') ? &self->info : NULL;
    abft_describe(call, call, 0, &self->description);
    return true;
}

static void make_dominant(const abft_operand *a, double scale) {
    abft_view memory = abft_memory_of(*a);
    for (size_t i = 0; i < memory.rows * memory.columns; i++) {
        size_t row = i / memory.columns, column = i % memory.columns;
        abft_put(&memory, row, column,
                 abft_get(&memory, row, column) / (double)(memory.rows + memory.columns));
    }
    for (size_t i = 0; i < abft_min(a->real.rows, a->real.columns); i++) {
        abft_put(&a->real, i, i, abft_get(&a->real, i, i) + 2 * scale);
    }
}

void routine_problem_fill(routine_problem *self, family kind, const double scales[ABFT_MATRICES],
                          bool dominant, lf_random *random) {
    const abft_description *description = &self->description;
    for (unsigned i = 0; i < ABFT_MATRICES; i++) {
        if (!(description->access[i] & ABFT_READ)) {
            // Some kernels of OpenBLAS read the factors despite alpha = 0.
            if (!description->access[i] && self->call.routine == ABFT_ROUTINE_gemm && dominant) {
                memset(self->call.matrices[i], 0, self->size / ABFT_MATRICES);
            }
            continue;
        }
        abft_operand stored = description->stored[i];
        fill(abft_memory_of(stored), kind, scales[i], random);
        if (i == ABFT_A && dominant && description->relations[0].solves) {
            make_dominant(&stored, scales[i]);
        }
        // What the routine must not read.
        for (size_t at = 0; stored.triangle && at < stored.real.rows * stored.real.columns; at++) {
            size_t row = at / stored.real.columns, column = at % stored.real.columns;
            abft_span span = abft_stored_columns(&stored, row, stored.form != ABFT_UNIT_DIAGONAL);
            if (column < span.first || column >= span.end) {
                abft_put(&stored.real, row, column, NAN);
            }
        }
    }
}
