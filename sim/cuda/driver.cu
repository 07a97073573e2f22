// The host side of the CUDA plug-in: moves programs, blocks and counts, and launches the kernels.
#include "sim/cuda/buffer.cuh"
#include "sim/cuda/kernels.cuh"
#include "sim/cuda/locked_memory.cuh"

extern "C" {
#include "base/base.h"
}

#include <algorithm>
#include <new>
#include <utility>

extern "C" const lf_gpu_driver lf_cuda_driver;

namespace {

// A block's tasks are run in parts: first those of its probes, then those of the rest.
constexpr uint32_t PROBE_PARTS = 32, PARTS = PROBE_PARTS + 8;

struct wave {
    device_buffer memory;
    host_buffer returned;
    lf_gpu_counts counts = {};
    cudaEvent_t finished = nullptr;
    device_block blocks[LF_GPU_BLOCKS] = {};
    const device_block *whole = nullptr, *parts = nullptr;
    uint32_t block_count = 0;
    size_t task_count = 0;
};

struct gpu_state : lf_gpu {
    cudaStream_t copying = nullptr, running = nullptr;
    device_buffer program_memory, scratch_memory, sweep_memory;
    locked_memory arena;
    wave waves[LF_GPU_WAVES];
    unsigned current = 0;
    const lf_graph *graph = nullptr;

    device_job job = {};
    unsigned groups = 0;
    size_t shared_bytes = 0; // 0 where the bitmaps are in global memory
    host_buffer returned;
};

gpu_state &state_of(lf_gpu *gpu) {
    return *static_cast<gpu_state *>(gpu);
}

bool check(lf_error *err) {
    int count = 0;
    cudaFuncAttributes attributes;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver)
        return LF_FAIL(err, "no NVIDIA driver is loaded, or it is older than CUDA %d",
                       CUDART_VERSION / 1000);
    if (status != cudaSuccess || count == 0)
        return LF_FAIL(err, "no GPU was found: %s", cudaGetErrorString(status));
    return succeeded(cudaFuncGetAttributes(&attributes, run_tasks<true>), "load the kernels", err);
}

// Whole words of them, as each thread of a warp reads one.
device_table *lay_out_tables(const lf_graph &graph, const lf_network &network, size_t count,
                             lf_error *err) {
    auto tables = static_cast<device_table *>(lf_calloc(count, sizeof(device_table), err));
    const lf_lists &readers = network.readers;
    for (uint32_t node = 0; tables && node < graph.program->node_count; node++) {
        device_table &table = tables[node];
        for (int i = 0; i < 3; i++) {
            table.in[i] = network.tables[node].in[i];
            table.in_registers[i] = network.registers[table.in[i]];
        }
        table.bits = network.tables[node].bits | (graph.observed[node] ? IS_OBSERVED : 0);
        table.own_register = network.registers[node];
        uint32_t i = readers.start[node], end = readers.start[node + 1];
        table.last_reader = i < end ? readers.items[end - 1] : node;
        for (; i < end && readers.items[i] / 32 == node / 32; i++)
            table.near |= 1U << readers.items[i] % 32;
        table.first_far = i;
        table.far_count = end - i;
    }
    return tables;
}

lf_lists copy_lists(device_buffer &memory, const lf_lists &lists, size_t nodes) {
    return {memory.copy(lists.start, nodes + 1), memory.copy(lists.items, lists.start[nodes])};
}

bool copy_program(gpu_state &gpu, const lf_graph &graph, const lf_network &network, lf_error *err) {
    const lf_program &program = *graph.program;
    size_t nodes = program.node_count, table_count = (nodes / 32 + 1) * 32;
    device_table *tables = lay_out_tables(graph, network, table_count, err);
    vec uniform[LF_SLOT_1 * SLOT_VECTORS + WARP] = {};
    std::fill_n(uniform + LF_SLOT_1 * SLOT_VECTORS, WARP, vec{~0ULL, ~0ULL});
    device_job &job = gpu.job;
    job.program = program;
    job.network = network;
    auto filler = [&](device_buffer &memory) {
        job.program.nodes = memory.copy(program.nodes, nodes);
        job.program.next = memory.copy(program.next, graph.state_count);
        job.program.result = memory.copy(program.result, program.result_bits);
        job.graph.stores = copy_lists(memory, graph.stores, nodes);
        job.graph.results = copy_lists(memory, graph.results, nodes);
        job.graph.observed = memory.copy(graph.observed, nodes);
        job.network.tables = memory.copy(network.tables, nodes);
        job.network.readers = copy_lists(memory, network.readers, nodes);
        job.network.holders = copy_lists(memory, network.holders, nodes);
        job.network.faulty_bits = memory.copy(network.faulty_bits, network.holders.start[nodes]);
        job.network.registers = memory.copy(network.registers, nodes);
        job.tables = memory.copy(tables, table_count);
        job.uniform = memory.copy(uniform, LF_COUNT_OF(uniform));
        job.next_task = memory.take<count_t>(1);
    };
    bool ok = tables && gpu.program_memory.fill(gpu.copying, filler, err);
    free(tables);
    return ok;
}

