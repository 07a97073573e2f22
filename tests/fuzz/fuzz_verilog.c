#include "tests/fuzz/support.h"

static void read_verilog(lf_circuit *circuit, const char *text) {
    lf_read_liberty(circuit, "cell (N) { pin (A, B) { direction: input } pin (Y) { direction: "
                             "output; function: \"!(A B)\" } }");
    lf_read_structural_verilog(circuit, text, "m.v");
    lf_check_structural_verilog(circuit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_netlist(data, size, read_verilog);
    return 0;
}
