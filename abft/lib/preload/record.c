// Writes a reservoir sample of the program's factors as .npy files.
#include "abft/lib/core/mix.h"
#include "abft/lib/preload/process.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <unistd.h>

// Thresholds depend on the inner dimension, so it stays whole; rows of A and columns of B are
// taken at even steps.
enum { MOST_LINES = 256, MOST_ELEMENTS = 1 << 22, HEADER_SIZE = 128, PREAMBLE_SIZE = 10 };

static abft_view thinned(abft_view lines) {
    size_t most = abft_min(MOST_LINES, abft_parts(MOST_ELEMENTS, lines.columns));
    size_t step = abft_parts(lines.rows, most);
    lines.rows = abft_parts(lines.rows, step);
    lines.row_step *= step;
    return lines;
}

static bool write_npy(const char *path, abft_view matrix) {
    size_t size = abft_element_size(matrix.format);
    char fields[HEADER_SIZE];
    snprintf(
        fields, sizeof fields, "{'descr': '%cf%zu', 'fortran_order': False, 'shape': (%zu, %zu), }",
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', size, matrix.rows, matrix.columns);
    FILE *stream = fopen(path, "wbe");
    if (!stream) {
        return false;
    }
    fprintf(stream, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER_SIZE - PREAMBLE_SIZE, 0,
            HEADER_SIZE - PREAMBLE_SIZE - 1, fields);
    for (size_t row = 0; row < matrix.rows; row++) {
        for (size_t column = 0; column < matrix.columns; column++) {
            fwrite_unlocked(abft_address(&matrix, row, column), size, 1, stream);
        }
    }
    bool written = !ferror(stream);
    return fclose(stream) == 0 && written;
}

// Both files are complete before either replaces the sample that had the slot.
static bool write_pair(const char *folder, size_t slot, const abft_product *product) {
    abft_view factors[2] = {thinned(product->a),
                            abft_transposed(thinned(abft_transposed(product->b)))};
    char paths[2][PATH_MAX], drafts[2][PATH_MAX];
    for (int i = 0; i < 2; i++) {
        if (snprintf(paths[i], PATH_MAX, ABFT_SAMPLE_PATH, folder,
                     abft_routine_name(product->c.format), slot + 1, 'a' + i) >= PATH_MAX ||
            snprintf(drafts[i], PATH_MAX, "%s/.%c.npy", folder, 'a' + i) >= PATH_MAX) {
            return false;
        }
    }
    bool ok = write_npy(drafts[0], factors[0]) && write_npy(drafts[1], factors[1]);
    for (int i = 0; i < 2; i++) {
        ok = ok && rename(drafts[i], paths[i]) == 0;
        unlink(drafts[i]);
    }
    return ok;
}

void abft_record(const char *folder, abft_tally *tally, const abft_call *call) {
    if (!call->m || !call->n || !call->k || call->alpha == 0) {
        return;
    }
    uint64_t index = atomic_fetch_add(&tally->offered[call->format], 1);
    uint64_t slot = index < tally->samples ? index : abft_mix(index) % (index + 1);
    if (slot >= tally->samples) {
        return;
    }
    // The lock keeps the threads and processes of one run apart.
    abft_product product = abft_call_product(call);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX) != 0 || !write_pair(folder, slot, &product)) {
        atomic_fetch_add(&tally->unrecorded, 1);
    }
    if (lock >= 0) {
        flock(lock, LOCK_UN);
        close(lock);
    }
}
