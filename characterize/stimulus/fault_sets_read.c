#include "characterize/stimulus/fault_sets.h"

#include <string.h>

enum { MOST_BYTES = 1 << 30, NUMBER_SIZE = 24 };
enum { SITE, ID, FAULT, CYCLE, DURATION, USED_COLUMNS };

// After those that are used come the ones that `export --table undetected` adds.
static const char *const column_names[] = {"site",     "id",     "fault", "cycle",
                                           "duration", "run_id", "op",    "undetected"};

typedef struct {
    const char *name;
    uint32_t site;
} named_site;

typedef struct {
    const char *id;      // NULL without that column
    size_t line, number; // of the row
    size_t entry;        // the number of its id's first row
    lf_fault fault;
} listed_fault;

typedef struct {
    const char *path;
    const lf_netlist *netlist;
    lf_fault_kind usual_kind;
    lf_csv csv;
    size_t columns[USED_COLUMNS], width; // SIZE_MAX where absent
    named_site *names;
    listed_fault *rows;
    size_t count;
} reader;

static bool read_header(reader *self, const lf_csv_row *header, lf_error *err) {
    memset(self->columns, 0xff, sizeof self->columns);
    self->width = header->count;
    for (size_t column = 0; column < header->count; column++) {
        const char *cell = lf_csv_cell(&self->csv, header, column);
        size_t known = 0;
        while (known < LF_COUNT_OF(column_names) && strcasecmp(cell, column_names[known]) != 0)
            known++;
        if (known == LF_COUNT_OF(column_names) && *cell)
            return LF_FAIL(err,
                           "%s:%zu: unknown column '%.60s'; the header has site, and any of id, "
                           "fault, cycle and duration",
                           self->path, header->line, cell);
        if (known < USED_COLUMNS && self->columns[known] != SIZE_MAX)
            return LF_FAIL(err, "%s:%zu: two columns are named %s", self->path, header->line,
                           column_names[known]);
        if (known < USED_COLUMNS)
            self->columns[known] = column;
    }
    return self->columns[SITE] != SIZE_MAX ||
           LF_FAIL(err, "%s:%zu: the header has no column site", self->path, header->line);
}

static int by_name(const void *first, const void *second) {
    return strcmp(((const named_site *)first)->name, ((const named_site *)second)->name);
}

// An export puts an apostrophe before a name that a spreadsheet would run.
static bool find_site(const reader *self, const char *name, uint32_t *site, lf_error *err) {
    for (size_t skipped = 0; skipped <= (*name == '\''); skipped++) {
        const named_site *found = bsearch(&(named_site){name + skipped, 0}, self->names,
                                          self->netlist->site_count, sizeof *found, by_name);
        if (found) {
            *site = found->site;
            return true;
        }
    }
    return LF_FAIL(err, "the design has no site '%.200s'", name);
}

static bool read_cycles(const char *what, const char *cell, uint64_t least, uint32_t *cycles,
                        lf_error *err) {
    uint64_t number = *cycles;
    bool ok = !*cell || lf_csv_count(what, cell, least, LF_MOST_WAVEFORM_CYCLES, &number, err);
    *cycles = (uint32_t)number;
    return ok;
}

static bool read_fault(const reader *self, const lf_csv_row *row, listed_fault *listed,
                       lf_error *err) {
    const char *cells[USED_COLUMNS];
    for (size_t i = 0; i < USED_COLUMNS; i++)
        cells[i] = lf_csv_cell(&self->csv, row, self->columns[i]);
    lf_fault *fault = &listed->fault;
    fault->kind = self->usual_kind;
    listed->id = self->columns[ID] == SIZE_MAX ? NULL : cells[ID];
    if (row->count > self->width)
        return LF_FAIL(err, "the row has more cells than the header");
    if (listed->id && !*listed->id)
        return LF_FAIL(err, "the row has no id");
    if (!find_site(self, cells[SITE], &fault->site, err) ||
        (*cells[FAULT] && !lf_parse_choice("fault", cells[FAULT], lf_fault_names,
                                           LF_FAULT_KIND_COUNT, &fault->kind, err)))
        return false;
    if (fault->kind == LF_SEU && self->netlist->sites[fault->site].storage == LF_NONE)
        return LF_FAIL(err, "an seu needs a flip-flop or latch, and %.200s is neither",
                       cells[SITE]);
    bool endless = strcmp(cells[DURATION], "op") == 0;
    fault->duration = endless ? LF_FOREVER : lf_usual_duration(fault->kind);
    return read_cycles("cycle", cells[CYCLE], 0, &fault->cycle, err) &&
           (endless ||
            read_cycles("duration (op or N)", cells[DURATION], 1, &fault->duration, err));
}

static bool read_rows(reader *self, lf_error *err) {
    const lf_netlist *netlist = self->netlist;
    if (!LF_NEW(self->names, netlist->site_count, err) ||
        !LF_NEW(self->rows, self->csv.row_count, err))
        return false;
    for (uint32_t site = 0; site < netlist->site_count; site++)
        self->names[site] = (named_site){lf_netlist_text(netlist, netlist->sites[site].name), site};
    qsort(self->names, netlist->site_count, sizeof *self->names, by_name);
    for (size_t i = 0; i < self->csv.row_count; i++) {
        const lf_csv_row *row = &self->csv.rows[i];
        if (row->comment)
            continue;
        if (self->width == 0) {
            if (!read_header(self, row, err))
                return false;
            continue;
        }
        listed_fault *listed = &self->rows[self->count++];
        *listed = (listed_fault){.line = row->line, .number = self->count, .entry = self->count};
        if (!read_fault(self, row, listed, err)) {
            lf_error_set(err, LF_ERROR_FAILED, "%s:%zu: %s", self->path, row->line, err->message);
            return false;
        }
    }
    return self->count > 0 || LF_FAIL(err, "%s lists no faults", self->path);
}

