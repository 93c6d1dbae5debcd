/* Every force is added to its node by the hardware. */
#include "gpu/kernels/strategies/direct.cuh"

PORTABLE void start_patch(const PatchWork *work)
{
    stage_copy_nodes(work);
}

PORTABLE void deliver_corner(const PatchWork *work, Carry *, int corner, const real force[3])
{
    if (!word_present(work->words[corner]))
        return;
    real *deposit = node_deposit(work, word_copy(work->words[corner]));
    UNROLL
    for (int i = 0; i < 3; i++)
        atomicAdd(deposit + i, force[i]);
}
