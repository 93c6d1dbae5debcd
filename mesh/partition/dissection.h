#ifndef MESH_PARTITION_DISSECTION_H
#define MESH_PARTITION_DISSECTION_H

#include "base/grouping.h"
#include "mesh/mesh.h"

/* Gives each vertex its place in an order of elimination that makes little fill: METIS's nested dissection. The
 * lists are each vertex's neighbours, and may hold the vertex itself. */
Status dissection_order(const Lists *graph, int32_t places[], Error *err);

/* The fewest nodes that the halves of a mesh share when it is cut across an axis: a quick guess at the first
 * separator of that order. It is 0 where no such cut halves the mesh. */
Status dissection_cut_size(const Mesh *mesh, int32_t *size, Error *err);

#endif
