// Delays from Liberty's tables, as a timing analyzer finds them with no wires: a net's load is that
// of its pins, and its edge the slowest that its driver makes. Inputs and the clock have ideal
// edges.
#include "netlist/timing/liberty_tables.h"

#include <math.h>
#include <string.h>

typedef struct {
    lf_timer *timer;
    lf_liberty_tables tables;
    double (*loads)[2], (*slews)[2]; // [net][its new value]
} calculator;

// The whole bus, where the library does not describe this bit of it. NULL if there is neither.
static const lf_library_pin *library_pin(calculator *self, uint32_t pin) {
    const lf_pin_delays *pins = &self->timer->pins;
    lf_circuit *circuit = &self->tables.circuit;
    const char *name = lf_pin_name(pins, pin);
    uint32_t type =
        lf_circuit_name(circuit, lf_netlist_text(pins->netlist, pins->pins.items[pin].type));
    uint32_t number =
        lf_map_get(&self->tables.pin_numbers, lf_pair(type, lf_circuit_name(circuit, name)));
    if (number == LF_NONE)
        number = lf_map_get(&self->tables.pin_numbers,
                            lf_pair(type, lf_circuit_span(circuit, name, strcspn(name, "["))));
    return number == LF_NONE ? NULL : &self->tables.pins.items[number];
}

static bool apply_group(calculator *self, const lf_timing_group *group, unsigned sense,
                        uint32_t from, uint32_t to) {
    lf_pin_delays *pins = &self->timer->pins;
    lf_net in = pins->pins.items[from].net, out = pins->pins.items[to].net;
    lf_delay *path = lf_path_delay(pins, from, to, self->timer->err);
    sense = group->sense ? group->sense : sense;
    for (unsigned edges = 0; path && edges < 4; edges++) {
        unsigned before = edges / 2, value = edges % 2;
        double slew = self->slews[in][before], load = self->loads[out][value];
        if (!(sense & (before == value ? LF_FOLLOWS : LF_OPPOSES)))
            continue;
        if (group->delays[value].values.count) {
            double delay = lf_look_up(&self->tables, &group->delays[value], slew, load);
            path->by_value[value] = LF_MAX(
                path->by_value[value], llround(1000 * fmin(fmax(delay, 0), LF_MOST_PICOSECONDS)));
        }
        if (group->slews[value].values.count)
            self->slews[out][value] =
                fmax(self->slews[out][value],
                     lf_look_up(&self->tables, &group->slews[value], slew, load));
    }
    return path != NULL;
}

// For a group that does not say how its output follows.
static unsigned sense_of(const lf_timing *timing, const lf_timed_cell *cell, lf_net net) {
    for (uint32_t i = 0; i < cell->arc_count; i++)
        if (timing->arcs[cell->first_arc + i].net == net)
            return lf_arc_sense(cell, i);
    return LF_FOLLOWS | LF_OPPOSES;
}

static bool time_site(calculator *self, const lf_timed_cell *cell) {
    const lf_timer *timer = self->timer;
    const lf_cell_pin *pins = timer->pins.pins.items;
    uint32_t first = 0,
             end = lf_pins_of(&timer->pins, timer->netlist->sites[cell->site].cell, &first),
             to = first;
    while (to < end && !(pins[to].is_output && pins[to].net == cell->out))
        to++;
    const lf_library_pin *output = to < end ? library_pin(self, to) : NULL;
    for (uint32_t next = output ? output->first_group : LF_NONE; next != LF_NONE;) {
        const lf_timing_group *group = &self->tables.groups.items[next];
        const char *related = lf_circuit_text(&self->tables.circuit, group->from);
        for (uint32_t from = first; from < end; from++)
            if (lf_names_pin(&timer->pins, related, from) &&
                !apply_group(self, group, sense_of(timer->timing, cell, pins[from].net), from, to))
                return false;
        next = group->next;
    }
    return true;
}

static bool read_libraries(calculator *self) {
    const lf_delay_source *source = &self->timer->design->delays;
    lf_circuit *circuit = &self->tables.circuit;
    for (size_t i = 0; i < source->liberty_count && !circuit->failed; i++) {
        size_t size = 0;
        char *text = lf_read_text(source->liberty[i], LF_MAX_NETLIST_BYTES, &size, circuit->err);
        if (!text)
            return false;
        circuit->open.file = lf_circuit_name(circuit, source->liberty[i]);
        lf_read_liberty_tables(&self->tables, text);
        free(text);
    }
    return !circuit->failed;
}

bool lf_read_liberty_delays(lf_timer *timer) {
    calculator self = {timer, .tables.circuit.err = timer->err};
    const lf_cell_pin *pins = timer->pins.pins.items;
    bool ok = LF_NEW(self.loads, timer->netlist->net_count, timer->err) &&
              LF_NEW(self.slews, timer->netlist->net_count, timer->err) && read_libraries(&self);
    for (uint32_t pin = 0; ok && pin < timer->pins.pins.count; pin++) {
        const lf_library_pin *found = pins[pin].is_output ? NULL : library_pin(&self, pin);
        for (int value = 0; found && value < 2; value++)
            self.loads[pins[pin].net][value] += found->loads[value];
    }
    for (uint32_t i = 0; ok && i < timer->timing->cell_count; i++)
        ok = timer->timing->cells[i].site == LF_NONE || time_site(&self, &timer->timing->cells[i]);
    ok = ok && !self.tables.circuit.failed;
    lf_liberty_tables_free(&self.tables);
    free(self.loads);
    free(self.slews);
    return ok;
}
