/* Every force is stored in a place of its own, and the node kernel sums them. */
#include "gpu/kernels/strategies/direct.cuh"

PORTABLE void start_patch(const PatchWork *)
{
}

PORTABLE void deliver_corner(const PatchWork *work, Carry *, int corner, const real force[3])
{
    const int32_t place = work->header.first_word + corner * work->header.lane_count + work->lane;
    send_forces(work, SEND_TO_STORE, word_present(work->words[corner]) ? place : NOWHERE, force, own_exchange());
}
