// Sets the vector engine up and takes it down.
#include "sim/vector/vector.h"

#include "base/base.h"
#include "sim/vector/state.h"

#include <errno.h>
#include <omp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

// With the rest of the process, two threads stay under 1 GiB.
static const size_t BLOCK_BYTES_PER_THREAD = (size_t)320 << 20;
// The GPU waits while a sweep's first wave is recorded, so a sweep should have several.
enum { GPU_WAVES_PER_BATCH = 8 };
// Its wave has the memory of this many threads.
enum { GPU_MEMORY_SHARES = 16 };
enum { MOST_BLOCKS = 128, LINE_BYTES = 64, HUGE_PAGE = 2 << 20 };

static const vector_kernel *kernel_for(lf_engine engine) {
#ifdef __x86_64__
    bool scalar = __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") &&
                  __builtin_cpu_supports("bmi2");
    if (engine == LF_ENGINE_AVX512 && scalar && __builtin_cpu_supports("avx512f"))
        return &lf_kernel_avx512;
    if (engine == LF_ENGINE_AVX2 && scalar && __builtin_cpu_supports("avx2"))
        return &lf_kernel_avx2;
#endif
    return engine == LF_ENGINE_PORTABLE ? &lf_kernel_portable : NULL;
}

bool lf_vector_supported(lf_engine engine) {
    return kernel_for(engine) != NULL;
}

// Batch systems limit address space, and the arena's counts even where it is never touched. The
// frames' tables take up to as much again, and `tune` has several units open at once.
static size_t most_block_bytes(void) {
    struct rlimit space, data;
    if (getrlimit(RLIMIT_AS, &space) != 0 || getrlimit(RLIMIT_DATA, &data) != 0)
        return SIZE_MAX;
    return LF_MIN(space.rlim_cur, data.rlim_cur) / 6;
}

static void size_waves(lf_vector_engine *vector, uint32_t blocks, size_t memory_shares) {
    size_t share = vector->options->memory ? vector->options->memory : BLOCK_BYTES_PER_THREAD;
    vector->block_count = vector->block_capacity = blocks;
    vector->block_bytes = LF_MIN(share * memory_shares, most_block_bytes());
}

lf_vector_engine *lf_vector_open(const lf_unit_options *options, lf_engine engine,
                                 const lf_program *program, lf_error *err) {
    lf_vector_engine *vector = NULL;
    if (!LF_NEW(vector, 1, err))
        return NULL;
    *vector = (lf_vector_engine){options, program, kernel_for(engine), .lines = MAX_LINES};
    uint32_t blocks = LF_MIN(options->threads, MOST_BLOCKS);
    size_waves(vector, blocks, blocks);
    return vector;
}

// Only sweeps need the network, and many units never sweep.
static bool build_network(lf_vector_engine *vector, lf_error *err) {
    uint32_t sites = vector->options->design->netlist.site_count;
    if (!vector->graph.program && !lf_graph_build(vector->program, &vector->graph, err))
        return false;
    return vector->network.tables || lf_network_build(&vector->graph, sites, &vector->network, err);
}

bool lf_vector_use_gpu(lf_vector_engine *vector, lf_error *err) {
    const lf_gpu_driver *driver = lf_gpu_load(err);
    if (driver && build_network(vector, err))
        vector->gpu = driver->open(&vector->graph, &vector->network, err);
    if (!vector->gpu)
        return false;
    size_waves(vector, LF_GPU_BLOCKS, GPU_MEMORY_SHARES);
    vector->block_bytes = LF_MIN(vector->block_bytes, vector->gpu->block_bytes);
    return true;
}

size_t lf_vector_batch(const lf_vector_engine *vector) {
    size_t waves = vector->gpu ? GPU_WAVES_PER_BATCH : 1;
    return (size_t)vector->lines * LINE_LANES * vector->block_count * waves;
}

static event_table build_table(const lf_vector_engine *vector, uint32_t node) {
    const lf_network *network = &vector->network;
    lf_lut from = network->tables[node];
    event_table table = {{from.in[0], from.in[1], from.in[2]},
                         .far = {node, node},
                         .traits = network->registers[node] << REGISTER_SHIFT | from.bits};
    table.traits |= vector->graph.observed[node] ? IS_OBSERVED : 0;
    unsigned far = 0;
    for (uint32_t i = network->readers.start[node + 1]; i-- > network->readers.start[node];) {
        uint32_t reader = network->readers.items[i];
        if (reader / 64 == node / 64)
            table.near |= UINT64_C(1) << reader % 64;
        else if (far < FAR_READERS)
            table.far[far++] = reader;
        else
            table.traits |= MORE_READERS;
    }
    return table;
}

