/* Neighbouring copies interleave their slots, so the threads that sum them read neighbouring banks. Which of
 * its copy's slots a corner gets is then chosen so that the lanes of a warp write to different banks. */
#include "gpu/forces/slots.h"

#include <string.h>

/* Odd, so that the slots of one copy lie in different banks. */
enum { WIDEST_SLICE = 15, MOST_CANDIDATES = 16 };

static int32_t lay_out_runs(const uint16_t *counts, int32_t copy_count, SlotRun *runs)
{
    int32_t slot_count = 0;
    for (int32_t first = 0; first < copy_count;) {
        int width = 1;
        int height = counts[first];
        for (int w = 2, used = height, highest = height; w <= MIN(WIDEST_SLICE, copy_count - first); w++) {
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

static int take_slot(SlotRoom *room, int copy, SlotRun run, int banks, uint8_t *loads)
{
    uint16_t *free_slots = room->free_slots + run.first;
    const ptrdiff_t last = --room->free_counts[copy];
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

int32_t slots_assign(const PatchHeader *patch, int corners, int banks, SlotRoom *room, uint32_t *words, SlotRun *runs)
{
    memset(room->free_counts, 0, (size_t)patch->copy_count * sizeof *room->free_counts);
    for (int32_t w = 0; w < corners * patch->lane_count; w++)
        room->free_counts[word_copy(words[w])] += word_present(words[w]);
    const int32_t slot_count = lay_out_runs(room->free_counts, patch->copy_count, runs);
    for (int32_t slot = 0; slot < slot_count; slot++)
        room->free_slots[slot] = (uint16_t)slot;

    for (int k = 0; k < corners; k++, words += patch->lane_count)
        for (int32_t first = 0; first < patch->lane_count; first += banks) {
            uint8_t loads[WARP_SIZE] = {0};
            for (int32_t lane = first; lane < MIN(first + banks, patch->lane_count); lane++) {
                const int copy = word_copy(words[lane]);
                if (word_present(words[lane]))
                    words[lane] = word_make(copy, take_slot(room, copy, runs[copy], banks, loads));
            }
        }
    return slot_count;
}
