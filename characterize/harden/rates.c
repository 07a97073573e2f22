#include "characterize/harden/rates.h"

#include "netlist/netlist.h"

#include <fnmatch.h>
#include <string.h>

extern const char lf_example_rates[];

enum { MOST_BYTES = 1 << 22 };
enum { TYPE, FAULT, WIDTH, FIT, FIT_PER_AREA, COLUMN_COUNT };

static const char *const column_names[] = {"type", "fault", "width", "fit", "fit_per_area"};

typedef struct {
    lf_csv csv;
    size_t columns[COLUMN_COUNT], width; // SIZE_MAX where absent
} reader;

static bool read_header(reader *self, const lf_csv_row *header, lf_error *err) {
    memset(self->columns, 0xff, sizeof self->columns);
    self->width = header->count;
    for (size_t column = 0; column < header->count; column++) {
        const char *name = lf_csv_cell(&self->csv, header, column);
        size_t known = 0;
        while (known < COLUMN_COUNT && strcasecmp(name, column_names[known]) != 0)
            known++;
        if (known == COLUMN_COUNT)
            continue;
        if (self->columns[known] != SIZE_MAX)
            return LF_FAIL(err, "two columns are named %s", column_names[known]);
        self->columns[known] = column;
    }
    return (self->columns[TYPE] != SIZE_MAX && self->columns[FAULT] != SIZE_MAX &&
            LF_MIN(self->columns[FIT], self->columns[FIT_PER_AREA]) != SIZE_MAX) ||
           LF_FAIL(err, "the header needs the columns type, fault, and fit or fit_per_area");
}

static bool read_width(const char *fault, const char *text, uint32_t *width, lf_error *err) {
    bool is_pulse = strcasecmp(fault, "pulse") == 0;
    uint64_t number = 0;
    if (!is_pulse && strcasecmp(fault, "seu") != 0)
        return LF_FAIL(err, "the fault is seu or pulse, not '%.60s'", fault);
    if (!is_pulse && *text)
        return LF_FAIL(err, "an seu has no width");
    bool ok = !is_pulse || lf_csv_count("width", text, 1, LF_MOST_PICOSECONDS, &number, err);
    *width = (uint32_t)number;
    return ok;
}

static bool read_fit(const reader *self, const lf_csv_row *row, lf_rate *rate, lf_error *err) {
    rate->per_area = *lf_csv_cell(&self->csv, row, self->columns[FIT_PER_AREA]) != '\0';
    if (rate->per_area == (*lf_csv_cell(&self->csv, row, self->columns[FIT]) != '\0'))
        return LF_FAIL(err, "give one of fit and fit_per_area");
    size_t column = self->columns[rate->per_area ? FIT_PER_AREA : FIT];
    uint64_t bits = 0;
    bool is_number = lf_csv_number(&self->csv, row, column, LF_BINARY64, &bits, err);
    memcpy(&rate->fit, &bits, sizeof rate->fit);
    return (is_number && rate->fit >= 0 && rate->fit <= 1e30) ||
           LF_FAIL(err, "'%.60s' is no rate; write one as in 4e-4",
                   lf_csv_cell(&self->csv, row, column));
}

static bool note_width(lf_rate_table *table, uint32_t width, lf_error *err) {
    size_t at = 0;
    while (at < table->width_count && table->widths[at] > width)
        at++;
    if (at < table->width_count && table->widths[at] == width)
        return true;
    if (table->width_count == LF_MOST_STRIKE_KINDS)
        return LF_FAIL(err, "the table has too many widths");
    memmove(&table->widths[at + 1], &table->widths[at],
            (table->width_count++ - at) * sizeof *table->widths);
    table->widths[at] = width;
    return true;
}

static lf_rate *row_named(const lf_rate_table *table, uint32_t width, const char *type) {
    for (lf_rate *row = table->rows; row < table->rows + table->count; row++)
        if (row->width == width && strcmp(row->type, type) == 0)
            return row;
    return NULL;
}

