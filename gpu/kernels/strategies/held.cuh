/* The part that is common to the strategies that hold an item's forces until their turn to add them. */
#include "gpu/kernels/patch.cuh"

#define OWNS_INNER true

typedef struct {
    real forces[CORNERS][3];
    int color; /* whose turn it is */
} Carry;

PORTABLE void deliver_corner(const PatchWork *, Carry *carry, int corner, const real force[3])
{
    UNROLL
    for (int i = 0; i < 3; i++)
        carry->forces[corner][i] = force[i];
}
