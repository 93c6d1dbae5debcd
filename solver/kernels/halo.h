/* Between listed items of an array and the messages of a halo. Each index moves one word. */
#ifndef SOLVER_KERNELS_HALO_H
#define SOLVER_KERNELS_HALO_H

#include "base/portable.h"

/* Beside the bits of a node's constrained axes. Forces are zero at a ghost, and so are its rows of the matrix, while
 * displacements are copies of the owner's. So a product needs no halo, and a sum over all ranks counts each node once.
 */
enum { IS_GHOST = 8 };

typedef struct {
    const int32_t *items; /* a negative one is passed over */
    int32_t words;        /* of an item */
    const uint32_t *from; /* NULL to unpack zeros */
    uint32_t *to;
} HaloCopy;

PORTABLE void pack_halo(HaloCopy of, int64_t index)
{
    const int64_t item = of.items[(uint32_t)index / (uint32_t)of.words];
    of.to[index] = item < 0 ? 0 : of.from[item * of.words + (uint32_t)index % (uint32_t)of.words];
}

PORTABLE void unpack_halo(HaloCopy of, int64_t index)
{
    const int64_t item = of.items[(uint32_t)index / (uint32_t)of.words];
    if (item >= 0)
        of.to[item * of.words + (uint32_t)index % (uint32_t)of.words] = of.from ? of.from[index] : 0;
}

#endif
