// Compiled with -mavx2, and called only where the processor has it.
#define VECTOR_BYTES 32
#include "sim/vector/kernel.h"

const vector_kernel lf_kernel_avx2 = KERNEL_TABLE;
