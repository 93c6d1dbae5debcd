/* Every force goes to a slot of its own in shared memory, and then each copy sums its slots in order. */
#include "gpu/kernels/patch.cuh"

#define OWNS_INNER true

typedef struct {
} Carry;

PORTABLE void start_patch(const PatchWork *work)
{
    FOR_BLOCK (c, work->header.copy_count)
        start_copy(ROOM(SlotRun, work, copy_words) + c, work->arguments->runs + work->header.first_copy + c);
}

PORTABLE void deliver_corner(const PatchWork *work, Carry *, int corner, const real force[3])
{
    if (!word_present(work->words[corner]))
        return;
    UNROLL
    for (int i = 0; i < 3; i++)
        ROOM(real, work, sums)[3 * word_detail(work->words[corner]) + i] = force[i];
}

PORTABLE void deliver_items(const PatchWork *, Carry *)
{
}

PORTABLE void finish_patch(const PatchWork *work)
{
    __syncthreads();
    FOR_BLOCK (i, 3 * work->header.copy_count) {
        const SlotRun run = ROOM(SlotRun, work, copy_words)[i / 3];
        const real *slot = ROOM(real, work, sums) + 3 * run.first + i % 3;
        real sum = 0;
#pragma unroll 4
        for (int k = 0; k < run.count; k++)
            sum += slot[3 * run.stride * k];
        finish_copy(work, i, sum);
    }
}
