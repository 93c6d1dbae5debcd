/* Every force is stored in a place of its own, and the node kernel sums them. */
#include "gpu/kernels/strategies/direct.cuh"

PORTABLE void start_patch(const PatchWork *)
{
}

PORTABLE void deliver_corner(const PatchWork *work, Carry *, int corner, const real force[3])
{
    const int64_t word = work->header.first_word + corner * work->header.lane_count + work->lane;
    if (!word_present(work->words[corner]))
        return;
    UNROLL
    for (int i = 0; i < 3; i++)
        deposits_of(work)[3 * word + i] = force[i];
}
