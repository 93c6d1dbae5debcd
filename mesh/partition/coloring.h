#ifndef MESH_PARTITION_COLORING_H
#define MESH_PARTITION_COLORING_H

#include "base/grouping.h"

/* Colours lists of nodes, so that no two of one colour share a node and the colours are about equally
 * common. `taken` has a zero for each node, before and after. Returns the number of colours. */
int32_t color_lists(const Lists *lists, uint64_t *taken, int32_t *color);

/* The same, as one list of indices for each colour. */
Status color_and_group(const Lists *lists, int32_t node_count, Pool *pool, Lists *colors, Error *err);

#endif
