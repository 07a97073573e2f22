#include "tests/fuzz/support.h"

// Reads the library, and makes a top module with an instance of each cell that has a model.
static void read_and_use(lf_circuit *circuit, const char *text) {
    lf_read_liberty(circuit, text);
    lf_circuit_open(circuit, lf_circuit_name(circuit, "a top module"));
    for (size_t m = 0; m < circuit->modules.count; m++) {
        const lf_module *module = &circuit->modules.items[m];
        lf_cell cell = {module->name, module->name, .first_pin = (uint32_t)circuit->pins.count};
        if (module->problem)
            continue;
        for (uint32_t p = 0; p < module->port_count; p++)
            lf_circuit_add_pin(circuit, circuit->ports.items[module->first_port + p].name,
                               circuit->open.bit_count++);
        lf_circuit_add_cell(circuit, cell);
    }
    lf_circuit_close(circuit, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_netlist(data, size, read_and_use);
    return 0;
}
