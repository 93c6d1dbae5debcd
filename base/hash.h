/* Hashes for tables, checksums and seeded noise. Not cryptographic. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/portable.h"

/* The SplitMix64 step. */
PORTABLE uint64_t hash_mix(uint64_t x)
{
    x += 0x9e3779b97f4a7c15ULL;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
}

/* Uniform in [-1, 1). Depends on its arguments alone, so threads can draw in any order. */
PORTABLE double hash_noise(uint64_t seed, uint64_t index)
{
    return (double)(hash_mix(hash_mix(seed) + index) >> 11) / 4503599627370496.0 - 1.0;
}

#ifndef __CUDACC__
uint64_t hash_bytes(uint64_t seed, const void *data, uint64_t size);
#endif

#endif
