/* What touches what. */
#ifndef MESH_TOPOLOGY_H
#define MESH_TOPOLOGY_H

#include "base/grouping.h"
#include "mesh/mesh.h"

/* The same for a face with these three or four corners, in any order. */
WideKey corners_key(const int32_t *corners, int count);
WideKey mesh_face_key(const Mesh *mesh, Face face);

/* While one is open, a selection costs only its own size. The mesh must not change meanwhile. */
typedef struct {
    Pool pool;
    Mesh *mesh;
} Adjacency;

/* It is left closed if so few selections would not repay it. */
Status adjacency_open(Mesh *mesh, int64_t selections, Adjacency *adjacency, Error *err);
void adjacency_close(Adjacency *adjacency);

/* Some nodes, and elements that include all those which touch them. */
typedef struct {
    const bool *marked;      /* [node_count] */
    const int32_t *elements; /* rising; NULL for all of them */
    int32_t element_count;
} Selection;

Status mesh_select(const Mesh *mesh, const IndexList *nodes, Pool *pool, Selection *selection, Error *err);

static inline int32_t selected_element(const Selection *selection, int32_t k)
{
    return selection->elements ? selection->elements[k] : k;
}

/* Every edge of every element whose nodes are all marked, once for each element. */
Status mesh_marked_edges(const Mesh *mesh, const Selection *selection, Pool *pool, EdgeList *edges, Error *err);

/* Every side of every element whose corners are all marked; an inner face appears twice. */
Status mesh_marked_faces(const Mesh *mesh, const Selection *selection, Pool *pool, FaceList *faces, Error *err);

/* The faces on the mesh's boundary whose nodes are all marked. */
Status mesh_boundary_faces(const Mesh *mesh, const Selection *selection, Pool *pool, FaceList *faces, Error *err);

/* Finds a face that lies between two elements; its element is -1 where there is none. */
Status mesh_find_inner_face(const Mesh *mesh, const FaceList *faces, Face *inner, Error *err);

/* Numbers the parts that share no node, in the order of their first nodes. */
typedef struct {
    int32_t count;
    int32_t *of_node;
} PartLabels;

Status mesh_label_parts(const Mesh *mesh, Pool *pool, PartLabels *labels, Error *err);

/* Valence is the number of elements that meet at a node. */
Status mesh_valence(const Mesh *mesh, int32_t *largest, double *mean, Error *err);

/* For each node, the elements that have it, in rising order. */
Status mesh_list_elements_of_nodes(const Mesh *mesh, Pool *pool, Lists *elements, Error *err);

#endif
