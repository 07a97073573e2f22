// Standard Delay Format (IEEE 1497), versions 2.1 to 3.0. Only delays are read.
#include "netlist/timing/steps.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { WORD = 'w', MOST_VALUES = 12 };

// A path for every instance of a type, which holds where an instance has none of its own.
typedef struct {
    uint32_t type, from, to; // names; 0 for every pin
    lf_delay delay;
    bool adds;
} typed_path;

typedef struct {
    uint32_t from, to; // pins, as for annotate
    lf_delay delay;
} increment;

typedef struct {
    const char *path, *at;
    uint32_t line;
    char kind; // of the current token: a bracket, WORD, or NUL at the end and after a failure
    const char *token;
    size_t length;
    bool failed;
    lf_error *err;

    lf_pin_delays *pins;
    lf_names names;
    lf_map cells; // from an instance's plain name to the netlist's
    lf_text scratch;
    double femtoseconds; // in the file's unit
    char divider;
    uint32_t type, instance; // of the entry being read
    bool is_for_all, adds;
    LF_LIST(typed_path) typed;
    LF_LIST(increment) increments;
    size_t unknown_count;
    uint32_t unknown_example;
} reader;

static __attribute__((format(printf, 2, 3))) void fail(reader *r, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!r->failed)
        lf_error_set(r->err, LF_ERROR_FAILED, "%s:%u: %s", r->path, r->line, cause);
    r->failed = true;
    r->kind = '\0';
}

static void check(reader *r, bool ok) {
    r->failed |= !ok;
    r->kind = (char)(r->failed ? '\0' : r->kind);
}

static void move_to(reader *r, const char *end) {
    for (; r->at < end; r->at++)
        r->line += *r->at == '\n';
}

