/* What touches what. */
#ifndef MESH_TOPOLOGY_H
#define MESH_TOPOLOGY_H

#include "base/grouping.h"
#include "mesh/mesh.h"

/* The same for a face with these three or four corners, in any order. */
WideKey corners_key(const int32_t *corners, int count);
WideKey mesh_face_key(const Mesh *mesh, Face face);

/* Every side of every element whose corners are all marked; an inner face appears twice. */
Status mesh_marked_faces(const Mesh *mesh, const bool *marked, Pool *pool, FaceList *faces, Error *err);

/* The faces on the mesh's boundary whose nodes are all marked. */
Status mesh_boundary_faces(const Mesh *mesh, const bool *marked, Pool *pool, FaceList *faces, Error *err);

/* Finds a face that lies between two elements; its element is -1 where there is none. */
Status mesh_find_inner_face(const Mesh *mesh, const FaceList *faces, Face *inner, Error *err);

/* Numbers the parts that share no node, in the order of their first nodes. `part` is [node_count]. */
int32_t mesh_label_parts(const Mesh *mesh, int32_t *part);

/* Valence is the number of elements that meet at a node. */
Status mesh_valence(const Mesh *mesh, int32_t *largest, double *mean, Error *err);

#endif
