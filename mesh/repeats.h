#ifndef MESH_REPEATS_H
#define MESH_REPEATS_H

#include "mesh/mesh.h"

/* Keeps the first of the elements that have the same nodes: Gmsh 2.2 writes an element once for each group that it is
 * in. If there are any, `kept_as` gets the new index of every element. Sets are not renumbered. */
Status mesh_merge_repeats(Mesh *mesh, Pool *pool, int32_t **kept_as, Error *err);

#endif
