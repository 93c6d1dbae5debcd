/* One block's view of its patch, and the steps that strategies share.
 *
 * A strategy defines:
 *   Carry           what a thread keeps between the calls below
 *   start_patch     starts its copies to shared memory; only the constant arrays may be read
 *   OWNS_INNER      whether it moves the inner nodes itself
 *   deliver_corner  takes one force; called by whole warps, with absent words too
 *   deliver_items   called by the whole block after each round of items
 *   finish_patch    called by the whole block at the end
 *
 * An item defines item_forces, which whole warps call. It delivers every corner once, and returns one bit
 * for each of its elements that is inside out. */
#ifndef GPU_KERNELS_PATCH_CUH
#define GPU_KERNELS_PATCH_CUH

#include "gpu/kernels/device.cuh"
#include "solver/physics/point.h"

/* Position, then displacement. The alignment lets it be read two values at a time. */
enum { FIELDS = 6 };
typedef struct __align__(2 * sizeof(real))
{
    real fields[FIELDS];
}
StagedNode;

typedef struct {
    const PatchArguments *arguments;
    PatchHeader header;
    int lane; /* within the patch */
    uint32_t words[CORNERS];
    real parameters[PARAMETER_COUNT];
} PatchWork;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the index
#define FOR_BLOCK(index, count) for (int index = thread_index(); (index) < (count); (index) += BLOCK_SIZE)
#define ROOM(Type, work, part) ((Type *)(shared_memory + (work)->arguments->room.part))

PORTABLE StagedNode *staged_nodes()
{
    return (StagedNode *)shared_memory;
}

PORTABLE StagedNode staged_corner(const PatchWork *work, int corner)
{
    return staged_nodes()[word_copy(work->words[corner])];
}

PORTABLE real *deposits_of(const PatchWork *work)
{
    return (real *)work->arguments->pass.deposits;
}

/* Keeps the node of each copy in shared memory, for strategies that add straight into nodes. */
PORTABLE void stage_copy_nodes(const PatchWork *work)
{
    FOR_BLOCK (c, work->header.copy_count)
        start_copy(ROOM(int32_t, work, copy_words) + c, work->arguments->copy_node + work->header.first_copy + c);
}

PORTABLE real *node_deposit(const PatchWork *work, int copy)
{
    return deposits_of(work) + 3 * ROOM(int32_t, work, copy_words)[copy];
}

PORTABLE void clear_sums(const PatchWork *work)
{
    FOR_BLOCK (i, 3 * work->header.copy_count)
        ROOM(real, work, sums)[i] = 0;
}

PORTABLE void add_to_sum(const PatchWork *work, uint32_t word, const real force[3])
{
    UNROLL
    for (int i = 0; i < 3; i++)
        ROOM(real, work, sums)[3 * word_copy(word) + i] += force[i];
}

/* No other patch touches an inner node, so it can move at once. `index` is 3 * copy + axis. */
PORTABLE void finish_inner(const PatchWork *work, int index, real force)
{
    const Pass *pass = &work->arguments->pass;
    const int copy = index / 3;
    const int axis = index % 3;
    if (!pass->step) {
        ((real *)pass->forces)[3 * work->header.first_inner + index] = force;
        return;
    }
    const Unknown now = {staged_nodes()[copy].fields[3 + axis], ROOM(real, work, velocities)[index],
                         ROOM(real, work, inverse_masses)[copy]};
    motion_advance(&pass->motion, pass->step, work->header.first_inner + copy, axis, now, force);
}

/* The sum at a shared node is left in the copy's own deposit. */
PORTABLE void finish_copy(const PatchWork *work, int index, real force)
{
    if (index < 3 * work->header.inner_count)
        finish_inner(work, index, force);
    else
        deposits_of(work)[3 * (int64_t)work->header.first_copy + index] = force;
}

#endif
