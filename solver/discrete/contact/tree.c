#include "solver/discrete/contact/tree.h"

#include "mesh/geometry.h"

#include <stdlib.h>

typedef struct {
    double centre[3], key;
    int32_t face;
} Leaf;

static int compare_leaves(const void *a, const void *b)
{
    const Leaf *first = a;
    const Leaf *second = b;
    return first->key != second->key ? (first->key > second->key) - (first->key < second->key)
                                     : first->face - second->face;
}

static void sort_along_longest_side(Leaf leaves[], int32_t count)
{
    Bounds bounds = bounds_of(NULL, 0);
    int axis = 0;
    for (int32_t k = 0; k < count; k++)
        bounds_include(&bounds, leaves[k].centre);
    while (axis < 2 && bounds.high[axis] - bounds.low[axis] < bounds_size(&bounds))
        axis++;
    for (int32_t k = 0; k < count; k++)
        leaves[k].key = leaves[k].centre[axis];
    qsort(leaves, (size_t)count, sizeof *leaves, compare_leaves);
}

static Status add_fork(BoxTrees *trees, Leaf leaves[], int32_t count, int32_t *index, Error *err);

/* Shares the leaves out among `width` branches by bisection. */
static Status fill_branches(BoxTrees *trees, Leaf leaves[], int32_t count, int32_t branches[], int width, Error *err)
{
    if (width > 1 && count > 1) {
        sort_along_longest_side(leaves, count);
        TRY(fill_branches(trees, leaves, count / 2, branches, width / 2, err));
        return fill_branches(trees, leaves + count / 2, count - count / 2, branches + width / 2, width / 2, err);
    }
    for (int k = 0; k < width; k++)
        branches[k] = k ? NO_ENTRY : FIRST_LEAF - leaves->face;
    return count > 1 ? add_fork(trees, leaves, count, branches, err) : STATUS_OK;
}

static Status add_fork(BoxTrees *trees, Leaf leaves[], int32_t count, int32_t *index, Error *err)
{
    TreeFork fork;
    int32_t height = 0;
    TRY(fill_branches(trees, leaves, count, fork.branches, BRANCHES, err));
    for (int k = 0; k < BRANCHES; k++)
        height = fork.branches[k] < 0 ? height : MAX(height, trees->heights.items[fork.branches[k]] + 1);
    *index = (int32_t)trees->forks.count;
    APPEND(trees->pool, trees->forks, fork);
    APPEND(trees->pool, trees->heights, height);
    return STATUS_OK;
}

Status box_trees_add(BoxTrees *trees, const SurfaceNode nodes[], const SurfaceFace faces[], int32_t first, int32_t end,
                     int32_t *root, Error *err)
{
    SCRATCH(scratch);
    Leaf *leaves = NULL;
    ALLOCATE(&scratch, leaves, end - first);
    for (int32_t f = first; f < end; f++) {
        leaves[f - first].face = f;
        for (int k = 0; k < 3 * faces[f].node_count; k++)
            leaves[f - first].centre[k % 3] += nodes[faces[f].nodes[k / 3]].coords[k % 3] / faces[f].node_count;
    }
    *root = NO_ENTRY;
    return first < end ? add_fork(trees, leaves, end - first, root, err) : STATUS_OK;
}

Status box_trees_find_levels(const BoxTrees *trees, Lists *levels, Error *err)
{
    int32_t count = 0;
    FOR_EACH (const int32_t, height, trees->heights)
        count = MAX(count, *height + 1);
    *levels = (Lists){0};
    return count ? group_by_key(trees->heights.items, (int32_t)trees->heights.count, count, trees->pool, levels, err)
                 : STATUS_OK;
}
