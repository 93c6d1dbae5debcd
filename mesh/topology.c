#include "mesh/topology.h"

#include "base/hash.h"
#include "base/threads.h"

enum { LEAST_THREADED = 4096 };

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

Status mesh_list_elements_of_nodes(const Mesh *mesh, Pool *pool, Lists *elements, Error *err)
{
    const Lists nodes = {mesh->element_count, mesh->first_node, mesh->element_nodes};
    return lists_transpose(&nodes, mesh->node_count, pool, elements, err);
}

Status adjacency_open(Mesh *mesh, int64_t selections, Adjacency *adjacency, Error *err)
{
    enum { LEAST_SELECTIONS = 16 };
    if (selections < LEAST_SELECTIONS)
        return STATUS_OK;
    Lists lists = {0};
    TRY(mesh_list_elements_of_nodes(mesh, &adjacency->pool, &lists, err));
    mesh->elements_of_nodes = lists;
    adjacency->mesh = mesh;
    return STATUS_OK;
}

void adjacency_close(Adjacency *adjacency)
{
    if (adjacency->mesh)
        adjacency->mesh->elements_of_nodes = (Lists){0};
    pool_release(&adjacency->pool);
}

Status mesh_select(const Mesh *mesh, const IndexList *nodes, Pool *pool, Selection *selection, Error *err)
{
    const Lists *around = &mesh->elements_of_nodes;
    bool *marked = NULL;
    ALLOCATE(pool, marked, mesh->node_count);
    FOR_EACH (const int32_t, node, *nodes)
        marked[*node] = true;
    *selection = (Selection){marked, NULL, mesh->element_count};
    if (!around->count || nodes->count > mesh->node_count / 32)
        return STATUS_OK;
    IndexList elements = {0};
    FOR_EACH (const int32_t, node, *nodes)
        for (int32_t k = around->start[*node]; k < around->start[*node + 1]; k++)
            APPEND(pool, elements, around->items[k]);
    *selection = (Selection){marked, elements.items, sort_unique(elements.items, (int32_t)elements.count)};
    return STATUS_OK;
}

