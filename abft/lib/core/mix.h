#ifndef ABFT_LIB_CORE_MIX_H
#define ABFT_LIB_CORE_MIX_H

#include <stdint.h>

// A one-to-one scrambling of 64 bits. Stored checksums depend on it.
static inline uint64_t abft_mix(uint64_t x) {
    x = (x ^ x >> 32) * UINT64_C(0xd6e8feb86659fd93);
    x = (x ^ x >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return x ^ x >> 32;
}

#endif
