#include "tests/support/circuit.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAME_SIZE = 16 };

static void require(bool condition) {
    if (!condition) {
        fputs("the test circuit is out of room\n", stderr);
        abort();
    }
}

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count, size);
    require(memory != NULL);
    return memory;
}

circuit *circuit_new(uint32_t room) {
    static char design_name[] = "circuit", operation_name[] = "eval", nothing[] = "";
    circuit *self = zeroed(1, sizeof *self);
    self->room = room;
    self->operation = (lf_operation){.name = operation_name,
                                     .format = {8, 0},
                                     .operand_mask = 7,
                                     .drives.items = zeroed(room, sizeof(lf_drive)),
                                     .result = zeroed(room, sizeof(lf_net)),
                                     .done = LF_NET_1};
    for (unsigned flag = 0; flag < LF_FLAG_COUNT; flag++)
        self->operation.flags[flag] = LF_NONE;
    self->design = (lf_design){.name = design_name,
                               .top = design_name,
                               .synthesizer = nothing,
                               .netlist = {.net_count = 2,
                                           .gates = zeroed(room, sizeof(lf_gate)),
                                           .storage = zeroed(room, sizeof(lf_storage)),
                                           .sites = zeroed(room, sizeof(lf_site)),
                                           .ports = zeroed(room, sizeof(lf_port)),
                                           .port_bits = zeroed(room, sizeof(lf_net)),
                                           .strings = zeroed(room, NAME_SIZE),
                                           .string_bytes = 1},
                               .clock = LF_NONE,
                               .reset.items = zeroed(room, sizeof(lf_drive)),
                               .has_rounding[LF_RNE] = true,
                               .operations = &self->operation,
                               .operation_count = 1};
    return self;
}

void circuit_free(circuit *self) {
    lf_netlist_free(&self->design.netlist);
    free(self->design.reset.items);
    free(self->operation.drives.items);
    free(self->operation.result);
    free(self);
}

static lf_net new_net(circuit *self) {
    require(self->design.netlist.net_count < self->room);
    return self->design.netlist.net_count++;
}

static uint32_t new_name(circuit *self, const char *prefix, lf_net net) {
    lf_netlist *netlist = &self->design.netlist;
    size_t offset = netlist->string_bytes;
    int length = snprintf(netlist->strings + offset, NAME_SIZE, "%s%u", prefix, net);
    netlist->string_bytes += (size_t)length + 1;
    return (uint32_t)offset;
}

lf_net circuit_input(circuit *self) {
    lf_netlist *netlist = &self->design.netlist;
    lf_net net = new_net(self);
    netlist->ports[netlist->port_count++] = (lf_port){
        .name = new_name(self, "in", net), .first_bit = netlist->port_bit_count, .width = 1};
    netlist->port_bits[netlist->port_bit_count++] = net;
    return net;
}

lf_net circuit_clock(circuit *self) {
    if (self->design.clock == LF_NONE)
        self->design.clock = circuit_input(self);
    return self->design.clock;
}

lf_net circuit_gate(circuit *self, uint8_t table, lf_net a, lf_net b, lf_net c) {
    lf_netlist *netlist = &self->design.netlist;
    lf_net out = new_net(self);
    netlist->gates[netlist->gate_count++] = (lf_gate){{a, b, c}, out, table};
    netlist->cell_count++;
    return out;
}

lf_storage *circuit_storage(circuit *self) {
    lf_netlist *netlist = &self->design.netlist;
    lf_net clock = circuit_clock(self), q = new_net(self);
    lf_storage *bit = &netlist->storage[netlist->storage_count++];
    *bit =
        (lf_storage){.q = q, .data = q, .clock = clock, .enable = LF_NET_1, .active_level = true};
    netlist->cell_count++;
    return bit;
}

lf_net circuit_site(circuit *self, lf_net net, const lf_storage *storage) {
    lf_netlist *netlist = &self->design.netlist;
    uint32_t name = new_name(self, "n", net);
    netlist->sites[netlist->site_count++] =
        (lf_site){.net = net,
                  .storage = storage ? (uint32_t)(storage - netlist->storage) : LF_NONE,
                  .name = name,
                  .cell = name};
    return net;
}

void circuit_drive(circuit *self, lf_drives *drives, lf_drive drive) {
    require(drives->count < self->room);
    size_t i = drives->count++;
    for (; i > 0 && drives->items[i - 1].cycle > drive.cycle; i--)
        drives->items[i] = drives->items[i - 1];
    drives->items[i] = drive;
}

void circuit_result(circuit *self, lf_net net) {
    require(self->operation.result_bits < self->room);
    self->operation.result[self->operation.result_bits++] = net;
}
