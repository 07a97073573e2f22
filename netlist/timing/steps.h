// The steps from a design to its timing: cells, pins, a source's delays, arcs, and the longest
// path.
#ifndef NETLIST_TIMING_STEPS_H
#define NETLIST_TIMING_STEPS_H

#include "netlist/netlist.h"
#include "netlist/read/circuit.h"

// Delays are femtoseconds until they are added up and rounded.
#define LF_NO_DELAY INT64_MIN

typedef struct {
    int64_t by_value[2]; // falling and rising
} lf_delay;

#define LF_NO_DELAYS ((lf_delay){{LF_NO_DELAY, LF_NO_DELAY}})

// The pins of all cells, and the delays that a file gives them.
typedef struct {
    LF_LIST(lf_cell_pin) pins; // a cell's are in a row, and names are the netlist's
    lf_map first_pins;         // by the cell's name
    lf_map path_numbers;       // by (input pin, output pin)
    LF_LIST(lf_delay) paths;
    lf_delay *wires; // [pin]: of the wire that leads to it
    const lf_netlist *netlist;
} lf_pin_delays;

typedef struct {
    const lf_design *design;
    const lf_netlist *netlist;
    lf_timing *timing;
    lf_pin_delays pins;
    bool *is_clock; // [net]: the clock port or its tree
    lf_notify notify;
    lf_error *err;
} lf_timer;

// Refuses, by name, what pulses cannot be followed through, and fills `is_clock`.
bool lf_check_timed_storage(lf_timer *timer);

// Makes the cells and their arcs, with no delays yet.
bool lf_cut_into_cells(lf_timer *timer);

// How the output follows an arc: a set of these. Both for a cell that has no table.
enum { LF_FOLLOWS = 1, LF_OPPOSES = 2 };
unsigned lf_arc_sense(const lf_timed_cell *cell, uint32_t arc);

// Free them even if this fails.
bool lf_list_pins(const lf_netlist *netlist, lf_pin_delays *pins, lf_error *err);
// Zeroed ones are fine.
void lf_pin_delays_free(lf_pin_delays *pins);
// The name of a pin.
const char *lf_pin_name(const lf_pin_delays *pins, uint32_t pin);
// Whether the name is the pin's, or that of its bus.
bool lf_names_pin(const lf_pin_delays *pins, const char *name, uint32_t pin);
// The pins of the cell of that name are `*first` and on, up to the one that is returned.
uint32_t lf_pins_of(const lf_pin_delays *pins, uint32_t cell, uint32_t *first);
// The delay between two pins, which is added as LF_NO_DELAYS if need be. NULL on failure.
lf_delay *lf_path_delay(lf_pin_delays *pins, uint32_t from, uint32_t to, lf_error *err);

// `text` ends with a NUL, and messages name `path`.
bool lf_read_sdf(const char *path, const char *text, lf_pin_delays *pins, lf_notify notify,
                 lf_error *err);

// Looks up each cell's delays at its load, and at the slowest edges of its inputs.
bool lf_read_liberty_delays(lf_timer *timer);

// Gives the arcs and launches their delays; fails with the name of a cell that has none.
bool lf_delay_arcs(lf_timer *timer);

// Sets the longest path and the period; fails with the path if that is the longer.
bool lf_settle_period(lf_timer *timer);

#endif
