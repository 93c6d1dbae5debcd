/* Two colourings: the items of one colour add to the patch's sums at once, and the patches of one colour are
 * launched together and add their sums to the nodes. Items come in order of colour. */
#include "gpu/kernels/strategies/held.cuh"

PORTABLE void start_patch(const PatchWork *work)
{
    stage_global_nodes(work);
    clear_sums(work);
}

PORTABLE void deliver_items(const PatchWork *work, Carry *carry)
{
    const int color = word_present(work->words[0]) ? word_detail(work->words[0]) : -1;
    for (;; carry->color++) {
        if (color == carry->color) {
            UNROLL
            for (int k = 0; k < CORNERS; k++)
                if (word_present(work->words[k]))
                    add_to_sum(work, work->words[k], carry->forces[k]);
        }
        if (!__syncthreads_or(color > carry->color))
            return;
    }
}

PORTABLE void finish_patch(const PatchWork *work)
{
    finish_locals_of_patch(work, SEND_TO_ADD);
}
