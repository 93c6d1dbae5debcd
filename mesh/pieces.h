/* A piece is a set of elements that can only move as one, short of straining: each shares three corners with the
 * rest. Pieces that touch, at a node or along an edge, are hinged. */
#ifndef MESH_PIECES_H
#define MESH_PIECES_H

#include "base/grouping.h"
#include "mesh/mesh.h"

/* Lists the nodes of each piece in rising order, and gives its first element. */
Status mesh_find_pieces(const Mesh *mesh, Pool *pool, Lists *nodes, IndexList *first_elements, Error *err);

#endif
