/* Bounding volume hierarchies over faces. Their shape is fixed at rest, and only their boxes follow the motion. */
#ifndef SOLVER_DISCRETE_CONTACT_TREE_H
#define SOLVER_DISCRETE_CONTACT_TREE_H

#include "base/grouping.h"
#include "solver/kernels/contact/surfaces.h"

typedef struct {
    Pool *pool;
    LIST(TreeFork) forks;
    LIST(int32_t) heights; /* of each fork, above its deepest leaf */
} BoxTrees;

/* Adds one over the faces from `first` to `end - 1`. Where there are none, the root is NO_ENTRY. */
Status box_trees_add(BoxTrees *trees, const SurfaceNode nodes[], const SurfaceFace faces[], int32_t first, int32_t end,
                     int32_t *root, Error *err);
Status box_trees_find_levels(const BoxTrees *trees, Lists *levels, Error *err);

#endif
