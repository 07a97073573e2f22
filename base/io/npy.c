#include "base/io/npy.h"

#include "base/io/number.h"
#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAGIC_SIZE = 6, MAX_HEADER = 16384 };

// The header is a Python dictionary: {'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }
static bool take(const char **at, const char *token) {
    *at += strspn(*at, " \t\n");
    bool found = strncmp(*at, token, strlen(token)) == 0;
    *at += found ? strlen(token) : 0;
    return found;
}

// A longer string is cut to fit.
static bool take_string(const char **at, char *text, size_t size) {
    if (!take(at, "'") && !take(at, "\""))
        return false;
    const char *end = strchr(*at, (*at)[-1]);
    if (!end)
        return false;
    snprintf(text, size, "%.*s", (int)(end - *at), *at);
    *at = end + 1;
    return true;
}

static bool damaged(lf_error *err) {
    return LF_FAIL(err, "the .npy header is damaged");
}

static bool take_type(const char **at, lf_npy *npy, lf_npy_field *field, lf_error *err) {
    char type[16] = "";
    if (!take_string(at, type, sizeof type))
        return damaged(err);
    field->big_endian = type[0] == '>';
    field->kind = type[1];
    if (field->kind == 'c')
        return LF_FAIL(err, "complex data is not supported");
    const char *sizes = field->kind == 'f' ? "248" : field->kind == 'b' ? "1" : "1248";
    if (strlen(type) != 3 || !strchr("<>|=", type[0]) || !strchr("fiub", field->kind) ||
        !strchr(sizes, type[2]))
        return LF_FAIL(err, "the type '%s' is not supported; use floats or integers up to 64 bits",
                       type);
    field->size = (size_t)(type[2] - '0');
    field->offset = npy->item_size;
    npy->item_size += field->size;
    return true;
}

static bool take_description(const char **at, lf_npy *npy, size_t *field_count, lf_error *err) {
    npy->item_size = *field_count = 0;
    npy->records = take(at, "[");
    if (!npy->records)
        return take_type(at, npy, &npy->fields[0], err);
    while (take(at, "(")) {
        if (*field_count == LF_NPY_MAX_FIELDS)
            return LF_FAIL(err, "records have more than %d fields", LF_NPY_MAX_FIELDS);
        lf_npy_field *field = &npy->fields[(*field_count)++];
        if (!take_string(at, field->name, sizeof field->name) || !take(at, ","))
            return damaged(err);
        if (!take_type(at, npy, field, err))
            return false;
        if (!take(at, ")"))
            return LF_FAIL(err, "the field '%s' is not a single number", field->name);
        take(at, ",");
    }
    return take(at, "]") || damaged(err);
}

static bool take_shape(const char **at, size_t shape[2], size_t *dimensions, lf_error *err) {
    if (!take(at, "("))
        return damaged(err);
    for (*dimensions = 0; !take(at, ")"); ++*dimensions) {
        if (!isdigit((unsigned char)**at))
            return damaged(err);
        if (*dimensions == 2)
            return LF_FAIL(err, "the array has more than two dimensions; reshape it first");
        char *end = NULL;
        shape[*dimensions] = strtoull(*at, &end, 10);
        *at = end;
        take(at, "L"); // from Python 2
        take(at, ",");
    }
    return *dimensions > 0 || LF_FAIL(err, "this is a single number, not an array");
}

static bool read_header(const char *at, lf_npy *npy, lf_error *err) {
    size_t shape[2] = {0}, dimensions = 0, field_count = 0;
    char key[16] = "";
    bool ordered = false;
    if (!take(&at, "{"))
        return damaged(err);
    for (bool ok = false; !take(&at, "}"); take(&at, ",")) {
        if (!take_string(&at, key, sizeof key) || !take(&at, ":"))
            return damaged(err);
        if (strcmp(key, "descr") == 0) {
            ok = take_description(&at, npy, &field_count, err);
        } else if (strcmp(key, "shape") == 0) {
            ok = take_shape(&at, shape, &dimensions, err);
        } else {
            npy->fortran_order = take(&at, "True");
            ordered = strcmp(key, "fortran_order") == 0;
            ok = (ordered && (npy->fortran_order || take(&at, "False"))) || damaged(err);
        }
        if (!ok)
            return false;
    }
    if (!ordered || dimensions == 0 || npy->item_size == 0)
        return damaged(err);
    if (npy->records && dimensions == 2)
        return LF_FAIL(err, "an array of records must have one dimension");
    npy->rows = shape[0];
    npy->columns = npy->records ? field_count : dimensions == 2 ? shape[1] : 1;
    return true;
}

