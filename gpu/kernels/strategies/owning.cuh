/* The part that is common to the strategies that sum a patch's forces in shared memory. */
#include "gpu/kernels/patch.cuh"

#define OWNS_INNER true

/* What the patch adds to a copy. The strategy defines it. */
PORTABLE void copy_sum(const PatchWork *work, int copy, real force[3]);

/* No other patch touches an inner node, so it moves at once. The loads are under way while the sum is made. */
PORTABLE void finish_copy(const PatchWork *work, int copy, real force[3], Tally *tally)
{
    const Pass *pass = &work->arguments->pass;
    const bool inner = copy < work->header.inner_count;
    const int32_t node = work->header.first_inner + copy;
    Unknown now[3] = {};
    UNROLL
    for (int i = 0; i < 3; i++)
        if (inner && pass->step)
            now[i] = motion_load(&pass->motion, node, i);
    copy_sum(work, copy, force);
    if (inner && pass->step) {
        UNROLL
        for (int i = 0; i < 3; i++)
            now[i] = motion_next(&pass->motion, pass->step, node, i, now[i], force[i], tally);
        UNROLL
        for (int i = 0; i < 3; i++)
            motion_store(&pass->motion, node, i, now[i]);
    } else if (inner) {
        UNROLL
        for (int i = 0; i < 3; i++)
            ((real *)pass->forces)[3 * node + i] = force[i];
    }
}

/* The sum at a shared node is added to the node's deposit, or else stored in the copy's own. A barrier must come
 * first, since the room of the staged nodes is used again. */
PORTABLE void finish_copies_of_patch(const PatchWork *work, Sending how)
{
    Tally tally = {};
#pragma unroll 1
    for (int first = thread_index() - lane_index(); first < work->header.copy_count; first += BLOCK_SIZE) {
        const int copy = first + lane_index();
        real force[3] = {};
        int32_t deposit = NOWHERE;
        if (copy < work->header.copy_count)
            finish_copy(work, copy, force, &tally);
        if (copy >= work->header.inner_count && copy < work->header.copy_count)
            deposit = how == SEND_TO_ADD ? node_of_copy(work, copy) : work->header.first_copy + copy;
        if (first + WARP_SIZE > work->header.inner_count)
            send_forces(work, how, deposit, force, (real *)staged_nodes() + 3 * first);
    }
    if (thread_index() - lane_index() < work->header.inner_count)
        save_tally(&work->arguments->pass, tally);
}
