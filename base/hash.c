#include "base/hash.h"

#include <string.h>

uint64_t hash_bytes(uint64_t seed, const void *data, uint64_t size)
{
    const char *bytes = data;
    uint64_t hash = hash_mix(seed ^ size);
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_mix(hash ^ word);
    }
    word = 0;
    memcpy(&word, bytes, size);
    return hash_mix(hash ^ word);
}
