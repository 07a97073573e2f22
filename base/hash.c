#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

void lf_hash_bytes(lf_hash *hash, const void *bytes, size_t size) {
    XXH128_hash_t piece = XXH3_128bits(bytes, size);
    uint64_t chain[] = {hash->low, hash->high, piece.low64, piece.high64};
    XXH128_hash_t joined = XXH3_128bits(chain, sizeof chain);
    *hash = (lf_hash){joined.low64, joined.high64};
}

void lf_hash_string(lf_hash *hash, const char *text) {
    lf_hash_bytes(hash, text, strlen(text));
}

void lf_hash_number(lf_hash *hash, uint64_t number) {
    lf_hash_bytes(hash, &number, sizeof number);
}

void lf_hash_text(lf_hash hash, char text[LF_HASH_TEXT_SIZE]) {
    snprintf(text, LF_HASH_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}
