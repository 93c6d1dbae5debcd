/* The part that is common to the strategies that send each force straight to global memory. */
#include "gpu/kernels/patch.cuh"

#define OWNS_INNER false

typedef struct {
} Carry;

PORTABLE void deliver_items(const PatchWork *, Carry *)
{
}

PORTABLE void finish_patch(const PatchWork *)
{
}
