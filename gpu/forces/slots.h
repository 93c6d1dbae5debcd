/* Gives each corner of a patch its slot in shared memory, for the strategy `partition`. */
#ifndef GPU_FORCES_SLOTS_H
#define GPU_FORCES_SLOTS_H

#include "gpu/kernels/arguments.h"
#include "mesh/partition/layout.h"

enum { SHARED_MEMORY_WIDTH = 128 }; /* bytes */
enum { MAX_SLOTS = 1 << 15, MAX_PATCH_CORNERS = MAX_PATCH_SIZE * MAX_NODES };

/* One thread's room. */
typedef struct {
    uint16_t free_counts[MAX_PATCH_CORNERS];
    uint16_t free_slots[MAX_SLOTS]; /* each local node's, in the places of its own slots */
} SlotWorkspace;

/* With the gaps between them. */
static inline int32_t most_slots(int32_t corner_count)
{
    return corner_count + corner_count / 8;
}

/* Fills in the details of the patch's words, and a run for each local node. `banks` is the number of values that
 * shared memory serves at once. Returns the number of slots. */
int32_t slots_assign(const PatchHeader *patch, int corners, int banks, SlotWorkspace *workspace, uint32_t *words,
                     SlotRun *runs);

#endif