static bool read_rate(const reader *self, const lf_csv_row *row, lf_rate_table *table,
                      lf_error *err) {
    lf_rate rate = {.type = lf_csv_cell(&self->csv, row, self->columns[TYPE])};
    if (row->count > self->width)
        return LF_FAIL(err, "the row has more cells than the header");
    if (!*rate.type)
        return LF_FAIL(err, "the row has no type");
    if (!read_width(lf_csv_cell(&self->csv, row, self->columns[FAULT]),
                    lf_csv_cell(&self->csv, row, self->columns[WIDTH]), &rate.width, err) ||
        !read_fit(self, row, &rate, err) || !note_width(table, rate.width, err))
        return false;
    if (row_named(table, rate.width, rate.type))
        return LF_FAIL(err, "'%.100s' has that rate already", rate.type);
    table->rows[table->count++] = rate;
    return true;
}

static bool read_rows(reader *self, lf_rate_table *table, lf_error *err) {
    if (!LF_NEW(table->rows, self->csv.row_count, err))
        return false;
    for (size_t i = 0; i < self->csv.row_count; i++) {
        const lf_csv_row *row = &self->csv.rows[i];
        if (row->comment ||
            (self->width ? read_rate(self, row, table, err) : read_header(self, row, err)))
            continue;
        lf_error_set(err, LF_ERROR_FAILED, "%s:%zu: %s", table->path, row->line, err->message);
        return false;
    }
    return table->count > 0 || LF_FAIL(err, "%s lists no rates", table->path);
}

bool lf_rates_read(const char *path, lf_rate_table *table, lf_error *err) {
    reader self = {0};
    size_t size = 0;
    *table = (lf_rate_table){.path = path, .is_example = strcmp(path, "example") == 0};
    table->text = table->is_example ? lf_strdup(lf_example_rates, err)
                                    : lf_read_text(path, MOST_BYTES, &size, err);
    bool ok = table->text && lf_csv_split_words(path, table->text, &self.csv, err) &&
              read_rows(&self, table, err);
    lf_csv_free(&self.csv);
    return ok;
}

void lf_rates_free(lf_rate_table *table) {
    free(table->rows);
    free(table->text);
    *table = (lf_rate_table){0};
}

static lf_rate *row_for(const lf_rate_table *table, uint32_t width, const char *type) {
    lf_rate *found = row_named(table, width, type);
    for (lf_rate *row = table->rows; !found && row < table->rows + table->count; row++)
        if (row->width == width && fnmatch(row->type, type, FNM_NOESCAPE) == 0)
            found = row;
    return found ? found : row_named(table, width, "default");
}

bool lf_rate_of(lf_rate_table *table, uint32_t width, const lf_struck_cell *cell, double *fit,
                lf_error *err) {
    lf_rate *row = row_for(table, width, cell->type);
    char what[32] = "upsets";
    if (!row && width > 0)
        snprintf(what, sizeof what, "%u ps pulses", width);
    if (!row)
        return LF_FAIL(err, "%s has no rate of %s for %s (cell '%s'); add that type, or default",
                       table->path, what, cell->type, cell->name);
    if (row->per_area && cell->area <= 0)
        return LF_FAIL(err, "%s has a rate per area for %s, but cell '%s' has no area", table->path,
                       cell->type, cell->name);
    row->is_used = true;
    *fit = row->per_area ? row->fit * cell->area / cell->outputs : row->fit;
    return true;
}

void lf_rates_warn_unused(const lf_rate_table *table, lf_notify notify) {
    const char *first = NULL;
    size_t unused = 0;
    for (const lf_rate *row = table->rows; row < table->rows + table->count; row++)
        if (!row->is_used && strcmp(row->type, "default") != 0 && unused++ == 0)
            first = row->type;
    if (first)
        lf_notifyf(notify, "warning: %s: no cell takes %zu of its rows, such as that of '%.100s'",
                   table->path, unused, first);
}
