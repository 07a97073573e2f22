// The screen's checksums of one product, computed with vector code on one thread or several.
#ifndef ABFT_LIB_CPU_CHECKSUMS_H
#define ABFT_LIB_CPU_CHECKSUMS_H

#include "abft/lib/cpu/buffer.h"
#include "abft/lib/cpu/sweep.h"

enum { ABFT_MOST_THREADS = 64, ABFT_PANEL_DEPTH = 1024 };
enum { ABFT_OF_FACTORS, ABFT_OF_RESULT, ABFT_OF_ADDENDS, ABFT_KINDS = ABFT_OF_ADDENDS + 2 };

// What one thread has added up.
typedef struct {
    abft_table lines[ABFT_KINDS][ABFT_SIDES];
    abft_table panel[ABFT_SIDES]; // the encoded factors: b's row sums, a's column sums
} abft_tables;

typedef struct {
    const abft_kernels *kernels;
    size_t panel_depth; // the factors are encoded and multiplied out in slices this deep
    abft_buffer memory, shares;
    const abft_product *product;
    size_t partition, threads;
    abft_tables *tables; // one for each thread; the first ends up with the totals
} abft_checksums;

// The product must not be empty, and is used until the next call. False if memory is short.
bool abft_checksums_plan(abft_checksums *checksums, const abft_product *product, size_t partition,
                         size_t threads);
void abft_checksums_release(abft_checksums *checksums);

// Sums the inputs, and the result.
void abft_checksums_encode(abft_checksums *checksums);
void abft_checksums_observe(abft_checksums *checksums);

abft_line_sums abft_checksums_line(const abft_checksums *checksums, abft_side side, size_t line,
                                   size_t part);

#endif
