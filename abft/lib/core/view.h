// Matrices of either format in any layout, and the operation whose result is to be checked.
#ifndef ABFT_LIB_CORE_VIEW_H
#define ABFT_LIB_CORE_VIEW_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __CUDACC__
#define ABFT_INLINE static inline __host__ __device__
#else
#define ABFT_INLINE static inline
#endif

typedef enum { ABFT_BINARY64, ABFT_BINARY32, ABFT_FORMATS } abft_format;

// Element (i, j) is data[i * row_step + j * column_step]; one of the two steps is 1.
typedef struct {
    void *data;
    size_t rows, columns, row_step, column_step;
    abft_format format;
} abft_view;

// c = alpha a b + the sum of scales[i] addends[i]. A GEMM with beta != 0 has one addend, the old C;
// a matrix sum has two, and factors with no inner dimension.
typedef struct {
    abft_view a, b, c;
    double alpha;
    abft_view addends[2];
    double scales[2];
    unsigned addend_count;
} abft_product;

// A column check is a row check of the transposed product.
typedef enum { ABFT_ROWS, ABFT_COLUMNS, ABFT_SIDES } abft_side;

ABFT_INLINE size_t abft_min(size_t a, size_t b) {
    return a < b ? a : b;
}

ABFT_INLINE size_t abft_parts(size_t length, size_t partition) {
    return length / partition + (length % partition != 0);
}

ABFT_INLINE size_t abft_element_size(abft_format format) {
    return format == ABFT_BINARY64 ? sizeof(double) : sizeof(float);
}

// Rounding a sum, product or quotient of floats to double first does not change the float it gives.
ABFT_INLINE double abft_rounded(double value, abft_format format) {
    return format == ABFT_BINARY64 ? value : (double)(float)value;
}

// Row after row, with no gaps.
ABFT_INLINE abft_view abft_dense(const void *data, size_t rows, size_t columns,
                                 abft_format format) {
    abft_view view = {(void *)data, rows, columns, columns ? columns : 1, 1, format};
    return view;
}

ABFT_INLINE abft_view abft_transposed(abft_view view) {
    abft_view other = {view.data,        view.columns,  view.rows,
                       view.column_step, view.row_step, view.format};
    return other;
}

ABFT_INLINE void *abft_address(const abft_view *view, size_t row, size_t column) {
    size_t index = row * view->row_step + column * view->column_step;
    return (char *)view->data + index * abft_element_size(view->format);
}

ABFT_INLINE abft_view abft_block(abft_view view, size_t row, size_t column, size_t rows,
                                 size_t columns) {
    if (rows && columns) {
        view.data = abft_address(&view, row, column);
    }
    view.rows = rows;
    view.columns = columns;
    return view;
}

ABFT_INLINE double abft_get(const abft_view *view, size_t row, size_t column) {
    size_t index = row * view->row_step + column * view->column_step;
    return view->format == ABFT_BINARY64 ? ((const double *)view->data)[index]
                                         : (double)((const float *)view->data)[index];
}

ABFT_INLINE void abft_put(const abft_view *view, size_t row, size_t column, double value) {
    size_t index = row * view->row_step + column * view->column_step;
    if (view->format == ABFT_BINARY64) {
        ((double *)view->data)[index] = value;
    } else {
        ((float *)view->data)[index] = (float)value;
    }
}

// The product whose rows are the lines of `side`.
ABFT_INLINE abft_product abft_facing(const abft_product *product, abft_side side) {
    abft_product other = *product;
    if (side == ABFT_COLUMNS) {
        other.a = abft_transposed(product->b);
        other.b = abft_transposed(product->a);
        other.c = abft_transposed(product->c);
        for (unsigned i = 0; i < product->addend_count; i++) {
            other.addends[i] = abft_transposed(product->addends[i]);
        }
    }
    return other;
}

// The product that gives one block of the result.
ABFT_INLINE abft_product abft_piece(const abft_product *product, size_t row, size_t column,
                                    size_t rows, size_t columns) {
    abft_product piece = *product;
    piece.a = abft_block(product->a, row, 0, rows, product->a.columns);
    piece.b = abft_block(product->b, 0, column, product->b.rows, columns);
    piece.c = abft_block(product->c, row, column, rows, columns);
    for (unsigned i = 0; i < product->addend_count; i++) {
        piece.addends[i] = abft_block(product->addends[i], row, column, rows, columns);
    }
    return piece;
}

#endif
