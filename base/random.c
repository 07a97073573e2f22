#include "base/random.h"

#include <Random123/philox.h>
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
