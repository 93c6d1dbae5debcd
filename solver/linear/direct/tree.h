/* The assembly tree of the multifrontal method (Liu, 1992), over nodes. A front eliminates a run of nodes, and hands
 * an update of the nodes on its border to its parent. */
#ifndef SOLVER_LINEAR_DIRECT_TREE_H
#define SOLVER_LINEAR_DIRECT_TREE_H

#include "base/grouping.h"

enum { NO_PARENT = -1 };

typedef struct {
    int32_t first, count; /* the places that it eliminates */
    int32_t border_count;
    int32_t parent;
    int64_t first_border; /* in `borders` and `in_parent` */
    int64_t first_entry;  /* of its columns of the factor */
} Front;

/* Children come before their parents. */
typedef struct {
    int32_t node_count;
    int32_t *nodes, *places; /* the order of elimination, and its inverse */
    LIST(Front) fronts;
    Lists children;
    LIST(int32_t) borders; /* the places on each front's border, rising */
    int32_t *in_parent;    /* the row of each in the parent's front */
    int64_t entry_count;
    double flops;
} AssemblyTree;

/* `order` lists the nodes. The tree's own order makes the same fill. */
Status tree_build(const Lists *pattern, const int32_t order[], Pool *pool, AssemblyTree *tree, Error *err);

/* The row of a place in a front that has it: its own nodes come first, then its border. */
int32_t front_row(const AssemblyTree *tree, const Front *front, int32_t place);

#endif
