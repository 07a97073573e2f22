// Tells a matrix file's form by its content, and reads .npy.
#include "base/io/matrix_read.h"

#include "base/io/matrix_formats.h"
#include "base/io/npy.h"
#include "base/io/text.h"
#include "base/memory.h"

#include <fnmatch.h>
#include <math.h>

static const size_t max_file_size = (size_t)1 << 31;

// Integers of `refused_bits` are refused.
static bool read_npy(const char *path, const char *bytes, size_t size, lf_format format,
                     uint32_t refused_bits, lf_matrix *matrix, lf_error *err) {
    lf_npy npy;
    if (!lf_npy_open(path, bytes, size, &npy, err))
        return false;
    const lf_npy_field *type = npy.fields;
    if ((type->kind == 'i' || type->kind == 'u') && 8 * type->size == refused_bits)
        return LF_FAIL(err,
                       "%s holds %u-bit integers, which could be raw bits or values; save the "
                       "values as floats, as x.float() gives them",
                       path, refused_bits);
    if (!lf_matrix_check_shape(npy.rows, npy.columns, err)) {
        lf_error_prefix(err, "%s", path);
        return false;
    }
    *matrix = (lf_matrix){.rows = npy.rows, .columns = npy.columns};
    if (!LF_NEW(matrix->values, npy.rows * npy.columns, err))
        return false;
    for (size_t i = 0; i < npy.rows * npy.columns; i++) {
        size_t row = i / npy.columns, column = i % npy.columns;
        uint64_t bits = 0;
        if (!lf_npy_number(&npy, row, column, format, &bits, err))
            return false;
        matrix->values[i] = lf_float_value(format, bits);
        if (!lf_matrix_check_value(matrix->values[i], format, err)) {
            lf_error_prefix(err, "%s: element [%zu, %zu]", path, row, column);
            return false;
        }
    }
    return true;
}

static bool read_content(const char *path, char *bytes, size_t size, lf_format format,
                         uint32_t refused_bits, lf_matrix *matrix, lf_error *err) {
    if (lf_is_npy(bytes, size))
        return read_npy(path, bytes, size, format, refused_bits, matrix, err);
    return lf_is_matrix_market(bytes) ? lf_matrix_from_market(path, bytes, format, matrix, err)
                                      : lf_matrix_from_csv(path, bytes, format, matrix, err);
}

static bool read_file(const char *path, lf_format format, uint32_t refused_bits, lf_matrix *matrix,
                      lf_error *err) {
    size_t size = 0;
    *matrix = (lf_matrix){0};
    char *bytes = lf_read_text_or_binary(path, LF_NPY_MAGIC, max_file_size, &size, err);
    bool ok = bytes && read_content(path, bytes, size, format, refused_bits, matrix, err);
    if (!bytes && fnmatch("*.@(npz|pt|pth|safetensors)", path, FNM_EXTMATCH) == 0)
        lf_error_set(err, LF_ERROR_FAILED,
                     "%s: such a file is not read; save one matrix with numpy.save", path);
    free(bytes);
    return ok;
}

static bool discard(lf_matrix *matrix) {
    free(matrix->values);
    *matrix = (lf_matrix){0};
    return false;
}

bool lf_matrix_read(const char *path, lf_format format, lf_matrix *matrix, lf_error *err) {
    return read_file(path, format, 0, matrix, err) || discard(matrix);
}

static bool round_tensor(const char *path, lf_format format, lf_matrix *matrix, lf_error *err) {
    char name[LF_FORMAT_NAME_SIZE];
    lf_format_name(format, name);
    size_t nonzero = 0, lost = 0;
    for (size_t i = 0; i < matrix->rows * matrix->columns; i++) {
        double value = matrix->values[i];
        matrix->values[i] = lf_float_value(format, lf_float_bits(format, value));
        if (!isfinite(matrix->values[i]))
            return LF_FAIL(err,
                           "%s: element [%zu, %zu]: %g is too large for %s; scale the tensor first",
                           path, i / matrix->columns, i % matrix->columns, value, name);
        nonzero += value != 0;
        lost += value != 0 && matrix->values[i] == 0;
    }
    return 2 * lost <= nonzero ||
           LF_FAIL(err,
                   "%s: %zu of the %zu nonzero values round to 0 in %s; scale the tensor first, or "
                   "round it yourself if that is meant",
                   path, lost, nonzero, name);
}

bool lf_tensor_read(const char *path, lf_format format, lf_matrix *matrix, lf_error *err) {
    return (read_file(path, LF_BINARY64, format.bits, matrix, err) &&
            round_tensor(path, format, matrix, err)) ||
           discard(matrix);
}