// As many warps as stay resident and fit in half of the free memory. Each wave gets an eighth.
bool size_launch(gpu_state &gpu, const lf_graph &graph, lf_error *err) {
    constexpr size_t MOST_SHARED_BYTES = 48 << 10;
    device_scratch &scratch = gpu.job.scratch;
    scratch.value_count =
        gpu.job.network.register_count + 2 * LF_MASKS_IN_SET * lf_level_count(graph.program);
    scratch.list_size = graph.state_count + graph.program->result_bits + LF_FLAG_COUNT + 2;
    scratch.bitmap_words = graph.program->node_count / 32 + 1;
    size_t bitmap_bytes = scratch.bitmap_words * sizeof(uint32_t) * WARPS_PER_GROUP;
    gpu.shared_bytes = bitmap_bytes <= MOST_SHARED_BYTES ? bitmap_bytes : 0;

    int processors = 0, resident = 0;
    size_t available = 0, total = 0;
    if (!succeeded(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0),
                   "describe itself", err) ||
        !succeeded(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                       &resident, gpu.shared_bytes ? run_tasks<true> : run_tasks<false>,
                       WARPS_PER_GROUP * WARP, gpu.shared_bytes),
                   "describe itself", err) ||
        !succeeded(cudaMemGetInfo(&available, &total), "report its memory", err))
        return false;
    size_t group_bytes =
        bitmap_bytes + WARPS_PER_GROUP * (scratch.value_count * WARP * sizeof(vec) +
                                          2 * scratch.list_size * sizeof(uint32_t) +
                                          scratch.bitmap_words * 32 * sizeof(uint16_t));
    gpu.groups =
        std::clamp<size_t>(available / 2 / group_bytes, 1, std::max(processors * resident, 1));
    gpu.block_bytes = available / 8;
    size_t warps = (size_t)gpu.groups * WARPS_PER_GROUP;
    auto filler = [&](device_buffer &memory) {
        scratch.values = memory.take<vec>(warps * scratch.value_count * WARP);
        scratch.edits = memory.zeroed<uint16_t>(warps * scratch.bitmap_words * 32);
        scratch.lists = memory.take<uint32_t>(2 * warps * scratch.list_size);
        scratch.bitmaps =
            memory.take<uint32_t>(gpu.shared_bytes ? 0 : warps * scratch.bitmap_words);
    };
    return gpu.scratch_memory.fill(gpu.copying, filler, err);
}

// Failures are ignored: the results have been delivered, or another failure has been.
void close_gpu(lf_gpu *handle) {
    gpu_state &gpu = state_of(handle);
    for (cudaStream_t stream : {gpu.copying, gpu.running}) {
        if (stream) {
            (void)cudaStreamSynchronize(stream);
            (void)cudaStreamDestroy(stream);
        }
    }
    for (wave &each : gpu.waves)
        if (each.finished)
            (void)cudaEventDestroy(each.finished);
    delete &gpu;
}

lf_gpu *open_gpu(const lf_graph *graph, const lf_network *network, lf_error *err) {
    gpu_state *gpu = new (std::nothrow) gpu_state;
    if (!gpu) {
        lf_error_set(err, LF_ERROR_FAILED, "out of memory");
        return nullptr;
    }
    gpu->driver = &lf_cuda_driver;
    gpu->graph = graph;
    bool ok = true;
    for (cudaStream_t *stream : {&gpu->copying, &gpu->running})
        ok =
            ok && succeeded(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking), "start", err);
    for (wave &each : gpu->waves)
        ok = ok && succeeded(cudaEventCreateWithFlags(&each.finished, cudaEventDisableTiming),
                             "start", err);
    if (ok && copy_program(*gpu, *graph, *network, err) && size_launch(*gpu, *graph, err))
        return gpu;
    close_gpu(gpu);
    return nullptr;
}

