#include "base/io/csv.h"

#include "base/io/number.h"
#include "base/memory.h"
#include "base/option.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

// In order of preference: "1,5;2,5" holds two numbers by semicolons and by commas alike.
static const char separators[] = ";\t|, ";

// What libcsv's callbacks work on. Cells are written back over the text that they came from.
typedef struct {
    lf_csv *csv;
    lf_csv_row row;
    char *to;
    size_t line;
    bool in_row, failed;
    lf_error *err;
} splitter;

static bool is_comment(const char *line) {
    return line[0] == '#' && (line[1] == ' ' || line[1] == '\n' || !line[1]);
}

// The length of the space, tab or no-break space there, if any.
static size_t blank_at(const char *text) {
    return *text == ' ' || *text == '\t' ? 1 : text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

static char *trim(char *cell) {
    while (blank_at(cell))
        cell += blank_at(cell);
    char *end = cell;
    for (char *at = cell; *at;) {
        size_t blank = blank_at(at);
        at += blank ? blank : 1;
        end = blank ? end : at;
    }
    *end = '\0';
    return cell;
}

bool lf_csv_looks_numeric(const char *cell) {
    if (lf_is_number(cell))
        return true;
    char bare[64];
    size_t length = 0;
    for (const char *at = cell; *at; at++) {
        bool group = *at == ' ' && strspn(at + 1, "0123456789") == 3;
        if (length == sizeof bare - 1)
            return false;
        if (!group && !strchr(".,'_%$()", *at) && isascii(*at))
            bare[length++] = *at;
    }
    bare[length] = '\0';
    return strpbrk(bare, "0123456789") && lf_is_number(bare);
}

static void on_cell(void *bytes, size_t size, void *context) {
    splitter *split = context;
    lf_csv *csv = split->csv;
    // Between spaces, only a quoted cell can be empty.
    if (!bytes && csv->separator == ' ')
        return;
    split->failed = split->failed ||
                    !LF_RESERVE(csv->cells, csv->cell_capacity, csv->cell_count + 1, split->err);
    if (split->failed)
        return;
    char *cell = split->to;
    if (bytes)
        memcpy(cell, bytes, size);
    cell[size] = '\0';
    split->to += size + 1;
    cell = trim(cell);
    csv->cells[csv->cell_count++] = cell;
    if (*cell)
        split->row.count = csv->cell_count - split->row.first;
}

static void on_row(int end, void *context) {
    (void)end;
    splitter *split = context;
    lf_csv *csv = split->csv;
    split->in_row = false;
    csv->cell_count = split->row.first + split->row.count;
    split->failed =
        split->failed || !LF_RESERVE(csv->rows, csv->row_capacity, csv->row_count + 1, split->err);
    if (!split->failed && split->row.count > 0)
        csv->rows[csv->row_count++] = split->row;
}

// A quote inside a cell, as in 5" wafer, is a plain character.
static bool quotes_a_cell(const char *line, size_t length, char separator) {
    const char *at = memchr(line, '"', length);
    while (at && at > line && at[-1] != separator && isblank((unsigned char)at[-1]))
        at--;
    return at && (at == line || at[-1] == separator);
}

// libcsv counts no lines, so it gets them one by one.
static bool split_line(splitter *split, struct csv_parser *parser, char *line, size_t length) {
    lf_csv *csv = split->csv;
    for (size_t i = 0; csv->separator == ' ' && i < length; i++)
        if (line[i] == '\t')
            line[i] = ' ';
    if (!split->in_row) {
        if (strncmp(line, "```", 3) == 0)
            return true;
        split->row = (lf_csv_row){split->line, csv->cell_count, 0, is_comment(line)};
        split->in_row = true;
        line += split->row.comment;
        length -= split->row.comment;
        bool quoted = !split->row.comment && quotes_a_cell(line, length, csv->separator);
        csv_set_quote(parser, quoted ? '"' : '\0');
    }
    if (csv_parse(parser, line, length, on_cell, on_row, split) == length &&
        csv_parse(parser, "\n", 1, on_cell, on_row, split) == 1)
        return !split->failed;
    return LF_FAIL(split->err, "%s:%zu: %s", csv->path, split->line,
                   csv_error(parser) == CSV_EPARSE
                       ? "a quote is out of place; quote whole cells, and double the quotes in them"
                       : csv_strerror(csv_error(parser)));
}

// `line` is the number of the text's first line.
static bool split_text(char *text, size_t line, lf_csv *csv, lf_error *err) {
    splitter split = {.csv = csv, .to = text, .line = line, .err = err};
    struct csv_parser parser;
    bool ok = csv_init(&parser, CSV_STRICT | CSV_REPALL_NL | CSV_EMPTY_IS_NULL) == 0;
    csv_set_delim(&parser, (unsigned char)csv->separator);
    csv_set_blk_size(&parser, 1 << 16);
    for (; ok && *text; split.line++) {
        size_t length = strcspn(text, "\n");
        char *next = text + length + (text[length] != '\0');
        ok = split_line(&split, &parser, text, length);
        text = next;
    }
    csv_free(&parser);
    return ok && (!split.in_row || LF_FAIL(err, "%s:%zu: a quote opens here and never closes",
                                           csv->path, split.row.line));
}

// Mostly the count of numbers that the separator finds in the line; other cells break ties. A line
// that falls wholly into numbers at a semicolon, tab or bar has its commas and spaces inside them.
static long separator_score(const char *line, size_t length, char separator) {
    enum { SAMPLE = 4096 };
    char copy[SAMPLE] = "";
    memcpy(copy, line, LF_MIN(length, sizeof copy - 1));
    lf_csv row = {.path = "", .separator = separator};
    lf_error ignored;
    split_text(copy, 1, &row, &ignored); // a quote may close on another line
    long numbers = 0, words = 0;
    for (size_t i = 0; i < row.cell_count; i++) {
        bool numeric = lf_csv_looks_numeric(row.cells[i]);
        numbers += numeric;
        words += !numeric && *row.cells[i];
    }
    lf_csv_free(&row);
    bool certain = numbers > 1 && !words && !strchr(", ", separator);
    return (certain ? SAMPLE : numbers) * SAMPLE - words;
}

// The last line with a number decides, since titles and notes stand at the top.
static char find_separator(const char *text) {
    for (const char *end = text + strlen(text); end > text;) {
        const char *newline = memrchr(text, '\n', (size_t)(end - text));
        const char *line = newline ? newline + 1 : text;
        size_t length = (size_t)(end - line);
        char best = '\0';
        long best_score = 0;
        for (const char *one = separators; *one && !is_comment(line); one++) {
            // One that is absent leaves a single cell, which is no evidence for it.
            long score =
                *one == ',' || memchr(line, *one, length) ? separator_score(line, length, *one) : 0;
            if (score > best_score) {
                best = *one;
                best_score = score;
            }
        }
        if (best)
            return best;
        end = newline ? newline : text;
    }
    return ',';
}

// Like 1,234 or -12.345, which some countries read as thousands.
static bool looks_grouped(const char *cell, char mark) {
    const char *digits = cell + strcspn(cell, "0123456789.,");
    size_t leading = strspn(digits, "0123456789");
    const char *rest = digits + leading;
    return leading >= 1 && leading <= 3 && *digits != '0' && *rest == mark &&
           strspn(rest + 1, "0123456789") == 3 && !rest[4];
}

static void note_decimal_mark(lf_csv *csv, const char *cell) {
    if (!csv->any_point && strchr(cell, '.'))
        csv->any_point = lf_is_number(cell);
    if (!csv->any_decimal_comma && strchr(cell, ','))
        csv->any_decimal_comma = lf_is_number(cell) && !looks_grouped(cell, ',');
}

static char header_separator(const char *text) {
    while (*text == '\n' || (*text && is_comment(text)))
        text += strcspn(text, "\n") + (text[strcspn(text, "\n")] != '\0');
    char found = text[strcspn(text, ";\t|,\n")];
    return (char)(found && found != '\n' ? found : ',');
}

static bool split_by(char (*separator_of)(const char *text), const char *path, char *text,
                     lf_csv *csv, lf_error *err) {
    // Excel's way to name the separator.
    bool named = strncasecmp(text, "sep=", 4) == 0 && text[4] && text[4] != '"' && text[5] == '\n';
    *csv = (lf_csv){.path = path, .separator = (char)(named ? text[4] : separator_of(text))};
    return split_text(named ? text + 6 : text, named ? 2 : 1, csv, err);
}

bool lf_csv_split_words(const char *path, char *text, lf_csv *csv, lf_error *err) {
    return split_by(header_separator, path, text, csv, err);
}

bool lf_csv_split(const char *path, char *text, lf_csv *csv, lf_error *err) {
    if (!split_by(find_separator, path, text, csv, err))
        return false;
    for (size_t i = 0; i < csv->row_count; i++)
        for (size_t column = 0; !csv->rows[i].comment && column < csv->rows[i].count; column++)
            note_decimal_mark(csv, lf_csv_cell(csv, &csv->rows[i], column));
    return true;
}

void lf_csv_free(lf_csv *csv) {
    free(csv->rows);
    free(csv->cells);
    *csv = (lf_csv){0};
}

const char *lf_csv_cell(const lf_csv *csv, const lf_csv_row *row, size_t column) {
    return column < row->count ? csv->cells[row->first + column] : "";
}

bool lf_csv_is_numbered(const lf_csv *csv, const lf_csv_row *header) {
    uint64_t seen = 0, start = 0, number = 0;
    for (const lf_csv_row *row = header + 1; row < csv->rows + csv->row_count; row++) {
        if (row->comment)
            continue;
        if (row->count < 2 || !lf_whole_number(lf_csv_cell(csv, row, 0), &number))
            return false;
        start = seen == 0 ? number : start;
        if (start > 1 || number != start + seen++)
            return false;
    }
    return seen > 0;
}

// Spreadsheets separate by semicolons just where the comma is the decimal mark.
static bool is_ambiguous(const lf_csv *csv, const char *cell) {
    if (csv->any_decimal_comma && looks_grouped(cell, '.'))
        return true;
    bool decimal_commas = !csv->any_point && (csv->any_decimal_comma || csv->separator == ';');
    return !decimal_commas && looks_grouped(cell, ',');
}

static bool read_cell(const lf_csv *csv, const char *cell, lf_format format, uint64_t *words,
                      lf_error *err) {
    const char *comma = strchr(cell, ',');
    if ((!comma && !csv->any_decimal_comma) || !lf_is_number(cell))
        return lf_number_parse(cell, format, words, err);
    if (is_ambiguous(csv, cell))
        return LF_FAIL(err,
                       "'%s' is ambiguous: are those decimals or thousands? Use decimal points "
                       "throughout, and no thousands separators",
                       cell);
    char *respelt = lf_strdup(cell, err);
    if (respelt && comma)
        respelt[comma - cell] = '.';
    bool ok = respelt && lf_number_parse(respelt, format, words, err);
    free(respelt);
    return ok;
}

bool lf_csv_number(const lf_csv *csv, const lf_csv_row *row, size_t column, lf_format format,
                   uint64_t *words, lf_error *err) {
    if (read_cell(csv, lf_csv_cell(csv, row, column), format, words, err))
        return true;
    lf_error_prefix(err, "%s:%zu: column %zu", csv->path, row->line, column + 1);
    return false;
}

bool lf_csv_count(const char *name, const char *cell, uint64_t least, uint64_t most,
                  uint64_t *count, lf_error *err) {
    char *whole = lf_strdup(cell, err);
    if (!whole)
        return false;
    char *point = strchr(whole, '.');
    if (point && strcmp(point, ".0") == 0)
        *point = '\0';
    bool ok = lf_parse_count(name, whole, least, most, count, err);
    free(whole);
    return ok;
}
