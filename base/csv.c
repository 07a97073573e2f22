#include "base/csv.h"

#include "base/memory.h"
#include "base/number.h"

#include <string.h>

// In order of preference: "1,5;2,5" holds two numbers by semicolons and by commas alike.
static const char separators[] = ";\t|, ";

typedef struct {
    char *at;
    size_t line;
    char separator;
} scanner;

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

static bool ends_cell(const scanner *scan, char c) {
    return !c || c == '\n' || c == scan->separator || (scan->separator == ' ' && c == '\t');
}

// Moves the quoted text to `to` and returns its end; NULL if the quote never closes.
static char *unquote(scanner *scan, char *to) {
    for (scan->at++; *scan->at; scan->at++) {
        if (*scan->at == '"' && *++scan->at != '"')
            return to;
        scan->line += *scan->at == '\n';
        *to++ = *scan->at;
    }
    return NULL;
}

// Cuts out the next cell and says whether the row goes on. NULL if a quote never closes.
static char *next_cell(scanner *scan, bool quotes, bool *more) {
    while (*scan->at == ' ' || (*scan->at == '\t' && scan->separator != '\t'))
        scan->at++;
    char *cell = scan->at, *end = cell;
    if (quotes && *cell == '"') {
        end = unquote(scan, cell);
        if (!end)
            return NULL;
        *end++ = ' '; // so that "1"2 is not taken for 12
    }
    while (!ends_cell(scan, *scan->at))
        *end++ = *scan->at++;
    char closing = *scan->at;
    *more = closing && closing != '\n';
    scan->line += closing == '\n';
    scan->at += closing != '\0';
    *end = '\0';
    return trim(cell);
}

// Mostly the count of numbers that the separator finds in the line; other cells break ties.
static long separator_score(const char *line, size_t length, char separator) {
    char copy[4096] = "";
    memcpy(copy, line, LF_MIN(length, sizeof copy - 1));
    scanner scan = {copy, 0, separator};
    long score = 0;
    for (bool more = true; more;) {
        const char *cell = next_cell(&scan, true, &more);
        if (!cell)
            break;
        score += lf_is_number(cell) ? (long)sizeof copy : *cell ? -1 : 0;
    }
    return score;
}

// The last line with a number decides, since titles and notes stand at the top.
static char find_separator(const char *text) {
    for (const char *end = text + strlen(text); end > text;) {
        const char *newline = memrchr(text, '\n', (size_t)(end - text));
        const char *line = newline ? newline + 1 : text;
        char best = '\0';
        long best_score = 0;
        for (const char *one = separators; *one && !is_comment(line); one++) {
            size_t length = (size_t)(end - line);
            long score = separator_score(line, length, *one);
            // One that is absent leaves a single cell, which is no evidence for it.
            if (score > best_score && (*one == ',' || memchr(line, *one, length))) {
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

static bool split_row(scanner *scan, lf_csv *csv, lf_error *err) {
    lf_csv_row row = {scan->line, csv->cell_count, 0, is_comment(scan->at)};
    bool fence = strncmp(scan->at, "```", 3) == 0;
    scan->at += row.comment;
    for (bool more = true; more;) {
        size_t line = scan->line;
        char *cell = next_cell(scan, !row.comment, &more);
        if (!cell)
            return LF_FAIL(err, "%s:%zu: a quote opens here and never closes", csv->path, line);
        if (!LF_RESERVE(csv->cells, csv->cell_capacity, csv->cell_count + 1, err))
            return false;
        csv->cells[csv->cell_count++] = cell;
        if (*cell && !fence)
            row.count = csv->cell_count - row.first;
        if (!row.comment)
            note_decimal_mark(csv, cell);
    }
    csv->cell_count = row.first + row.count;
    if (!LF_RESERVE(csv->rows, csv->row_capacity, csv->row_count + 1, err))
        return false;
    if (row.count > 0)
        csv->rows[csv->row_count++] = row;
    return true;
}

bool lf_csv_split(const char *path, char *text, lf_csv *csv, lf_error *err) {
    // Excel's way to name the separator.
    bool named = strncasecmp(text, "sep=", 4) == 0 && text[4] && text[4] != '"' && text[5] == '\n';
    scanner scan =
        named ? (scanner){text + 6, 2, text[4]} : (scanner){text, 1, find_separator(text)};
    *csv = (lf_csv){.path = path, .separator = scan.separator};
    while (*scan.at)
        if (!split_row(&scan, csv, err))
            return false;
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
