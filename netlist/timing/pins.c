// The netlist lists the pins of library cells and of large primitives. A cell that is one gate
// gets the names of Yosys's.
#include "netlist/elaborate/cells.h"
#include "netlist/timing/steps.h"

#include <string.h>

// A derived pin's name is LF_NONE less its place here.
static const char *const derived_names[] = {"A", "B", "C", "S", "Y"};
enum { SELECT = 3, OUTPUT = 4 };

const char *lf_pin_name(const lf_pin_delays *pins, uint32_t pin) {
    uint32_t name = pins->pins.items[pin].name;
    return name >= LF_NONE - OUTPUT ? derived_names[LF_NONE - name]
                                    : lf_netlist_text(pins->netlist, name);
}

bool lf_names_pin(const lf_pin_delays *pins, const char *name, uint32_t pin) {
    const char *own = lf_pin_name(pins, pin);
    size_t length = strlen(name);
    return strncmp(own, name, length) == 0 && (!own[length] || own[length] == '[');
}

static bool add_pin(lf_pin_delays *pins, lf_cell_pin pin, lf_error *err) {
    return (lf_map_get(&pins->first_pins, pin.cell) != LF_NONE ||
            lf_map_put(&pins->first_pins, pin.cell, (uint32_t)pins->pins.count, err)) &&
           LF_APPEND(pins->pins, err, pin);
}

// The inputs of a wider function have no names, and are all called A.
static bool derive_inputs(lf_pin_delays *pins, const lf_site *site, const uint32_t *inner_gates,
                          const lf_gate *gate, lf_error *err) {
    const char *names = "";
    bool has_select = lf_gate_type(gate->table, &names) && strchr(names, 'S');
    lf_numbers open = {0};
    bool ok = true;
    for (bool outermost = true; ok; outermost = false) {
        for (uint32_t i = 0; ok && i < 3; i++) {
            uint32_t name = !outermost ? 0 : i == 2 && has_select ? SELECT : i;
            ok = inner_gates[gate->in[i]] != LF_NONE
                     ? LF_APPEND(open, err, inner_gates[gate->in[i]])
                     : add_pin(pins,
                               (lf_cell_pin){site->cell, site->type, LF_NONE - name, gate->in[i],
                                             .is_output = false},
                               err);
        }
        if (open.count == 0)
            break;
        gate = &pins->netlist->gates[open.items[--open.count]];
    }
    free(open.items);
    return ok;
}

static bool derive_pins(lf_pin_delays *pins, lf_error *err) {
    const lf_netlist *netlist = pins->netlist;
    uint32_t *drivers = lf_new_indices(netlist->net_count, err),
             *inner_gates = lf_new_indices(netlist->net_count, err);
    bool ok = drivers && inner_gates;
    for (uint32_t g = 0; ok && g < netlist->gate_count; g++)
        drivers[netlist->gates[g].out] = inner_gates[netlist->gates[g].out] = g;
    for (uint32_t i = 0; ok && i < netlist->site_count; i++)
        inner_gates[netlist->sites[i].net] = LF_NONE;
    for (const lf_site *site = netlist->sites; ok && site < netlist->sites + netlist->site_count;
         site++)
        if (drivers[site->net] != LF_NONE && lf_map_get(&pins->first_pins, site->cell) == LF_NONE)
            ok = derive_inputs(pins, site, inner_gates, &netlist->gates[drivers[site->net]], err) &&
                 add_pin(pins,
                         (lf_cell_pin){site->cell, site->type, LF_NONE - OUTPUT, site->net,
                                       .is_output = true},
                         err);
    free(drivers);
    free(inner_gates);
    return ok;
}

bool lf_list_pins(const lf_netlist *netlist, lf_pin_delays *pins, lf_error *err) {
    *pins = (lf_pin_delays){.netlist = netlist};
    for (uint32_t i = 0; i < netlist->pin_count; i++)
        if (!add_pin(pins, netlist->pins[i], err))
            return false;
    if (!derive_pins(pins, err) || !LF_NEW(pins->wires, pins->pins.count, err))
        return false;
    for (size_t i = 0; i < pins->pins.count; i++)
        pins->wires[i] = LF_NO_DELAYS;
    return true;
}

void lf_pin_delays_free(lf_pin_delays *pins) {
    free(pins->pins.items);
    free(pins->paths.items);
    free(pins->wires);
    lf_map_free(&pins->first_pins);
    lf_map_free(&pins->path_numbers);
}

uint32_t lf_pins_of(const lf_pin_delays *pins, uint32_t cell, uint32_t *first) {
    uint32_t end = *first = lf_map_get(&pins->first_pins, cell);
    while (end < pins->pins.count && pins->pins.items[end].cell == cell)
        end++;
    return end;
}

lf_delay *lf_path_delay(lf_pin_delays *pins, uint32_t from, uint32_t to, lf_error *err) {
    uint32_t number = lf_map_get(&pins->path_numbers, lf_pair(from, to));
    if (number == LF_NONE) {
        number = (uint32_t)pins->paths.count;
        if (!LF_APPEND(pins->paths, err, LF_NO_DELAYS) ||
            !lf_map_put(&pins->path_numbers, lf_pair(from, to), number, err))
            return NULL;
    }
    return &pins->paths.items[number];
}
