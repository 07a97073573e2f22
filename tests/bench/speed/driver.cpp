// baseline VECTORS SECONDS: checks the Verilated netlist against the vectors (see baseline.c), then
// prints how many operations it runs in a second.
//
// It is spared all that it can be: the inputs are ready-made, the reset is a copy of memory, and
// there is no fault, no comparison of state and no clock edge after the result.
#include "Vnetlist.h"
#include "Vnetlist___024root.h"

#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <vector>

namespace {

#define INPUT(port) +sizeof(Vnetlist::port)
#define OUTPUT(port)
constexpr size_t input_bytes = 0
#include "ports.inc"
    ;
#undef INPUT
#undef OUTPUT
#define INPUT(port)
#define OUTPUT(port) +sizeof(Vnetlist::port)
constexpr size_t output_bytes = 0
#include "ports.inc"
    ;
#undef INPUT
#undef OUTPUT

void begin_cycle(Vnetlist &top, const char *bytes) {
#define INPUT(port) std::memcpy(&top.port, bytes, sizeof top.port), bytes += sizeof top.port;
#define OUTPUT(port)
#include "ports.inc"
#undef INPUT
#undef OUTPUT
    top.clock = 0;
    top.eval();
}

void sample(const Vnetlist &top, char *bytes) {
#define INPUT(port)
#define OUTPUT(port) std::memcpy(bytes, &top.port, sizeof top.port), bytes += sizeof top.port;
#include "ports.inc"
}

void rise(Vnetlist &top) {
    top.clock = 1;
    top.eval();
}

struct Run {
    uint32_t cycles;
    const char *inputs, *outputs;
};

std::vector<Run> split(const std::vector<char> &file) {
    std::vector<Run> runs;
    for (size_t at = 0; at + sizeof(uint32_t) <= file.size();) {
        uint32_t cycles = 0;
        std::memcpy(&cycles, &file[at], sizeof cycles);
        size_t inputs = at + sizeof cycles, outputs = inputs + cycles * input_bytes;
        at = outputs + output_bytes;
        if (at > file.size())
            return {};
        runs.push_back({cycles, file.data() + inputs, file.data() + outputs});
    }
    return runs;
}

bool operate(Vnetlist &top, const Run &run) {
    begin_cycle(top, run.inputs);
    for (uint32_t cycle = 1; cycle < run.cycles; cycle++) {
        rise(top);
        begin_cycle(top, run.inputs + cycle * input_bytes);
    }
    char outputs[output_bytes];
    sample(top, outputs);
    return std::memcmp(outputs, run.outputs, output_bytes) == 0;
}

} // namespace

int main(int argc, char **argv) {
    std::ifstream stream(argc == 3 ? argv[1] : "", std::ios::binary);
    std::vector<char> file(std::istreambuf_iterator<char>(stream), {});
    std::vector<Run> runs = split(file);
    if (runs.size() < 2) {
        std::fputs("usage: baseline VECTORS SECONDS\n", stderr);
        return 2;
    }
    VerilatedContext context;
    context.threads(1);
    Vnetlist top(&context);
    top.eval();
    for (uint32_t cycle = 0; cycle < runs[0].cycles; cycle++) {
        begin_cycle(top, runs[0].inputs + cycle * input_bytes);
        rise(top);
    }
    auto *model = reinterpret_cast<char *>(top.rootp);
    const std::vector<char> after_reset(model, model + sizeof *top.rootp);
    bool is_combinational = runs[0].cycles == 0 && runs[1].cycles == 1;

    const auto start = std::chrono::steady_clock::now();
    double seconds = 0, operations = 0;
    do {
        for (size_t i = 1; i < runs.size(); i++, operations++) {
            if (!is_combinational)
                std::memcpy(model, after_reset.data(), after_reset.size());
            if (!operate(top, runs[i])) {
                std::fprintf(stderr, "Verilator and lineflip differ on operand set %zu\n", i - 1);
                return 1;
            }
        }
        seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    } while (seconds < std::atof(argv[2]));
    std::printf("%.6g\n", operations / seconds);
}
