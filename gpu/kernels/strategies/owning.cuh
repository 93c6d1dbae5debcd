/* The part that is common to the strategies that sum a patch's forces in shared memory. */
#include "gpu/kernels/patch.cuh"

#define OWNS_INNER true

/* What the patch adds to a local node. The strategy defines it. */
PORTABLE void local_sum(const PatchWork *work, int local, real force[3]);

/* No other patch touches an inner node, so it moves at once. The loads are under way while the sum is made. */
PORTABLE void finish_local(const PatchWork *work, int local, real force[3], WorkIncrement *increment)
{
    const Pass *pass = &work->arguments->pass;
    const bool inner = local < work->header.inner_count;
    const int32_t node = work->header.first_inner + local;
    Unknown now[3] = {};
    UNROLL
    for (int i = 0; i < 3; i++)
        if (inner && pass->step)
            now[i] = motion_load(&pass->motion, node, i);
    local_sum(work, local, force);
    if (inner && pass->step) {
        UNROLL
        for (int i = 0; i < 3; i++)
            now[i] = motion_next(&pass->motion, pass->step, node, i, now[i], force[i], increment);
        UNROLL
        for (int i = 0; i < 3; i++)
            motion_store(&pass->motion, node, i, now[i]);
    } else if (inner) {
        UNROLL
        for (int i = 0; i < 3; i++)
            ((real *)pass->forces)[3 * node + i] = force[i];
    }
}

/* The sum at a shared node is added to the node's deposit, or else stored in the local node's own. A barrier must come
 * first, since the room of the staged nodes is used again. */
PORTABLE void finish_locals_of_patch(const PatchWork *work, Sending how)
{
    WorkIncrement increment = {};
#pragma unroll 1
    for (int first = thread_index() - lane_index(); first < work->header.local_count; first += BLOCK_SIZE) {
        const int local = first + lane_index();
        real force[3] = {};
        int32_t deposit = NOWHERE;
        if (local < work->header.local_count)
            finish_local(work, local, force, &increment);
        if (local >= work->header.inner_count && local < work->header.local_count)
            deposit = how == SEND_TO_ADD ? node_of_local(work, local) : work->header.first_local + local;
        if (first + WARP_SIZE > work->header.inner_count)
            send_forces(work, how, deposit, force, (real *)staged_nodes() + 3 * first);
    }
    if (thread_index() - lane_index() < work->header.inner_count)
        save_work_increment(&work->arguments->pass, increment);
}
