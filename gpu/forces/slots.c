/* Neighbouring local nodes interleave their slots, so the threads that sum them read neighbouring banks. Which of
 * its local node's slots a corner gets is then chosen so that the lanes of a warp write to different banks. */
#include "gpu/forces/slots.h"

#include <string.h>

/* Odd, so that the slots of one local node lie in different banks. */
enum { WIDEST_SLICE = 15, MOST_CANDIDATES = 16 };

static int32_t lay_out_runs(const uint16_t *counts, int32_t local_count, SlotRun *runs)
{
    int32_t slot_count = 0;
    for (int32_t first = 0; first < local_count;) {
        int width = 1;
        int height = counts[first];
        for (int w = 2, used = height, highest = height; w <= MIN(WIDEST_SLICE, local_count - first); w++) {
            used += counts[first + w - 1];
            highest = MAX(highest, counts[first + w - 1]);
            if (w % 2 && w * highest <= most_slots(used)) {
                width = w;
                height = highest;
            }
        }
        for (int k = 0; k < width; k++)
            runs[first + k] = (SlotRun){.first = slot_count + k, .stride = width, .count = counts[first + k]};
        slot_count += width * height;
        first += width;
    }
    return slot_count;
}

static int take_slot(SlotWorkspace *workspace, int local, SlotRun run, int banks, uint8_t *loads)
{
    uint16_t *free_slots = workspace->free_slots + run.first;
    const ptrdiff_t last = --workspace->free_counts[local];
    ptrdiff_t best = last;
    int least = loads[free_slots[best * run.stride] & (banks - 1)];
    for (ptrdiff_t k = last - 1; least && k >= MAX(0, last - MOST_CANDIDATES); k--) {
        const int load = loads[free_slots[k * run.stride] & (banks - 1)];
        best = load < least ? k : best;
        least = MIN(least, load);
    }
    const int slot = free_slots[best * run.stride];
    free_slots[best * run.stride] = free_slots[last * run.stride];
    loads[slot & (banks - 1)]++;
    return slot;
}

int32_t slots_assign(const PatchHeader *patch, int corners, int banks, SlotWorkspace *workspace, uint32_t *words,
                     SlotRun *runs)
{
    memset(workspace->free_counts, 0, (size_t)patch->local_count * sizeof *workspace->free_counts);
    for (int32_t w = 0; w < corners * patch->lane_count; w++)
        workspace->free_counts[word_local(words[w])] += word_present(words[w]);
    const int32_t slot_count = lay_out_runs(workspace->free_counts, patch->local_count, runs);
    for (int32_t slot = 0; slot < slot_count; slot++)
        workspace->free_slots[slot] = (uint16_t)slot;

    for (int k = 0; k < corners; k++, words += patch->lane_count)
        for (int32_t first = 0; first < patch->lane_count; first += banks) {
            uint8_t loads[WARP_SIZE] = {0};
            for (int32_t lane = first; lane < MIN(first + banks, patch->lane_count); lane++) {
                const int local = word_local(words[lane]);
                if (word_present(words[lane]))
                    words[lane] = word_make(local, take_slot(workspace, local, runs[local], banks, loads));
            }
        }
    return slot_count;
}
