#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_netlist(data, size, lf_read_blif);
    return 0;
}
