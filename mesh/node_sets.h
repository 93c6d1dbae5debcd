/* A node set of a file stands for a volume, a surface or a line, so the nodes that refinement adds there must join it.
 */
#ifndef MESH_NODE_SETS_H
#define MESH_NODE_SETS_H

#include "mesh/mesh.h"

/* Makes a change that adds nodes. */
Status mesh_change_with_node_sets(Mesh *mesh, Status (*change)(Mesh *mesh, int amount, Error *err), int amount,
                                  Error *err);

#endif
