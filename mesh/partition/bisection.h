/* Recursive coordinate bisection. */
#ifndef MESH_PARTITION_BISECTION_H
#define MESH_PARTITION_BISECTION_H

#include "base/portable.h"

typedef struct {
    float position[3];
    int32_t element;
} Marker;

/* Ties go by element, so that markers in one place can still be split evenly. */
static inline bool marker_before(const Marker *a, const Marker *b, int axis)
{
    return (a->position[axis] < b->position[axis]) |
           ((a->position[axis] == b->position[axis]) & (a->element < b->element));
}

/* Reorders markers[first] to markers[end - 1] into compact pieces of equal size, and gives each one's start.
 * Spawns OpenMP tasks. */
void bisect_markers(Marker *markers, int32_t first, int32_t end, int32_t pieces, int32_t *starts);

typedef struct {
    Marker pivot;
    int axis;
} Cut;

/* Fills a tree of median cuts. The root is cuts[1], and cut k has the children 2k and 2k + 1. */
void cut_tree_build(Marker *markers, int32_t count, int32_t leaves, Cut *cuts);

static inline int32_t cut_tree_leaf(const Cut *cuts, int32_t leaves, const Marker *marker)
{
    int32_t k = 1;
    while (k < leaves)
        k = 2 * k + !marker_before(marker, &cuts[k].pivot, cuts[k].axis);
    return k - leaves;
}

#endif
