/* Patches from METIS, which cuts the graph of the elements that share a face. */
#ifndef MESH_PARTITION_DUAL_GRAPH_H
#define MESH_PARTITION_DUAL_GRAPH_H

#include "base/grouping.h"
#include "mesh/mesh.h"
#include "mesh/partition/bisection.h"

/* Asked for smaller pieces, METIS may run out of elements on one side of a cut, and it then prints. */
enum { LEAST_METIS_PATCH = 8 };

/* Lists the markers of each piece, which aims at no more than `patch_size` of them. METIS may miss that, or leave a
 * piece empty. The elements are of one kind, and more than a patch holds. */
Status dual_graph_cut(const Mesh *mesh, const Marker *markers, int32_t count, int32_t patch_size, Pool *pool,
                      Lists *pieces, Error *err);

#endif
