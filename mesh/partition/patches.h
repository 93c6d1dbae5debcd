/* Cuts elements into patches: METIS makes large parts, and coordinate bisection cuts those further. */
#ifndef MESH_PARTITION_PATCHES_H
#define MESH_PARTITION_PATCHES_H

#include "mesh/mesh.h"

/* Reorders elements[first] to elements[end - 1], which are of one kind, patch by patch, and appends each
 * patch's start. No patch is empty or has more than `patch_size` elements. */
Status patches_cut(const Mesh *mesh, int32_t *elements, int32_t first, int32_t end, int32_t patch_size, Pool *pool,
                   IndexList *starts, Error *err);

#endif
