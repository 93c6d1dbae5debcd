/* What a header needs in order to compile as C17, under nvcc and under NVRTC, which has no system headers. */
#ifndef BASE_PORTABLE_H
#define BASE_PORTABLE_H

#ifdef __CUDACC_RTC__
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#endif

#ifdef __CUDACC__
#define PORTABLE static __device__ __forceinline__
#define BULKY PORTABLE
#define UNROLL _Pragma("unroll")
#define KEEP_ROLLED _Pragma("unroll 1")
#elif defined(VALENCE_SANITIZE)
/* With a check at every access, what is inlined and unrolled would take many minutes to compile. */
#define PORTABLE static inline
#define BULKY PORTABLE
#define UNROLL
#define KEEP_ROLLED
#else
/* Loops over elements vectorise only when everything inside them is inlined and unrolled. */
#define PORTABLE static inline __attribute__((always_inline))
/* For functions that gain nothing from that, and would take long to compile at every call. */
#define BULKY static __attribute__((noinline, unused))
#define UNROLL _Pragma("GCC unroll 9")
#define KEEP_ROLLED _Pragma("GCC unroll 1")
#endif

/* The threads that run side by side. */
enum { GPU_LANES = 32 };
#ifdef __CUDACC__
enum { WARP_LANES = GPU_LANES };
#else
enum { WARP_LANES = 1 };
#endif

/* For a struct whose neighbouring members a GPU should read with one instruction. */
#define VECTOR_ALIGNED __attribute__((aligned(16)))

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define DIVIDE_UP(a, b) (((a) + (b)-1) / (b))

/* The last place from `first` to `end - 1` that holds no more than `value`, or else `first`. */
PORTABLE int32_t find_sorted(const int32_t *sorted, int32_t first, int32_t end, int32_t value)
{
    for (int32_t length = end - first; length > 1; length -= length / 2)
        first += sorted[first + length / 2] <= value ? length / 2 : 0;
    return first;
}

#endif