bool begin_sweep(lf_gpu *handle, const lf_layout *layout, const lf_counters *totals, void *arena,
                 size_t arena_bytes, lf_error *err) {
    gpu_state &gpu = state_of(handle);
    const lf_sweep &sweep = *layout->sweep;
    size_t sites = sweep.site_count;
    device_job &job = gpu.job;
    job.sweep = sweep;
    job.cycle_count = (uint32_t)totals->cycle_count;
    job.lane_rows = lf_lane_rows(&sweep);
    job.scratch.most_forced = 2;
    for (size_t i = 0; i < sites; i++)
        job.scratch.most_forced = std::max(job.scratch.most_forced,
                                           layout->literal_start[i + 1] - layout->literal_start[i]);
    auto filler = [&](device_buffer &memory) {
        job.layout.members = memory.copy(layout->members, layout->member_count);
        job.layout.literal_start = memory.copy(layout->literal_start, sites + 1);
        job.layout.literals = memory.copy(layout->literals, layout->literal_start[sites]);
        job.sweep.classes = sweep.classes ? memory.copy(sweep.classes, sites) : nullptr;
        job.sweep.parts = sweep.value_by_part ? memory.copy(sweep.parts, sites) : nullptr;
        job.scratch.forced = memory.take<lf_forced_node>((size_t)gpu.groups * WARPS_PER_GROUP *
                                                         job.scratch.most_forced);
        job.by_site = memory.zeroed<count_t>(sites * LF_OUTCOME_COUNT);
        job.by_class =
            memory.zeroed<count_t>(totals->class_count * totals->cycle_count * LF_OUTCOME_COUNT);
    };
    // A sweep that was interrupted may have left waves running.
    for (wave &each : gpu.waves)
        each.counts = {};
    return gpu.arena.cover(arena, arena_bytes, err) &&
           succeeded(cudaStreamSynchronize(gpu.running), "simulate", err) &&
           gpu.sweep_memory.fill(gpu.copying, filler, err);
}

device_block copy_block(gpu_state &gpu, device_buffer &memory, const lf_gpu_block &block,
                        lf_frame *frames, vec *counters) {
    const lf_program &program = *gpu.graph->program;
    lf_clean_run clean = block.clean;
    for (uint32_t cycle = 0; cycle <= clean.last_frame; cycle++) {
        frames[cycle] = clean.frames[cycle];
        char *copy = memory.copy(reinterpret_cast<const char *>(frames[cycle].slots),
                                 lf_frame_bytes(&program));
        lf_frame_place(&frames[cycle], &program, reinterpret_cast<uint32_t *>(copy));
    }
    clean.frames = memory.copy(frames, (size_t)clean.last_frame + 1);
    clean.restless = memory.copy(clean.restless, clean.restless_count);
    clean.result = memory.copy(clean.result, program.result_bits);
    if (clean.homes) {
        const lf_frame &last = frames[clean.last_end];
        clean.steps = memory.copy(clean.steps, last.first_step);
        clean.homes = memory.copy(clean.homes, last.end_home);
    }
    vec *values = memory.take<vec>((block.end_slot - block.first_slot) * SLOT_VECTORS);
    gpu.arena.write(memory, values, block.values,
                    (block.first_probe_slot - block.first_slot) * SLOT_VECTORS * sizeof(vec));
    return {values,
            clean,
            memory.copy(block.tasks, block.task_count),
            counters,
            block.first_operand,
            0,
            block.task_count,
            block.operand_count,
            block.first_slot};
}

// Each part of every block comes before the next part of any. Probes then finish before they are
// wanted, and the wave ends on the late cycles' short tasks, which leave few warps waiting.
void interleave(const device_block *placed, const lf_gpu_block *blocks, uint32_t count,
                device_block *parts) {
    size_t number = 0;
    for (uint32_t i = 0; i < PARTS * count; i++) {
        const lf_gpu_block &block = blocks[i % count];
        auto start = [&](uint32_t part) {
            size_t rest = block.task_count - block.probe_count;
            return part < PROBE_PARTS
                       ? block.probe_count * part / PROBE_PARTS
                       : block.probe_count + rest * (part - PROBE_PARTS) / (PARTS - PROBE_PARTS);
        };
        parts[i] = placed[i % count];
        parts[i].tasks += start(i / count);
        parts[i].first_task = number;
        parts[i].end_task = number += start(i / count + 1) - start(i / count);
    }
}

bool load_wave(gpu_state &gpu, const lf_gpu_block *blocks, uint32_t count, lf_error *err) {
    wave &next = gpu.waves[gpu.current];
    auto frames =
        static_cast<lf_frame *>(lf_calloc(gpu.job.program.timeout + 1, sizeof(lf_frame), err));
    auto filler = [&](device_buffer &memory) {
        size_t counter_size = gpu.job.lane_rows * COUNTER_SIZE;
        vec *counters = memory.take<vec>(count * counter_size);
        for (uint32_t i = 0; i < count; i++)
            next.blocks[i] = copy_block(gpu, memory, blocks[i], frames,
                                        counters ? counters + i * counter_size : nullptr);
        device_block parts[PARTS * LF_GPU_BLOCKS];
        interleave(next.blocks, blocks, count, parts);
        next.task_count = parts[PARTS * count - 1].end_task;
        next.whole = memory.copy(next.blocks, count);
        next.parts = memory.copy(parts, PARTS * count);
    };
    next.block_count = count;
    bool ok = frames && next.memory.fill(gpu.copying, filler, err);
    free(frames);
    return ok;
}

