#include "base/random.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

lf_random lf_random_stream(uint64_t seed, uint64_t purpose, uint64_t index) {
    return (lf_random){.seed = seed, .purpose = purpose, .index = index};
}

uint64_t lf_random_bits(lf_random *random) {
    if (random->unread == 0) {
        philox4x64_ctr_t counter = {{random->block++, random->index, 0, 0}};
        philox4x64_key_t key = {{random->seed, random->purpose}};
        philox4x64_ctr_t drawn = philox4x64(counter, key);
        memcpy(random->words, drawn.v, sizeof random->words);
        random->unread = 4;
    }
    return random->words[4 - random->unread--];
}

uint64_t lf_random_below(lf_random *random, uint64_t bound) {
    // Lemire's method: reject the few products that would favour some results.
    for (;;) {
        unsigned __int128 product = (unsigned __int128)lf_random_bits(random) * bound;
        uint64_t low = (uint64_t)product;
        if (low >= bound || low >= -bound % bound)
            return (uint64_t)(product >> 64);
    }
}

double lf_random_unit(lf_random *random) {
    return (double)(lf_random_bits(random) >> 11) * 0x1p-53;
}

// log(m) = 2 atanh((m - 1) / (m + 1)); with m in [0.7, 1.4), twelve terms reach 2^-53.
static double portable_log(double x) {
    int exponent = 0;
    double m = frexp(x, &exponent);
    if (m < M_SQRT1_2) {
        m *= 2;
        exponent--;
    }
    double z = (m - 1) / (m + 1), sum = 0;
    for (int odd = 23; odd > 0; odd -= 2)
        sum = sum * (z * z) + 1.0 / odd;
    return 2 * z * sum + exponent * M_LN2;
}

double lf_random_normal(lf_random *random) {
    // Marsaglia's polar method.
    for (;;) {
        double x = (double)(int64_t)lf_random_bits(random) * 0x1p-63;
        double y = (double)(int64_t)lf_random_bits(random) * 0x1p-63;
        double square = x * x + y * y;
        if (square > 0 && square < 1)
            return x * sqrt(-2 * portable_log(square) / square);
    }
}
