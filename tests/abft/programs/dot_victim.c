// One dot step in the processor's memory, struck as the preload strikes a GPU's. Prints its bits.
// With an argument it rounds them to bfloat16, adds a line to the file `runs`, and stands in for
// the guard too, which repairs a wrong sign or exponent. It is `counted`, or its counts are `lost`.
#include "abft/lib/faults/strike_dots.h"
#include "abft/lib/preload/tally.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { TERMS = 16 };

static bool read_elements(struct CUstream_st *stream, void *to, const void *from, size_t size,
                          size_t count, size_t pitch) {
    (void)stream;
    memcpy(to, from, size * count);
    return pitch == size;
}

static bool write_element(struct CUstream_st *stream, void *to, const void *from, size_t size) {
    return read_elements(stream, to, from, size, 1, size);
}

static bool is_live(struct CUstream_st *stream) {
    return !stream;
}

static bool narrow;

static int multiply(void *result) {
    float sum = TERMS * 0x1.1ap0F * 0x1.a6p1F;
    memcpy(result, &sum, sizeof sum);
    *(uint32_t *)result >>= narrow ? 16 : 0; // this sum is rounded down
    return 0;
}

static bool guard(abft_tally *tally, bool counted, uint32_t *result) {
    uint32_t right = 0;
    multiply(&right);
    bool alarm = !tally->faults.unprotected && (*result ^ right) >> 7;
    *result = alarm ? right : *result;
    tally->counts[ABFT_COUNT_ALARMS] += counted && alarm;
    tally->gpu[ABFT_CUDA_BFLOAT16].calls[true] += counted;
    FILE *runs = fopen("runs", "a");
    bool written = runs && fputc('\n', runs) != EOF;
    return runs && fclose(runs) == 0 && written;
}

int main(int argc, char **argv) {
    narrow = argc > 1;
    uint16_t a[TERMS], b[TERMS];
    uint32_t result = 0;
    for (size_t i = 0; i < TERMS; i++) {
        a[i] = 0x3f8d;
        b[i] = 0x4053;
    }
    abft_cuda_product product = {
        1,
        1,
        TERMS,
        1,
        .a = {a, ABFT_CUDA_BFLOAT16, 1, 0},
        .b = {b, ABFT_CUDA_BFLOAT16, TERMS, 0},
        .d = {&result, narrow ? ABFT_CUDA_BFLOAT16 : ABFT_CUDA_BINARY32, 1, 0},
        .alpha.value = 1};
    abft_device_memory memory = {read_elements, write_element, is_live};
    const char *place = getenv(ABFT_TALLY_VARIABLE);
    int status = 0;
    if (place) {
        abft_tally *tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED,
                                 (int)strtol(place + strcspn(place, " "), NULL, 10), 0);
        if (tally == MAP_FAILED ||
            !abft_run_with_dot_faults(&tally->faults,
                                      &(abft_queued_product){&product, &memory, NULL}, multiply,
                                      &result, &status) ||
            (narrow && !guard(tally, strcmp(argv[1], "counted") == 0, &result))) {
            return 1;
        }
    } else {
        status = multiply(&result);
    }
    printf("0x%08x\n", result);
    return status;
}
