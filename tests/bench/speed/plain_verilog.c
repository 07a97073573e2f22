#include "tests/bench/speed/plain_verilog.h"

#include "sim/verilator/verilog.h"

bool is_data_port(const lf_design *design, const lf_port *port) {
    return port->width > 1 ||
           (port->width == 1 && design->netlist.port_bits[port->first_bit] != design->clock);
}

static void write_header(const lf_design *design, FILE *stream) {
    const lf_netlist *netlist = &design->netlist;
    fputs("module netlist(input clock", stream);
    for (uint32_t i = 0; i < netlist->port_count; i++) {
        const lf_port *port = &netlist->ports[i];
        if (is_data_port(design, port))
            fprintf(stream, ",\n  %s [%u:0] p%u", port->is_output ? "output" : "input",
                    port->width - 1, i);
    }
    fputs(");\nwire n0 = 0, n1 = 1;\n", stream);
    for (lf_net net = LF_NET_1 + 1; net < netlist->net_count; net++)
        fprintf(stream, "wire n%u;\n", net);
    if (design->clock != LF_NONE)
        fprintf(stream, "assign n%u = clock;\n", design->clock);
}

static void connect_port(const lf_design *design, uint32_t index, FILE *stream) {
    const lf_port *port = &design->netlist.ports[index];
    for (uint32_t bit = 0; bit < port->width; bit++) {
        lf_net net = design->netlist.port_bits[port->first_bit + bit];
        if (port->is_output)
            fprintf(stream, "assign p%u[%u] = n%u;\n", index, bit, net);
        else if (net > LF_NET_1 && net != design->clock)
            fprintf(stream, "assign n%u = p%u[%u];\n", net, index, bit);
    }
}

static void write_storage(const lf_design *design, const lf_storage *bit, FILE *stream) {
    const char *assign = bit->is_latch ? "=" : "<=";
    fprintf(stream, "reg r%u = %d;\nassign n%u = r%u;\n", bit->q, bit->init, bit->q, bit->q);
    if (bit->is_latch) {
        fputs("always_latch", stream);
    } else {
        fprintf(stream, "always @(%s ", bit->active_level ? "posedge" : "negedge");
        if (bit->clock == design->clock)
            fputs("clock", stream);
        else
            fprintf(stream, "n%u", bit->clock);
        if (bit->reset != LF_NET_0)
            fprintf(stream, ", posedge n%u", bit->reset);
        if (bit->set != LF_NET_0)
            fprintf(stream, ", posedge n%u", bit->set);
        fputc(')', stream);
    }
    if (bit->reset != LF_NET_0)
        fprintf(stream, " if (n%u) r%u %s 0; else", bit->reset, bit->q, assign);
    if (bit->set != LF_NET_0)
        fprintf(stream, " if (n%u) r%u %s 1; else", bit->set, bit->q, assign);
    if (bit->is_latch)
        fprintf(stream, " if (%sn%u)", bit->active_level ? "" : "!", bit->clock);
    else if (bit->enable != LF_NET_1)
        fprintf(stream, " if (n%u)", bit->enable);
    fprintf(stream, " r%u %s n%u;\n", bit->q, assign, bit->data);
}

void write_plain_verilog(const lf_design *design, FILE *stream) {
    const lf_netlist *netlist = &design->netlist;
    write_header(design, stream);
    for (uint32_t i = 0; i < netlist->port_count; i++)
        if (is_data_port(design, &netlist->ports[i]))
            connect_port(design, i, stream);
    for (uint32_t i = 0; i < netlist->gate_count; i++) {
        fprintf(stream, "assign n%u = ", netlist->gates[i].out);
        lf_verilog_write_function(stream, &netlist->gates[i], NULL);
        fputs(";\n", stream);
    }
    for (uint32_t i = 0; i < netlist->storage_count; i++)
        write_storage(design, &netlist->storage[i], stream);
    fputs("endmodule\n", stream);
}
