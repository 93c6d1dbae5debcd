/* The items of a patch: what a few neighbouring lanes work on. */
#ifndef GPU_FORCES_ITEMS_H
#define GPU_FORCES_ITEMS_H

#include "gpu/recipes.h"

const ItemShape *patch_shape(const Model *model, const Layout *layout, const Patch *patch);

/* The local nodes at the corners of an item's lanes, one lane after another. Returns how many there are. */
int item_locals(const Layout *layout, const Patch *patch, int lanes, int32_t item, uint16_t locals[MAX_NODES]);

#endif
