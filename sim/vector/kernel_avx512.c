// Compiled with -mavx512f, and called only where the processor has it.
#define VECTOR_BYTES 64
#include "sim/vector/kernel.h"

const vector_kernel lf_kernel_avx512 = KERNEL_TABLE;
