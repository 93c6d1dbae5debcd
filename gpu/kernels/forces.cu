/* The first half of a step: one block finds the forces of one patch. */
#include "gpu/kernels/rounds.cuh"

enum { AHEAD = 256 }; /* patches */

/* Few blocks fit a multiprocessor, too few to hide a chain of loads from memory. So each has the L2 cache fetch
 * what a block will need a little later. */
PORTABLE void prefetch_patch(const PatchArguments *of, const PatchHeader *header)
{
    prefetch(of->global_node + header->first_local, header->local_count);
    prefetch(of->words + header->first_word, CORNERS * header->lane_count);
    prefetch((const real *)of->coords + 3 * (int64_t)header->first_local, 3 * header->local_count);
    prefetch((const real *)of->pass.displacement + 3 * header->first_inner, 3 * header->first_met_count);
    if (of->runs)
        prefetch(of->runs + header->first_local, header->local_count);
    if (OWNS_INNER && of->pass.step) {
        prefetch((const real *)of->pass.motion.velocity + 3 * header->first_inner, 3 * header->inner_count);
        prefetch((const real *)of->pass.motion.inverse_mass + header->first_inner, header->inner_count);
    }
}

KERNEL patch_forces(const __grid_constant__ PatchArguments of)
{
    admit_next_kernel();
    PatchWork work = open_patch(&of);
    run_rounds(&work, of.pass.step);
    finish_patch(&work);
    /* The last warp has the shortest sums, and so the time for this. */
    if (thread_index() == BLOCK_SIZE - 1 && blockIdx.x + 3 * AHEAD < gridDim.x) {
        const PatchHeader later = of.patches[blockIdx.x + 2 * AHEAD];
        prefetch(of.patches + blockIdx.x + 3 * AHEAD, 1);
        prefetch_patch(&of, &later);
    }
}
