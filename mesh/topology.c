#include "mesh/topology.h"

WideKey corners_key(const int32_t *corners, int count)
{
    int32_t sorted[4] = {corners[0], corners[1], corners[2], count == 4 ? corners[3] : INT32_MAX};
    sort_integers(sorted, 4);
    return (WideKey){(uint64_t)sorted[0] << 32 | (uint32_t)sorted[1], (uint64_t)sorted[2] << 32 | (uint32_t)sorted[3]};
}

WideKey mesh_face_key(const Mesh *mesh, Face face)
{
    int32_t nodes[MAX_SIDE_NODES] = {0};
    mesh_face_nodes(mesh, face, nodes);
    return corners_key(nodes, shape_side_corners(mesh_element_shape(mesh, face.element), face.side));
}

static uint8_t marked_sides(const Mesh *mesh, const bool *marked, int32_t element)
{
    const Shape *shape = mesh_element_shape(mesh, element);
    const int32_t *nodes = mesh_element_nodes(mesh, element);
    uint8_t sides = 0;
    for (int side = 0; side < shape->side_count; side++) {
        bool whole = true;
        for (int k = 0; whole && k < shape_side_corners(shape, side); k++)
            whole = marked[nodes[shape->sides[side][k]]];
        sides |= (uint8_t)(whole << side);
    }
    return sides;
}

Status mesh_marked_faces(const Mesh *mesh, const bool *marked, Pool *pool, FaceList *faces, Error *err)
{
    SCRATCH(scratch);
    uint8_t *sides = NULL;
    ALLOCATE(&scratch, sides, mesh->element_count);
#pragma omp parallel for
    for (int32_t e = 0; e < mesh->element_count; e++)
        sides[e] = marked_sides(mesh, marked, e);
    for (int32_t e = 0; e < mesh->element_count; e++)
        for (int side = 0; sides[e] >> side; side++)
            if (sides[e] >> side & 1)
                APPEND(pool, *faces, (Face){e, side});
    return STATUS_OK;
}

/* All marked faces, and for each whether another element has it too. */
static Status pair_faces(const Mesh *mesh, const bool *marked, Pool *pool, FaceList *faces, bool **shared, Error *err)
{
    SCRATCH(scratch);
    TRY(mesh_marked_faces(mesh, marked, pool, faces, err));
    WideKey *keys = NULL;
    int32_t *first = NULL;
    ALLOCATE(&scratch, keys, faces->count);
    ALLOCATE(&scratch, first, faces->count);
    ALLOCATE(pool, *shared, faces->count);
#pragma omp parallel for
    for (int64_t i = 0; i < faces->count; i++)
        keys[i] = mesh_face_key(mesh, faces->items[i]);
    TRY(find_first_equal(keys, (int32_t)faces->count, first, err));
    for (int64_t i = 0; i < faces->count; i++)
        if (first[i] != i)
            (*shared)[i] = (*shared)[first[i]] = true;
    return STATUS_OK;
}

Status mesh_boundary_faces(const Mesh *mesh, const bool *marked, Pool *pool, FaceList *faces, Error *err)
{
    SCRATCH(scratch);
    FaceList candidates = {0};
    bool *shared = NULL;
    TRY(pair_faces(mesh, marked, &scratch, &candidates, &shared, err));
    for (int64_t i = 0; i < candidates.count; i++) {
        int32_t nodes[MAX_SIDE_NODES];
        bool wanted = !shared[i];
        for (int k = wanted ? mesh_face_nodes(mesh, candidates.items[i], nodes) : 0; k-- > 0;)
            wanted = wanted && marked[nodes[k]];
        if (wanted)
            APPEND(pool, *faces, candidates.items[i]);
    }
    return STATUS_OK;
}

Status mesh_find_inner_face(const Mesh *mesh, const FaceList *faces, Face *inner, Error *err)
{
    SCRATCH(scratch);
    bool *marked = NULL;
    uint8_t *listed_sides = NULL;
    ALLOCATE(&scratch, marked, mesh->node_count);
    ALLOCATE(&scratch, listed_sides, mesh->element_count);
    for (int64_t i = 0; i < faces->count; i++) {
        int32_t nodes[MAX_SIDE_NODES];
        for (int k = mesh_face_nodes(mesh, faces->items[i], nodes); k-- > 0;)
            marked[nodes[k]] = true;
        listed_sides[faces->items[i].element] |= (uint8_t)(1 << faces->items[i].side);
    }
    FaceList candidates = {0};
    bool *shared = NULL;
    TRY(pair_faces(mesh, marked, &scratch, &candidates, &shared, err));
    *inner = (Face){-1, -1};
    for (int64_t i = 0; i < candidates.count && inner->element < 0; i++)
        if (shared[i] && listed_sides[candidates.items[i].element] >> candidates.items[i].side & 1)
            *inner = candidates.items[i];
    return STATUS_OK;
}

int32_t mesh_label_parts(const Mesh *mesh, int32_t *part)
{
    for (int32_t n = 0; n < mesh->node_count; n++)
        part[n] = n;
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const int32_t *nodes = mesh_element_nodes(mesh, e);
        for (int a = 1; a < mesh_element_size(mesh, e); a++)
            if (part[nodes[0]] != part[nodes[a]])
                union_find_join(part, nodes[0], nodes[a]);
    }
    /* A parent comes before its children, so it has its label by the time they ask for it. */
    int32_t count = 0;
    for (int32_t n = 0; n < mesh->node_count; n++)
        part[n] = part[n] == n ? count++ : part[part[n]];
    return count;
}

Status mesh_valence(const Mesh *mesh, int32_t *largest, double *mean, Error *err)
{
    SCRATCH(scratch);
    int32_t *valence = NULL;
    ALLOCATE(&scratch, valence, mesh->node_count);
    const int32_t connections = mesh->first_node[mesh->element_count];
    for (int32_t k = 0; k < connections; k++)
        valence[mesh->element_nodes[k]]++;
    *largest = 0;
    for (int32_t n = 0; n < mesh->node_count; n++)
        *largest = MAX(*largest, valence[n]);
    *mean = (double)connections / mesh->node_count;
    return STATUS_OK;
}