static void list_terms(lf_vector_engine *vector) {
    for (unsigned bits = 0; bits < 256; bits++) {
        unsigned terms = bits ^ (bits << 1 & 0xaa);
        terms ^= terms << 2 & 0xcc;
        terms ^= terms << 4 & 0xf0;
        for (unsigned set = 0; set < 8; set++)
            vector->terms[bits][set] = -(terms >> set & 1);
    }
}

static bool build_tables(lf_vector_engine *vector, lf_error *err) {
    list_terms(vector);
    if (vector->network.register_count > UINT32_MAX >> REGISTER_SHIFT)
        return LF_FAIL(
            err,
            "the design is too large: the simulator would hold %u values at once, and can hold %u",
            vector->network.register_count, UINT32_MAX >> REGISTER_SHIFT);
    vector->tables = lf_calloc_aligned(vector->program->node_count, sizeof *vector->tables, err);
    for (uint32_t node = 0; vector->tables && node < vector->program->node_count; node++)
        vector->tables[node] = build_table(vector, node);
    return vector->tables != NULL;
}

// Only address space: pages are used as far as values are written. It begins on a huge page, and so
// then do the blocks' usual shares.
static bool map_arena(lf_vector_engine *vector, size_t lines, lf_error *err) {
    if (lines > INT32_MAX)
        return LF_FAIL(err, "the design is too large for %u threads; use fewer",
                       vector->options->threads);
    void *arena = mmap(NULL, lines * LINE_BYTES + HUGE_PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (arena == MAP_FAILED)
        return LF_FAIL(err, "cannot reserve %zu MiB for the simulator: %s",
                       lines * LINE_BYTES >> 20, strerror(errno));
    vector->mapping = arena;
    vector->arena = arena = (char *)arena + -(uintptr_t)arena % HUGE_PAGE;
    vector->arena_bytes = lines * LINE_BYTES;
    // Advice only: without huge pages the engine is slower, and no less right.
    (void)madvise(arena, vector->arena_bytes, MADV_HUGEPAGE);
    memset(vector->arena + (size_t)LF_SLOT_1 * LINE_WORDS, 0xff, sizeof(lane_mask));
    return true;
}

static bool build_worker(lf_vector_engine *vector, unsigned thread, uint32_t scratch,
                         lf_error *err) {
    const lf_program *program = vector->program;
    size_t nodes = (size_t)program->node_count + 1;
    sweep_worker *w = vector->workers[thread] = aligned_alloc(alignof(sweep_worker), sizeof *w);
    if (!w)
        return LF_FAIL(err, "out of memory");
    memset(w, 0, offsetof(sweep_worker, counters));
    for (size_t row = 0; row < LF_COUNT_OF(w->counters); row++)
        w->counters[row].has_sum = w->counters[row].has_waiting = 0;
    w->engine = vector;
    w->program = program;
    w->graph = &vector->graph;
    w->network = &vector->network;
    w->thread = thread;
    w->arena = vector->arena;
    w->scratch = scratch;
    w->first_queued = UINT32_MAX;
    // Aligned, so that no two threads write to one cache line.
    w->queue = lf_calloc_aligned(nodes / 64 + 1, sizeof *w->queue, err);
    w->error_planes =
        lf_calloc_aligned(program->result_bits, (size_t)vector->lines * LINE_BYTES, err);
    size_t words = lf_words(program->result_bits);
    // Not cleared, so that only what is used of them takes memory.
    size_t error_bytes = LF_MAX(words, 2 * (size_t)lf_level_count(program)) * vector->lines *
                         LINE_LANES * sizeof *w->errors;
    w->errors = aligned_alloc(LINE_BYTES, error_bytes);
    w->forced = malloc(nodes * sizeof *w->forced);
    w->edits =
        malloc(((size_t)vector->network.holders.start[program->node_count] + 1) * sizeof *w->edits);
    return ((w->errors && w->forced && w->edits) || LF_FAIL(err, "out of memory")) && w->queue &&
           w->error_planes && LF_NEW(w->faulty, nodes, err) && LF_NEW(w->touched, nodes, err) &&
           LF_NEW(w->observed, nodes, err) && LF_NEW(w->carried, nodes, err) &&
           LF_NEW(w->wrong_bits, words, err) && LF_NEW(w->wrong_words, words, err);
}

static bool build_block(const lf_vector_engine *vector, recording *block, lf_error *err) {
    uint32_t bits = vector->program->result_bits;
    return LF_NEW(block->clean.restless, vector->graph.state_count, err) &&
           LF_NEW(block->clean.result, bits, err) &&
           LF_NEW(block->golden, lf_words(bits) * vector->lines * LINE_LANES, err);
}

void lf_vector_release_frames(recording *block) {
    for (size_t i = 0; i < block->frame_count; i++)
        free(block->clean.frames[i].slots);
    block->frame_count = 0;
    lf_tape_free(&block->clean);
}

bool lf_vector_add_frame(const lf_vector_engine *vector, recording *block, uint32_t cycle,
                         lf_error *err) {
    if (cycle < block->frame_count)
        return true;
    if (!LF_RESERVE(block->clean.frames, block->frame_capacity, (size_t)cycle + 1, err))
        return false;
    uint32_t *slots = lf_calloc(lf_frame_bytes(vector->program), 1, err);
    if (slots)
        lf_frame_place(&block->clean.frames[block->frame_count++], vector->program, slots);
    return slots != NULL;
}

static void release_sweep_state(lf_vector_engine *vector) {
    for (unsigned thread = 0; thread < vector->options->threads; thread++) {
        sweep_worker *w = vector->workers ? vector->workers[thread] : NULL;
        if (w) {
            void *arrays[] = {w->queue,    w->error_planes, w->faulty,      w->touched,
                              w->observed, w->edits,        w->carried,     w->forced,
                              w->errors,   w->wrong_bits,   w->wrong_words, w};
            for (size_t i = 0; i < LF_COUNT_OF(arrays); i++)
                free(arrays[i]);
        }
    }
    for (uint32_t i = 0; vector->blocks && i < vector->block_capacity; i++) {
        recording *block = &vector->blocks[i];
        lf_vector_release_frames(block);
        free(block->clean.frames);
        free(block->probes);
        free(block->clean.restless);
        free(block->clean.result);
        free(block->golden);
    }
    if (vector->arena)
        munmap(vector->mapping, vector->arena_bytes + HUGE_PAGE);
    free(vector->workers);
    free(vector->blocks);
    free(vector->tables);
    vector->arena = NULL;
    vector->workers = NULL;
    vector->blocks = NULL;
    vector->tables = NULL;
}

bool lf_vector_prepare(lf_vector_engine *vector, lf_error *err) {
    if (vector->arena)
        return true;
    const lf_program *program = vector->program;
    unsigned threads = vector->options->threads;
    if (!build_network(vector, err))
        return false;
    // Whatever the limit, each block has room for the planes of a single operand set.
    size_t least = (program->used_words * 64 + 2) * vector->lines * LINE_BYTES;
    vector->block_bytes = LF_MAX(vector->block_bytes, least * vector->block_count);
    size_t first_scratch = FIRST_FREE_SLOT + vector->block_bytes / LINE_BYTES;
    size_t scratch = ((size_t)vector->network.register_count +
                      (size_t)2 * LF_MASKS_IN_SET * lf_level_count(program)) *
                     vector->lines;
    bool ok =
        build_tables(vector, err) && map_arena(vector, first_scratch + threads * scratch, err) &&
        LF_NEW(vector->workers, threads, err) &&
        (vector->blocks = lf_calloc_aligned(vector->block_capacity, sizeof *vector->blocks, err)) !=
            NULL;
    for (unsigned thread = 0; ok && thread < threads; thread++)
        ok = build_worker(vector, thread, (uint32_t)(first_scratch + thread * scratch), err);
    for (uint32_t i = 0; ok && i < vector->block_capacity; i++)
        ok = build_block(vector, &vector->blocks[i], err);
    if (!ok)
        release_sweep_state(vector);
    return ok;
}

void lf_vector_close(lf_vector_engine *vector) {
    if (!vector)
        return;
    if (vector->gpu)
        vector->gpu->driver->close(vector->gpu);
    release_sweep_state(vector);
    lf_network_free(&vector->network);
    lf_graph_free(&vector->graph);
    free(vector);
}

bool lf_vector_run(lf_vector_engine *vector, const lf_runs *runs, lf_error *err) {
    _Atomic size_t next = 0;
    bool ok = true;

#pragma omp parallel num_threads(LF_MIN(vector->options->threads, runs->count / LINE_LANES + 1))
    {
        lf_error error;
        if (!vector->kernel->run_blocks(vector, runs, &next, &error)) {
#pragma omp critical(lf_vector_failure)
            {
                *err = error;
                ok = false;
            }
        }
    }
    return ok;
}
