#include "abft/lib/checksums/checksums.h"

#include "abft/lib/runtime/pool.h"

#include <string.h>

static size_t place(abft_table *table, size_t parts, size_t lines, double *memory, size_t used) {
    *table = abft_table_shape(parts, lines);
    table->values = memory ? memory + used : NULL;
    return used + abft_table_size(table);
}

// Returns the doubles needed. Without memory it only measures.
static size_t lay_out(const abft_checksums *checksums, abft_tables *tables, double *memory) {
    const abft_product *product = checksums->product;
    size_t used = 0, lengths[ABFT_SIDES] = {product->c.rows, product->c.columns};
    size_t depth = abft_min(checksums->panel_depth, product->a.columns);
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        size_t parts = abft_parts(lengths[!side], checksums->partition);
        for (unsigned kind = 0; kind < ABFT_OF_ADDENDS + product->addend_count; kind++) {
            used = place(&tables->lines[kind][side], parts, lengths[side], memory, used);
        }
        used = place(&tables->panel[side], parts, depth, memory, used);
    }
    return used;
}

bool abft_checksums_plan(abft_checksums *checksums, const abft_product *product, size_t partition,
                         size_t threads) {
    size_t m = product->c.rows, n = product->c.columns;
    size_t elements = m * n + (m + n) * product->a.columns;
    checksums->product = product;
    checksums->partition = partition ? partition : SIZE_MAX;

    // Each thread has tables of its own, which small partitions and thin matrices make large.
    abft_tables measured;
    size_t size = lay_out(checksums, &measured, NULL);
    checksums->threads = abft_shares_for(elements, abft_min(threads, elements / (3 * size + 1)));
    if (!abft_reserve(&checksums->memory, size, checksums->threads * sizeof(double)) ||
        !abft_reserve(&checksums->shares, checksums->threads, sizeof(abft_tables))) {
        return false;
    }
    checksums->tables = checksums->shares.data;
    for (size_t share = 0; share < checksums->threads; share++) {
        lay_out(checksums, &checksums->tables[share],
                (double *)checksums->memory.data + share * size);
    }
    return true;
}

void abft_checksums_release(abft_checksums *checksums) {
    abft_release(&checksums->memory);
    abft_release(&checksums->shares);
}

static void clear(const abft_table tables[ABFT_SIDES]) {
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        memset(tables[side].values, 0, abft_table_size(&tables[side]) * sizeof(double));
    }
}

typedef struct {
    const abft_checksums *checksums;
    unsigned kind;
} gathering;

// Each share adds up some of the lines, from the tables of all.
static void gather_share(void *context, size_t share) {
    const gathering *job = context;
    const abft_checksums *checksums = job->checksums;
    for (abft_side side = 0; side < ABFT_SIDES; side++) {
        const abft_table *total = &checksums->tables[0].lines[job->kind][side];
        size_t groups = total->pitch / ABFT_MERGED_AT_ONCE;
        size_t first = groups * share / checksums->threads * ABFT_MERGED_AT_ONCE;
        size_t end = groups * (share + 1) / checksums->threads * ABFT_MERGED_AT_ONCE;
        for (size_t part = 0; part < total->parts; part++) {
            abft_sums to = abft_table_at(total, part, first);
            for (size_t other = 1; other < checksums->threads; other++) {
                abft_sums from =
                    abft_table_at(&checksums->tables[other].lines[job->kind][side], part, first);
                checksums->kernels->merge(&to, &from, end - first);
            }
        }
    }
}

static void gather(const abft_checksums *checksums, unsigned kind) {
    if (checksums->threads > 1) {
        abft_run_shares(gather_share, &(gathering){checksums, kind}, checksums->threads);
    }
}

static void sum_matrix(const abft_checksums *checksums, size_t share, abft_view matrix,
                       unsigned kind, const abft_view *copy) {
    const abft_table *sums = checksums->tables[share].lines[kind];
    abft_sweeper sweeper = {checksums->kernels, checksums->partition, share, checksums->threads,
                            .copy = copy};
    clear(sums);
    abft_sweep(&sweeper, matrix, (abft_target){&sums[ABFT_ROWS], NULL},
               (abft_target){&sums[ABFT_COLUMNS], NULL});
}

