#include "tests/fuzz/support.h"

#include <string.h>

static void read_bench(lf_circuit *circuit, const char *text) {
    lf_read_bench(circuit, text, "top", strlen(text) % 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_netlist(data, size, read_bench);
    return 0;
}