static int by_id(const void *first, const void *second) {
    const listed_fault *a = first, *b = second;
    int order = strcmp(a->id, b->id);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

// An upset and a fault on the bit's output act on different things.
static uint64_t victim(const lf_fault *fault) {
    return 2 * (uint64_t)fault->site + (fault->kind == LF_SEU);
}

static int by_entry_and_victim(const void *first, const void *second) {
    const listed_fault *a = first, *b = second;
    const uint64_t keys[][2] = {{a->entry, b->entry},
                                {victim(&a->fault), victim(&b->fault)},
                                {a->fault.cycle, b->fault.cycle},
                                {a->number, b->number}};
    for (size_t i = 0; i < LF_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

// Entries come in the order of their first rows.
static bool gather_entries(reader *self, lf_error *err) {
    listed_fault *rows = self->rows;
    if (!rows->id)
        return true;
    qsort(rows, self->count, sizeof *rows, by_id);
    for (size_t i = 1; i < self->count; i++)
        rows[i].entry = strcmp(rows[i].id, rows[i - 1].id) == 0 ? rows[i - 1].entry : rows[i].entry;
    qsort(rows, self->count, sizeof *rows, by_entry_and_victim);
    for (size_t i = 1; i < self->count; i++)
        if (rows[i].entry == rows[i - 1].entry &&
            victim(&rows[i].fault) == victim(&rows[i - 1].fault) &&
            lf_fault_covers(&rows[i - 1].fault, rows[i].fault.cycle))
            return LF_FAIL(err, "%s:%zu: this fault and that of line %zu act on one site at once",
                           self->path, rows[i].line, rows[i - 1].line);
    return true;
}

static bool add_entry(const reader *self, size_t first, size_t end, lf_fault_list *list,
                      size_t *string_capacity, lf_error *err) {
    lf_netlist *entries = &list->entries;
    uint32_t entry = entries->site_count++, start = LF_NONE;
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "%zu", self->rows[first].number);
    const char *id = self->rows[first].id ? self->rows[first].id : number;
    for (size_t i = first; i < end; i++) {
        start = LF_MIN(start, self->rows[i].fault.cycle);
        if (self->rows[i].number == self->rows[i].entry)
            entries->sites[entry] = self->netlist->sites[self->rows[i].fault.site];
    }
    for (size_t i = first; i < end; i++) {
        list->sets.faults[i] = self->rows[i].fault;
        list->sets.faults[i].cycle -= start;
    }
    list->sets.starts[entry] = start;
    list->sets.first[entry + 1] = end;
    lf_hash_string(&list->hash, id);
    lf_hash_number(&list->hash, start);
    lf_hash_bytes(&list->hash, list->sets.faults + first,
                  (end - first) * sizeof *list->sets.faults);
    if (!LF_RESERVE(entries->strings, *string_capacity, entries->string_bytes + strlen(id) + 1,
                    err))
        return false;
    entries->sites[entry].name = (uint32_t)entries->string_bytes;
    entries->string_bytes =
        (size_t)(stpcpy(entries->strings + entries->string_bytes, id) + 1 - entries->strings);
    return true;
}

static bool make_list(const reader *self, lf_fault_list *list, lf_error *err) {
    const lf_netlist *netlist = self->netlist;
    lf_netlist *entries = &list->entries;
    size_t string_capacity = netlist->string_bytes;
    *entries = (lf_netlist){.cell_count = netlist->cell_count,
                            .storage_count = netlist->storage_count,
                            .string_bytes = netlist->string_bytes};
    bool ok = LF_NEW(entries->strings, string_capacity, err) &&
              LF_NEW(entries->sites, self->count, err) &&
              LF_NEW(list->sets.faults, self->count, err) &&
              LF_NEW(list->sets.first, self->count + 1, err) &&
              LF_NEW(list->sets.starts, self->count, err);
    if (ok)
        memcpy(entries->strings, netlist->strings, netlist->string_bytes);
    for (size_t first = 0, end = 0; ok && first < self->count; first = end) {
        while (end < self->count && self->rows[end].entry == self->rows[first].entry)
            end++;
        ok = add_entry(self, first, end, list, &string_capacity, err);
    }
    return ok;
}

bool lf_fault_list_read(const char *path, const lf_netlist *netlist, lf_fault_kind usual_kind,
                        lf_fault_list *list, lf_error *err) {
    reader self = {path, netlist, .usual_kind = usual_kind};
    size_t size = 0;
    char *text = lf_read_text(path, MOST_BYTES, &size, err);
    bool ok = text && lf_csv_split_words(path, text, &self.csv, err) && read_rows(&self, err) &&
              gather_entries(&self, err) && make_list(&self, list, err);
    lf_csv_free(&self.csv);
    free(self.names);
    free(self.rows);
    free(text);
    return ok;
}
