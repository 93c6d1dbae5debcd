/* Cuts elements into patches: METIS makes large parts, and the partitioner cuts those further. */
#ifndef MESH_PARTITION_PATCHES_H
#define MESH_PARTITION_PATCHES_H

#include "mesh/mesh.h"

typedef enum { PARTITIONER_BISECTION, PARTITIONER_METIS, PARTITIONER_AUTO, PARTITIONER_COUNT } Partitioner;

typedef struct {
    Partitioner partitioner;           /* not `auto` */
    int32_t sizes[ELEMENT_KIND_COUNT]; /* the most elements in a patch */
} PatchPlan;

/* Reorders elements[first] to elements[end - 1], which are of one kind, patch by patch, and appends each
 * patch's start. No patch is empty. */
Status patches_cut(const Mesh *mesh, int32_t *elements, int32_t first, int32_t end, const PatchPlan *plan, Pool *pool,
                   IndexList *starts, Error *err);

#endif
