// Vectors that every 64-bit processor has: SSE2 or NEON.
#define VECTOR_BYTES 16
#include "sim/vector/kernel.h"

const vector_kernel lf_kernel_portable = KERNEL_TABLE;