// Each factor needs the other's sums, so one of them is read twice. That is the one whose slice
// lies in long runs of memory.
static void encode_panel(const abft_checksums *checksums, abft_tables *tables, size_t first,
                         size_t depth) {
    abft_side side = checksums->product->b.column_step == 1 ? ABFT_ROWS : ABFT_COLUMNS;
    abft_product product = abft_facing(checksums->product, side);
    abft_view a = abft_block(product.a, 0, first, product.a.rows, depth);
    abft_view b = abft_block(product.b, first, 0, depth, product.b.columns);
    const abft_table *expected = tables->lines[ABFT_OF_FACTORS], *panel = tables->panel;
    abft_sweeper sweeper = {checksums->kernels, checksums->partition, .shares = 1,
                            .fingerprint = &tables->fingerprint};
    abft_target none = {0};
    if (checksums->bits_only) {
        abft_sweep(&sweeper, b, none, none);
        abft_sweep(&sweeper, a, none, none);
        return;
    }
    clear(panel);
    abft_sweep(&sweeper, b, (abft_target){&panel[side], NULL}, none);
    abft_sweep(&sweeper, a, (abft_target){&expected[side], &panel[side]},
               (abft_target){&panel[!side], NULL});
    sweeper.fingerprint = NULL;
    abft_sweep(&sweeper, b, none, (abft_target){&expected[!side], &panel[!side]});
}

static void encode_share(void *context, size_t share) {
    const abft_checksums *checksums = context;
    const abft_product *product = checksums->product;
    abft_tables *tables = &checksums->tables[share];
    size_t inner = product->a.columns;
    size_t end = inner * (share + 1) / checksums->threads, depth = checksums->panel_depth;
    if (!checksums->bits_only) {
        clear(tables->lines[ABFT_OF_FACTORS]);
    }
    tables->fingerprint = 0;
    for (size_t first = inner * share / checksums->threads; first < end; first += depth) {
        encode_panel(checksums, tables, first, abft_min(depth, end - first));
    }
    for (unsigned i = 0; i < product->addend_count && !checksums->bits_only; i++) {
        bool saving = i == 0 && checksums->saves_result;
        sum_matrix(checksums, share, saving ? product->c : product->addends[i], ABFT_OF_ADDENDS + i,
                   saving ? &product->addends[0] : NULL);
    }
}

static uint64_t read_inputs(abft_checksums *checksums, bool bits_only) {
    checksums->bits_only = bits_only;
    abft_run_shares(encode_share, checksums, checksums->threads);
    uint64_t fingerprint = 0;
    for (size_t share = 0; share < checksums->threads; share++) {
        fingerprint += checksums->tables[share].fingerprint;
    }
    return fingerprint;
}

uint64_t abft_checksums_encode(abft_checksums *checksums) {
    uint64_t fingerprint = read_inputs(checksums, false);
    checksums->saves_result = false;
    gather(checksums, ABFT_OF_FACTORS);
    for (unsigned i = 0; i < checksums->product->addend_count; i++) {
        gather(checksums, ABFT_OF_ADDENDS + i);
    }
    return fingerprint;
}

uint64_t abft_checksums_fingerprint(abft_checksums *checksums) {
    return read_inputs(checksums, true);
}

static void observe_share(void *context, size_t share) {
    const abft_checksums *checksums = context;
    sum_matrix(checksums, share, checksums->product->c, ABFT_OF_RESULT, NULL);
}

void abft_checksums_observe(abft_checksums *checksums) {
    abft_run_shares(observe_share, checksums, checksums->threads);
    gather(checksums, ABFT_OF_RESULT);
}

static abft_moments total_at(const abft_checksums *checksums, unsigned kind, abft_side side,
                             size_t line, size_t part) {
    abft_sums sums = abft_table_at(&checksums->tables[0].lines[kind][side], part, 0);
    return abft_sums_get(&sums, line);
}

abft_line_sums abft_checksums_line(const abft_checksums *checksums, abft_side side, size_t line,
                                   size_t part) {
    abft_line_sums sums = {.factors = total_at(checksums, ABFT_OF_FACTORS, side, line, part),
                           .result = total_at(checksums, ABFT_OF_RESULT, side, line, part)};
    for (unsigned i = 0; i < checksums->product->addend_count; i++) {
        sums.addends[i] = total_at(checksums, ABFT_OF_ADDENDS + i, side, line, part);
    }
    return sums;
}

abft_line_table abft_checksums_table(const abft_checksums *checksums, const abft_profile *profile,
                                     double margin, abft_side side, size_t part) {
    const abft_product *product = checksums->product;
    const abft_tables *totals = checksums->tables;
    abft_line_table table = {product,
                             abft_table_at(&totals->lines[ABFT_OF_FACTORS][side], part, 0),
                             .result = abft_table_at(&totals->lines[ABFT_OF_RESULT][side], part, 0),
                             .lines = side == ABFT_ROWS ? product->c.rows : product->c.columns,
                             .width = margin * profile->value * ABFT_ADAPTIVE_WIDTH *
                                      abft_unit_roundoff(product->c.format),
                             .summation =
                                 (double)(profile->summation ? profile->summation : SIZE_MAX)};
    for (unsigned i = 0; i < product->addend_count; i++) {
        table.addends[i] = abft_table_at(&totals->lines[ABFT_OF_ADDENDS + i][side], part, 0);
    }
    return table;
}