bool launch(gpu_state &gpu, const wave &loaded, lf_error *err) {
    gpu.job.blocks = loaded.parts;
    gpu.job.task_count = loaded.task_count;
    if (!succeeded(cudaMemsetAsync(gpu.job.next_task, 0, sizeof(count_t), gpu.running), "simulate",
                   err))
        return false;
    auto kernel = gpu.shared_bytes ? run_tasks<true> : run_tasks<false>;
    unsigned groups = std::min<size_t>(gpu.groups, loaded.task_count / WARPS_PER_GROUP + 1);
    kernel<<<groups, WARPS_PER_GROUP * WARP, gpu.shared_bytes, gpu.running>>>(gpu.job);
    return succeeded(cudaGetLastError(), "simulate", err);
}

bool collect_wave(lf_gpu *handle, lf_gpu_counts *counts, lf_error *err) {
    gpu_state &gpu = state_of(handle);
    wave &earliest = gpu.waves[gpu.current = (gpu.current + 1) % LF_GPU_WAVES];
    *counts = std::exchange(earliest.counts, {});
    return succeeded(cudaEventSynchronize(earliest.finished), "simulate", err);
}

// The kernel writes straight to the processor's memory.
bool return_counts(gpu_state &gpu, wave &loaded, lf_error *err) {
    constexpr unsigned THREADS = 256;
    const device_block &last = loaded.blocks[loaded.block_count - 1];
    size_t first = loaded.blocks[0].first_operand;
    size_t sets = last.first_operand + last.operand_count - first;
    uint64_t *rows = loaded.returned.hold(gpu.job.lane_rows * sets, err);
    if (!rows)
        return false;
    loaded.counts = {first, sets, rows};
    dim3 grid(LF_GPU_LANES / THREADS, loaded.block_count, gpu.job.lane_rows);
    sum_counters<<<grid, THREADS, 0, gpu.running>>>(loaded.whole, rows, sets);
    return succeeded(cudaGetLastError(), "count", err);
}

bool count_wave(lf_gpu *handle, const lf_gpu_block *blocks, uint32_t count, lf_error *err) {
    gpu_state &gpu = state_of(handle);
    if (!load_wave(gpu, blocks, count, err))
        return false;
    wave &loaded = gpu.waves[gpu.current];
    // Not cleared with the copies, which would then wait for the running wave to leave a processor.
    size_t counter_bytes = loaded.block_count * COUNTER_SIZE * gpu.job.lane_rows * sizeof(vec);
    return succeeded(cudaMemsetAsync(loaded.blocks[0].counters, 0, counter_bytes, gpu.running),
                     "count", err) &&
           launch(gpu, loaded, err) &&
           (!gpu.job.sweep.by_operand || return_counts(gpu, loaded, err)) &&
           succeeded(cudaEventRecord(loaded.finished, gpu.running), "count", err);
}

bool add_counts(gpu_state &gpu, lf_counts *total, const count_t *counted, size_t rows,
                lf_error *err) {
    uint64_t *counts = gpu.returned.hold(rows * LF_OUTCOME_COUNT, err);
    bool ok = counts &&
              succeeded(cudaMemcpyAsync(counts, counted, rows * sizeof *total,
                                        cudaMemcpyDeviceToHost, gpu.running),
                        "send results", err) &&
              succeeded(cudaStreamSynchronize(gpu.running), "send results", err);
    for (size_t i = 0; ok && i < rows * LF_OUTCOME_COUNT; i++)
        total[i / LF_OUTCOME_COUNT][i % LF_OUTCOME_COUNT] += counts[i];
    return ok;
}

bool finish_sweep(lf_gpu *handle, lf_counters *totals, lf_error *err) {
    gpu_state &gpu = state_of(handle);
    const device_job &job = gpu.job;
    return add_counts(gpu, totals->by_site, job.by_site, totals->sweep->site_count, err) &&
           add_counts(gpu, totals->by_class, job.by_class,
                      totals->class_count * totals->cycle_count, err);
}

} // namespace

const lf_gpu_driver lf_cuda_driver = {LINEFLIP_VERSION, check,        open_gpu,   close_gpu,
                                      begin_sweep,      collect_wave, count_wave, finish_sweep};
