// Tables of numbers in text, split into cells: separated by commas, semicolons, tabs, bars or
// spaces, and quoted as in RFC 4180. What the rows and columns mean is left to the caller.
#ifndef BASE_IO_CSV_H
#define BASE_IO_CSV_H

#include "base/format.h"

// Cells are trimmed. Empty cells at a row's end, and so empty rows, are left out.
typedef struct {
    size_t line;
    size_t first, count; // in `cells`
    bool comment;        // the line starts with "# ", which NumPy also puts before its header
} lf_csv_row;

typedef struct {
    const char *path;
    char separator;
    lf_csv_row *rows;
    char **cells;
    size_t row_count, cell_count, row_capacity, cell_capacity;
    // What the numbers show, taken together.
    bool any_point, any_decimal_comma;
} lf_csv;

// Splits decoded text in place; `path` and `text` must outlive the table. Free it in any case.
bool lf_csv_split(const char *path, char *text, lf_csv *csv, lf_error *err);

// The same for a table of names under a header, whose own separator counts. Spaces separate
// nothing.
bool lf_csv_split_words(const char *path, char *text, lf_csv *csv, lf_error *err);

// Releases the rows and cells, but not the text.
void lf_csv_free(lf_csv *csv);

// "" past the row's end.
const char *lf_csv_cell(const lf_csv *csv, const lf_csv_row *row, size_t column);

// Whether a person would read the cell as a number, with thousands separators or a currency too.
bool lf_csv_looks_numeric(const char *cell);

// Whether the first cells of the rows after `header` count up from 0 or 1, as row numbers do.
bool lf_csv_is_numbered(const lf_csv *csv, const lf_csv_row *header);

// The cell as by lf_number_parse, with a decimal comma too. Where a comma or point might separate
// thousands instead, it fails. Messages give the line and column.
bool lf_csv_number(const lf_csv *csv, const lf_csv_row *row, size_t column, lf_format format,
                   uint64_t *words, lf_error *err);

// A cell as by lf_parse_count, but also 3.0, which pandas writes in a column that has gaps.
bool lf_csv_count(const char *name, const char *cell, uint64_t least, uint64_t most,
                  uint64_t *count, lf_error *err);

#endif
