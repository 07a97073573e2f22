// The files that matrices are read from.
#ifndef BASE_IO_MATRIX_READ_H
#define BASE_IO_MATRIX_READ_H

#include "base/io/matrix.h"

// Reads Matrix Market, .npy or CSV. Each value is rounded once, to `format`, and must be finite.
bool lf_matrix_read(const char *path, lf_format format, lf_matrix *matrix, lf_error *err);

// The same for a factor of a dot unit's product. Refuses what would pass for other values: integers
// as wide as the format, which may be its raw bits, and a tensor that mostly rounds to 0.
bool lf_tensor_read(const char *path, lf_format format, lf_matrix *matrix, lf_error *err);

#endif