static bool starts_comment(const char *at) {
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static void advance(reader *r) {
    for (;;) {
        move_to(r, r->at + strspn(r->at, " \t\r\n\f\v"));
        if (!starts_comment(r->at))
            break;
        const char *end = r->at[1] == '/' ? strchr(r->at, '\n') : strstr(r->at + 2, "*/");
        move_to(r, !end ? r->at + strlen(r->at) : *end == '*' ? end + 2 : end);
    }
    const char *end = r->token = r->at;
    r->kind = (char)(r->failed ? '\0' : strchr("()", *end) ? *end : WORD);
    if (r->kind == WORD && *end == '"') {
        end = strchrnul(++r->token, '"');
        r->length = (size_t)(end - r->token);
        move_to(r, end + (*end != '\0'));
        return;
    }
    while (r->kind == WORD && !strchr("()\" \t\r\n\f\v", *end) && !starts_comment(end))
        end += *end == '\\' && end[1] ? 2 : 1;
    end += r->kind == '(' || r->kind == ')';
    r->length = (size_t)(end - r->token);
    move_to(r, end);
}

static bool is(const reader *r, const char *word) {
    return r->kind == WORD && r->length == strlen(word) &&
           strncasecmp(r->token, word, r->length) == 0;
}

static void expected(reader *r, const char *what) {
    if (r->kind)
        fail(r, "expected %s at '%.*s'", what, (int)LF_MIN(r->length, (size_t)30), r->token);
    else
        fail(r, "the file ends where %s should follow", what);
}

static void take(reader *r, char bracket) {
    if (r->kind != bracket)
        expected(r, bracket == '(' ? "'('" : "')'");
    advance(r);
}

// Up to and over the bracket that closes the present list.
static void skip_rest(reader *r) {
    for (size_t depth = 0; r->kind && (depth > 0 || r->kind != ')'); advance(r))
        depth = depth + (r->kind == '(') - (r->kind == ')');
    take(r, ')');
}

// Names are compared without escapes, and with a dot for every slash.
static uint32_t plain_name(reader *r, uint32_t outer, const char *text, size_t length) {
    const char *start = lf_names_text(&r->names, outer);
    uint32_t name = 0;
    r->scratch.count = 0;
    bool ok = lf_text_append(&r->scratch, start, strlen(start), r->err) &&
              lf_text_append(&r->scratch, ".", outer && length, r->err);
    for (const char *at = text; ok && at < text + length; at++)
        ok = *at == '\\' || lf_text_append(&r->scratch, *at == '/' ? "." : at, 1, r->err);
    check(r, ok && lf_names_add(&r->names, r->scratch.items, r->scratch.count, &name, r->err));
    return name;
}

static uint32_t plain_text(reader *r, const char *text) {
    return plain_name(r, 0, text, strlen(text));
}

// The words up to the next bracket, without the spaces between them.
static void join_words(reader *r) {
    r->scratch.count = 0;
    check(r, lf_text_append(&r->scratch, "", 0, r->err));
    for (; r->kind == WORD; advance(r))
        check(r, lf_text_append(&r->scratch, r->token, r->length, r->err));
}

// Of a triple the middle value, or the largest if that is empty.
static int64_t read_triple(reader *r) {
    join_words(r);
    int64_t values[3] = {LF_NO_DELAY, LF_NO_DELAY, LF_NO_DELAY};
    unsigned colons = 0;
    for (char *at = r->scratch.items; !r->failed; at++, colons++) {
        char *end = at;
        double value = strtod(at, &end) * r->femtoseconds;
        if (colons > 2 || (*end && *end != ':') || (!*end && colons == 1) || !isfinite(value))
            fail(r, "'%.40s' is no delay", r->scratch.items);
        else if (fabs(value) > 1e3 * LF_MOST_PICOSECONDS)
            fail(r, "'%.40s' is past the limit of %d ps", r->scratch.items, LF_MOST_PICOSECONDS);
        else if (end > at)
            values[colons] = llround(value);
        if (!*(at = end))
            break;
    }
    return values[1] != LF_NO_DELAY ? values[1] : LF_MAX(values[0], values[2]);
}

// Rising and then falling. Further values are for tri-states, and inner ones limit pulses.
static lf_delay read_values(reader *r) {
    int64_t values[MOST_VALUES] = {LF_NO_DELAY};
    size_t count = 0;
    while (r->kind == '(' && count < MOST_VALUES) {
        advance(r);
        bool is_nested = r->kind == '(';
        if (is(r, "RETAIN")) {
            skip_rest(r);
            continue;
        }
        if (is_nested)
            advance(r);
        values[count++] = read_triple(r);
        take(r, ')');
        if (is_nested)
            skip_rest(r);
    }
    if (count == 0)
        expected(r, "a delay");
    take(r, ')');
    return (lf_delay){{values[count > 1], values[0]}};
}

typedef struct {
    uint32_t instance, name;
} port;

static port read_port(reader *r) {
    bool has_edge = r->kind == '(';
    for (int skipped = 0; has_edge && skipped < 2; skipped++)
        advance(r);
    if (r->kind != WORD) {
        expected(r, "a pin");
        return (port){0};
    }
    size_t start = 0;
    for (size_t i = 0; i < r->length; i += r->token[i] == '\\' ? 2 : 1)
        start = r->token[i] == r->divider ? i + 1 : start;
    port found = {plain_name(r, r->instance, r->token, start - (start > 0)),
                  plain_name(r, 0, r->token + start, r->length - start)};
    advance(r);
    if (has_edge)
        take(r, ')');
    return found;
}

// An empty name stands for every pin.
static bool names_pin(const reader *r, uint32_t name, uint32_t pin) {
    const char *wanted = lf_names_text(&r->names, name);
    return !*wanted || lf_names_pin(r->pins, wanted, pin);
}

static void keep_larger(lf_delay *kept, lf_delay delay) {
    for (int value = 0; value < 2; value++)
        kept->by_value[value] = LF_MAX(kept->by_value[value], delay.by_value[value]);
}

// With LF_NONE for `from`, the delay is of the wire to that pin.
static void annotate(reader *r, uint32_t from, uint32_t to, lf_delay delay, bool adds) {
    if (adds) {
        check(r, LF_APPEND(r->increments, r->err, (increment){from, to, delay}));
        return;
    }
    lf_delay *kept =
        from == LF_NONE ? &r->pins->wires[to] : lf_path_delay(r->pins, from, to, r->err);
    check(r, kept != NULL);
    if (kept)
        keep_larger(kept, delay);
}

// `known` is how many paths had a delay before, which then stays.
static void annotate_paths(reader *r, uint32_t cell, const typed_path *path, size_t known) {
    const lf_cell_pin *pins = r->pins->pins.items;
    uint32_t first = 0, end = lf_pins_of(r->pins, cell, &first);
    for (uint32_t to = first; to < end; to++) {
        if (!pins[to].is_output || !names_pin(r, path->to, to))
            continue;
        for (uint32_t from = first; from < end; from++)
            if (!pins[from].is_output && names_pin(r, path->from, from) &&
                (path->adds || lf_map_get(&r->pins->path_numbers, lf_pair(from, to)) >= known))
                annotate(r, from, to, path->delay, path->adds);
    }
}

// LF_NONE if the design has none of that name.
static uint32_t find_cell(reader *r, uint32_t instance) {
    uint32_t cell = lf_map_get(&r->cells, instance);
    if (cell == LF_NONE && instance && r->unknown_count++ == 0)
        r->unknown_example = instance;
    return cell;
}

static void read_path(reader *r, bool is_device) {
    port from = {r->instance, 0}, to = from;
    if (!is_device)
        from = read_port(r);
    if (!is_device || r->kind == WORD)
        to = read_port(r);
    typed_path path = {r->type, from.name, to.name, read_values(r), r->adds};
    uint32_t cell = r->is_for_all || r->failed ? LF_NONE : find_cell(r, to.instance);
    if (r->is_for_all)
        check(r, LF_APPEND(r->typed, r->err, path));
    else if (cell != LF_NONE)
        annotate_paths(r, cell, &path, 0);
}

static void read_wire(reader *r, bool has_source, bool is_whole_net) {
    if (has_source)
        read_port(r);
    port to = read_port(r);
    lf_delay delay = read_values(r);
    if (r->is_for_all || is_whole_net)
        fail(r, "a wire delay must name the one pin that it leads to");
    uint32_t cell = r->failed ? LF_NONE : find_cell(r, to.instance), first = 0;
    for (uint32_t end = cell == LF_NONE ? 0 : lf_pins_of(r->pins, cell, &first); first < end;
         first++)
        if (names_pin(r, to.name, first))
            annotate(r, LF_NONE, first, delay, r->adds);
}

// The condition is passed over.
static void read_conditional(reader *r) {
    for (size_t depth = 0; r->kind && !(depth == 1 && is(r, "IOPATH")); advance(r)) {
        if (r->kind == ')' && depth == 0)
            expected(r, "IOPATH");
        depth = depth + (r->kind == '(') - (r->kind == ')');
    }
    advance(r);
    read_path(r, false);
    take(r, ')');
}

static void read_definitions(reader *r) {
    static const char *const words[] = {"IOPATH", "DEVICE",   "COND",        "CONDELSE",
                                        "PORT",   "NETDELAY", "INTERCONNECT"};
    enum { IOPATH, DEVICE, COND, CONDELSE, PORT, NETDELAY, INTERCONNECT, UNKNOWN };
    while (r->kind == '(') {
        advance(r);
        int word = 0;
        while (word < UNKNOWN && !is(r, words[word]))
            word++;
        if (word == UNKNOWN)
            expected(r, "IOPATH, COND, INTERCONNECT, PORT or DEVICE");
        advance(r);
        if (word <= DEVICE)
            read_path(r, word == DEVICE);
        else if (word <= CONDELSE)
            read_conditional(r);
        else
            read_wire(r, word == INTERCONNECT, word == NETDELAY);
    }
    take(r, ')');
}

// A library cell of another type means that the file is of another version of the netlist.
static void check_type(reader *r) {
    uint32_t cell = lf_map_get(&r->cells, r->instance), first = 0;
    if (cell == LF_NONE || !r->type ||
        lf_pins_of(r->pins, cell, &first) > r->pins->netlist->pin_count)
        return;
    const char *type = lf_netlist_text(r->pins->netlist, r->pins->pins.items[first].type);
    if (*type != '$' && plain_text(r, type) != r->type)
        fail(r, "instance '%.200s' is a %.80s here, but a %.80s in the netlist",
             lf_names_text(&r->names, r->instance), lf_names_text(&r->names, r->type), type);
}

static void read_delay(reader *r) {
    check_type(r);
    while (r->kind == '(') {
        advance(r);
        r->adds = is(r, "INCREMENT");
        bool has_delays = r->adds || is(r, "ABSOLUTE");
        if (!has_delays && !is(r, "PATHPULSE") && !is(r, "PATHPULSEPERCENT") &&
            !is(r, "GLOBALPATHPULSE"))
            expected(r, "ABSOLUTE or INCREMENT");
        advance(r);
        (has_delays ? read_definitions : skip_rest)(r);
    }
    take(r, ')');
}

static void read_cell(reader *r) {
    r->type = r->instance = 0;
    r->is_for_all = false;
    while (r->kind == '(') {
        advance(r);
        bool is_type = is(r, "CELLTYPE"), is_instance = is(r, "INSTANCE"),
             is_delay = is(r, "DELAY");
        if (r->kind == WORD)
            advance(r);
        r->is_for_all |= is_instance && is(r, "*");
        if (is_type && r->kind == WORD)
            r->type = plain_name(r, 0, r->token, r->length);
        else if (is_instance && r->kind == WORD && !r->is_for_all)
            r->instance = plain_name(r, r->instance, r->token, r->length);
        (is_delay ? read_delay : skip_rest)(r);
    }
    take(r, ')');
}

static void read_timescale(reader *r) {
    static const char *const units[] = {"fs", "ps", "ns", "us", "ms", "s"};
    join_words(r);
    if (r->failed)
        return;
    char *unit = NULL;
    r->femtoseconds = strtod(r->scratch.items, &unit);
    size_t found = 0;
    for (; found < LF_COUNT_OF(units) && strcasecmp(unit, units[found]) != 0; found++)
        r->femtoseconds *= 1000;
    if (found == LF_COUNT_OF(units) || !(r->femtoseconds > 0) || !isfinite(r->femtoseconds))
        fail(r, "'%.40s' is no time scale", r->scratch.items);
    take(r, ')');
}

static void read_file(reader *r) {
    advance(r);
    bool opens = r->kind == '(';
    advance(r);
    if (!opens || !is(r, "DELAYFILE"))
        fail(r, "this is no SDF file, which starts with (DELAYFILE");
    advance(r);
    while (r->kind == '(') {
        advance(r);
        bool is_cell = is(r, "CELL"), is_scale = is(r, "TIMESCALE"), is_divider = is(r, "DIVIDER");
        if (r->kind == WORD)
            advance(r);
        if (is_divider && !is(r, ".") && !is(r, "/"))
            expected(r, "'.' or '/'");
        r->divider = (char)(is_divider ? *r->token : r->divider);
        (is_cell ? read_cell : is_scale ? read_timescale : skip_rest)(r);
    }
    take(r, ')');
    if (r->kind)
        expected(r, "the end of the file");
}

static void apply_deferred(reader *r) {
    lf_pin_delays *pins = r->pins;
    size_t known = pins->paths.count;
    for (size_t i = 0; r->typed.count > 0 && i < pins->pins.count && !r->failed; i++) {
        const lf_cell_pin *pin = &pins->pins.items[i];
        if (i > 0 && pin->cell == pin[-1].cell)
            continue;
        uint32_t type = plain_text(r, lf_netlist_text(pins->netlist, pin->type));
        for (size_t t = 0; t < r->typed.count; t++)
            if (r->typed.items[t].type == type)
                annotate_paths(r, pin->cell, &r->typed.items[t], known);
    }
    for (size_t i = 0; i < r->increments.count && !r->failed; i++) {
        uint32_t from = r->increments.items[i].from, to = r->increments.items[i].to;
        lf_delay *sum = from == LF_NONE ? &pins->wires[to] : lf_path_delay(pins, from, to, r->err);
        check(r, sum != NULL);
        for (int value = 0; sum && value < 2; value++) {
            int64_t more = r->increments.items[i].delay.by_value[value],
                    *kept = &sum->by_value[value];
            if (more != LF_NO_DELAY)
                *kept = more + (*kept == LF_NO_DELAY ? 0 : *kept);
        }
    }
}

bool lf_read_sdf(const char *path, const char *text, lf_pin_delays *pins, lf_notify notify,
                 lf_error *err) {
    reader r = {path, text, 1, .err = err, .pins = pins, .femtoseconds = 1e6, .divider = '.'};
    for (size_t i = 0; i < pins->pins.count && !r.failed; i++) {
        uint32_t cell = pins->pins.items[i].cell;
        if (i > 0 && cell == pins->pins.items[i - 1].cell)
            continue;
        uint32_t name = plain_text(&r, lf_netlist_text(pins->netlist, cell));
        if (lf_map_get(&r.cells, name) != LF_NONE)
            fail(&r, "two cells of the design are both called '%.200s' here",
                 lf_names_text(&r.names, name));
        check(&r, !r.failed && lf_map_put(&r.cells, name, cell, err));
    }
    read_file(&r);
    apply_deferred(&r);
    if (!r.failed && r.unknown_count > 0)
        lf_notifyf(notify, "warning: %s: %zu delays are of no cell of the design, such as '%s'",
                   path, r.unknown_count, lf_names_text(&r.names, r.unknown_example));
    lf_names_free(&r.names);
    lf_map_free(&r.cells);
    free(r.scratch.items);
    free(r.typed.items);
    free(r.increments.items);
    return !r.failed;
}