Status mesh_marked_edges(const Mesh *mesh, const Selection *selection, Pool *pool, EdgeList *edges, Error *err)
{
    const bool *marked = selection->marked;
    for (int32_t index = 0; index < selection->element_count; index++) {
        const int32_t element = selected_element(selection, index);
        const Shape *shape = mesh_element_shape(mesh, element);
        const int32_t *nodes = mesh_element_nodes(mesh, element);
        const bool curved = mesh_element_size(mesh, element) > shape->corner_count;
        for (int k = 0; k < shape->edge_count; k++) {
            const Edge edge = {{nodes[shape->edges[k][0]], nodes[shape->edges[k][1]]},
                               curved ? nodes[shape->corner_count + k] : -1};
            if (marked[edge.ends[0]] && marked[edge.ends[1]] && (!curved || marked[edge.middle]))
                APPEND(pool, *edges, edge);
        }
    }
    return STATUS_OK;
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

static Status list_sides(const Selection *selection, const uint8_t *sides, Pool *pool, FaceList *faces, Error *err)
{
    for (int32_t k = 0; k < selection->element_count; k++)
        for (int side = 0; sides[k] >> side; side++)
            if (sides[k] >> side & 1)
                APPEND(pool, *faces, (Face){selected_element(selection, k), side});
    return STATUS_OK;
}

/* The lowest corner of a side, and a hash of all its corners that does not mind their order. */
static int32_t sign_side(const Shape *shape, const int32_t *nodes, int side, uint64_t *signature)
{
    int32_t lowest = INT32_MAX;
    uint64_t sum = 0;
    for (int k = shape_side_corners(shape, side); k-- > 0;) {
        lowest = MIN(lowest, nodes[shape->sides[side][k]]);
        sum += hash_mix((uint64_t)nodes[shape->sides[side][k]]);
    }
    *signature = hash_mix(sum);
    return lowest;
}

/* Clears the sides of most faces that two elements have, which is far cheaper than matching them: at its lowest corner,
 * the signatures of such a face cancel. */
static Status drop_paired_sides(const Mesh *mesh, const Selection *selection, uint8_t *sides, Error *err)
{
    SCRATCH(scratch);
    uint64_t *unpaired = NULL;
    ALLOCATE(&scratch, unpaired, mesh->node_count);
#pragma omp parallel num_threads(team_size())
    for (int clears = 0; clears < 2; clears++) {
#pragma omp for
        for (int32_t k = 0; k < selection->element_count; k++) {
            const int32_t element = selected_element(selection, k);
            const Shape *shape = mesh_element_shape(mesh, element);
            for (int side = 0; sides[k] >> side; side++) {
                uint64_t signature = 0;
                uint64_t *sum = &unpaired[sign_side(shape, mesh_element_nodes(mesh, element), side, &signature)];
                if (!clears && sides[k] >> side & 1)
                    __atomic_fetch_xor(sum, signature, __ATOMIC_RELAXED);
                if (clears && !*sum)
                    sides[k] &= (uint8_t) ~(1 << side);
            }
        }
    }
    return STATUS_OK;
}

static Status find_marked_faces(const Mesh *mesh, const Selection *selection, bool drops_pairs, Pool *pool,
                                FaceList *faces, Error *err)
{
    SCRATCH(scratch);
    uint8_t *sides = NULL;
    ALLOCATE(&scratch, sides, selection->element_count);
#pragma omp parallel for num_threads(team_size()) if (selection->element_count > LEAST_THREADED)
    for (int32_t k = 0; k < selection->element_count; k++)
        sides[k] = marked_sides(mesh, selection->marked, selected_element(selection, k));
    if (drops_pairs)
        TRY(drop_paired_sides(mesh, selection, sides, err));
    return list_sides(selection, sides, pool, faces, err);
}

Status mesh_marked_faces(const Mesh *mesh, const Selection *selection, Pool *pool, FaceList *faces, Error *err)
{
    return find_marked_faces(mesh, selection, false, pool, faces, err);
}

/* For each face, whether another of them is the same. */
static Status pair_faces(const Mesh *mesh, const FaceList *faces, Pool *pool, bool **shared, Error *err)
{
    SCRATCH(scratch);
    WideKey *keys = NULL;
    int32_t *first = NULL;
    ALLOCATE(&scratch, keys, faces->count);
    ALLOCATE(&scratch, first, faces->count);
    ALLOCATE(pool, *shared, faces->count);
#pragma omp parallel for num_threads(team_size()) if (faces->count > LEAST_THREADED)
    for (int64_t i = 0; i < faces->count; i++)
        keys[i] = mesh_face_key(mesh, faces->items[i]);
    TRY(find_first_equal(keys, (int32_t)faces->count, first, err));
    for (int64_t i = 0; i < faces->count; i++)
        if (first[i] != i)
            (*shared)[i] = (*shared)[first[i]] = true;
    return STATUS_OK;
}

Status mesh_boundary_faces(const Mesh *mesh, const Selection *selection, Pool *pool, FaceList *faces, Error *err)
{
    SCRATCH(scratch);
    FaceList candidates = {0};
    bool *shared = NULL;
    const bool is_large = selection->element_count > LEAST_THREADED && !selection->elements;
    TRY(find_marked_faces(mesh, selection, is_large, &scratch, &candidates, err));
    TRY(pair_faces(mesh, &candidates, &scratch, &shared, err));
    for (int64_t i = 0; i < candidates.count; i++) {
        int32_t nodes[MAX_SIDE_NODES];
        bool wanted = !shared[i];
        for (int k = wanted ? mesh_face_nodes(mesh, candidates.items[i], nodes) : 0; k-- > 0;)
            wanted = wanted && selection->marked[nodes[k]];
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
    mesh_mark_face_nodes(mesh, faces, marked);
    for (int64_t i = 0; i < faces->count; i++)
        listed_sides[faces->items[i].element] |= (uint8_t)(1 << faces->items[i].side);
    FaceList candidates = {0};
    bool *shared = NULL;
    TRY(mesh_marked_faces(mesh, &(Selection){marked, NULL, mesh->element_count}, &scratch, &candidates, err));
    TRY(pair_faces(mesh, &candidates, &scratch, &shared, err));
    *inner = (Face){-1, -1};
    for (int64_t i = 0; i < candidates.count && inner->element < 0; i++)
        if (shared[i] && listed_sides[candidates.items[i].element] >> candidates.items[i].side & 1)
            *inner = candidates.items[i];
    return STATUS_OK;
}

Status mesh_label_parts(const Mesh *mesh, Pool *pool, PartLabels *labels, Error *err)
{
    int32_t *part = NULL;
    ALLOCATE(pool, part, mesh->node_count);
    for (int32_t n = 0; n < mesh->node_count; n++)
        part[n] = n;
#pragma omp parallel for num_threads(team_size()) if (mesh->element_count > LEAST_THREADED)
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const int32_t *nodes = mesh_element_nodes(mesh, e);
        for (int a = 1; a < mesh_element_size(mesh, e); a++)
            union_find_join(part, nodes[0], nodes[a]);
    }
    /* A parent comes before its children, so it has its label by the time they ask for it. */
    int32_t count = 0;
    for (int32_t n = 0; n < mesh->node_count; n++)
        part[n] = part[n] == n ? count++ : part[part[n]];
    *labels = (PartLabels){count, part};
    return STATUS_OK;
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
