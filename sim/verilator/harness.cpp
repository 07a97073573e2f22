// Compiled with the Verilated netlist when `lineflip verify` runs. model.h describes the functions.
#include "Vmodel.h"

#include <cstring>
#include <new>

namespace {

struct Context : VerilatedContext {
    Context() {
        threads(1);
    }
};

struct Model {
    Context context;
    Vmodel top{&context};
};

void *open_model() {
    auto *model = new (std::nothrow) Model;
    if (model)
        model->top.eval();
    return model;
}

void close_model(void *model) {
    delete static_cast<Model *>(model);
}

void begin_cycle(void *model, const uint64_t *inputs, const uint32_t *hooks, uint64_t *outputs) {
    Vmodel &top = static_cast<Model *>(model)->top;
    std::memcpy(&top.inputs[0], inputs, sizeof top.inputs);
    std::memcpy(&top.hooks[0], hooks, sizeof top.hooks);
    top.tick = 1;
    top.eval();
    std::memcpy(outputs, &top.outputs[0], sizeof top.outputs);
}

void finish_cycle(void *model, uint64_t *state) {
    Vmodel &top = static_cast<Model *>(model)->top;
    top.clock = 1;
    top.eval();
    top.clock = 0;
    top.eval();
    top.tick = 0;
    top.eval();
    std::memcpy(state, &top.state[0], sizeof top.state);
}

} // namespace

struct Functions {
    decltype(open_model) *open;
    decltype(close_model) *close;
    decltype(begin_cycle) *begin;
    decltype(finish_cycle) *finish;
};

#define EXPORTED extern "C" __attribute__((visibility("default")))

EXPORTED const Functions lineflip_model = {open_model, close_model, begin_cycle, finish_cycle};
EXPORTED const char lineflip_model_key[] = MODEL_KEY;