static uint64_t load(const unsigned char *bytes, size_t size, bool big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static bool check_size(const lf_npy *npy, size_t present, lf_error *err) {
    size_t items = 0, needed = 0;
    if (__builtin_mul_overflow(npy->rows, npy->records ? 1 : npy->columns, &items) ||
        __builtin_mul_overflow(items, npy->item_size, &needed) || needed > present)
        return LF_FAIL(err, "the file is cut short: %zu bytes cannot hold %zu x %zu numbers",
                       present, npy->rows, npy->columns);
    return needed == present ||
           LF_FAIL(err, "%zu bytes follow the array; save one array in a file", present - needed);
}

static bool open_array(const unsigned char *bytes, size_t size, lf_npy *npy, lf_error *err) {
    if (size < MAGIC_SIZE + 6)
        return damaged(err);
    unsigned version = bytes[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return LF_FAIL(err, ".npy version %u is not supported", version);
    size_t width = version == 1 ? 2 : 4, start = MAGIC_SIZE + 2 + width;
    size_t length = load(bytes + start - width, width, false);
    if (length >= MAX_HEADER || length > size - start)
        return damaged(err);
    char header[MAX_HEADER] = "";
    memcpy(header, bytes + start, length);
    npy->data = bytes + start + length;
    return read_header(header, npy, err) && check_size(npy, size - start - length, err);
}

bool lf_is_npy(const char *bytes, size_t size) {
    return size >= MAGIC_SIZE && memcmp(bytes, LF_NPY_MAGIC, MAGIC_SIZE) == 0;
}

bool lf_npy_open(const char *path, const char *bytes, size_t size, lf_npy *npy, lf_error *err) {
    *npy = (lf_npy){.path = path};
    if (open_array((const unsigned char *)bytes, size, npy, err))
        return true;
    lf_error_prefix(err, "%s", path);
    return false;
}

const lf_npy_field *lf_npy_column(const lf_npy *npy, size_t column) {
    return &npy->fields[npy->records ? column : 0];
}

uint64_t lf_npy_bits(const lf_npy *npy, size_t row, size_t column) {
    const lf_npy_field *field = lf_npy_column(npy, column);
    size_t item = npy->records         ? row
                  : npy->fortran_order ? column * npy->rows + row
                                       : row * npy->columns + column;
    return load(npy->data + item * npy->item_size + field->offset, field->size, field->big_endian);
}

bool lf_npy_number(const lf_npy *npy, size_t row, size_t column, lf_format format, uint64_t *words,
                   lf_error *err) {
    const lf_npy_field *field = lf_npy_column(npy, column);
    uint64_t bits = lf_npy_bits(npy, row, column), sign = 0x80;
    for (size_t byte = 1; byte < field->size; byte++)
        sign <<= 8;
    lf_format stored = field->size == 8   ? LF_BINARY64
                       : field->size == 4 ? LF_BINARY32
                                          : LF_BINARY16;
    if (field->kind == 'f' && lf_format_is_float(format)) {
        bool same = memcmp(&stored, &format, sizeof format) == 0;
        *words = same ? bits : lf_float_bits(format, lf_float_value(stored, bits));
        return true;
    }
    // By way of exact text, since a 64-bit integer would be rounded twice through a double.
    char text[40];
    if (field->kind == 'f')
        snprintf(text, sizeof text, "%a", lf_float_value(stored, bits));
    else if (field->kind == 'i' && bits & sign)
        snprintf(text, sizeof text, "-%" PRIu64, 2 * sign - bits);
    else
        snprintf(text, sizeof text, "%" PRIu64, bits);
    if (lf_number_parse(text, format, words, err))
        return true;
    lf_error_prefix(err, "%s: element [%zu, %zu]", npy->path, row, column);
    return false;
}
