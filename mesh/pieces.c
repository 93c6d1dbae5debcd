#include "mesh/pieces.h"

#include "base/threads.h"

/* Marks hold the number of a piece, counted from 1. */
typedef struct {
    int32_t mark;
    uint8_t corners; /* that the marked piece has reached */
    bool taken;
} Visit;

typedef struct {
    const Mesh *mesh;
    Lists elements; /* at each corner node */
    int32_t *node_marks;
    Visit *visits;
    IndexList nodes; /* of one piece after another */
} Flood;

static Status list_elements(const Mesh *mesh, Pool *pool, Lists *elements, Error *err)
{
    SCRATCH(scratch);
    const int32_t count = mesh->element_count;
    int32_t *corners = NULL;
    int32_t *owners = NULL;
    ALLOCATE(&scratch, corners, mesh->first_node[count]);
    ALLOCATE(&scratch, owners, mesh->first_node[count]);
#pragma omp parallel for num_threads(team_size())
    for (int32_t e = 0; e < count; e++) {
        const int32_t end_of_corners = mesh->first_node[e] + mesh_element_shape(mesh, e)->corner_count;
        for (int32_t k = mesh->first_node[e]; k < mesh->first_node[e + 1]; k++) {
            corners[k] = k < end_of_corners ? mesh->element_nodes[k] : -1;
            owners[k] = e;
        }
    }
    TRY(group_by_key(corners, mesh->first_node[count], mesh->node_count, pool, elements, err));
#pragma omp parallel for num_threads(team_size())
    for (int32_t k = 0; k < elements->start[elements->count]; k++)
        elements->items[k] = owners[elements->items[k]];
    return STATUS_OK;
}

static Status take_element(Flood *flood, int32_t element, int32_t mark, Pool *pool, Error *err)
{
    const int32_t *nodes = mesh_element_nodes(flood->mesh, element);
    flood->visits[element].taken = true;
    for (int a = 0; a < mesh_element_size(flood->mesh, element); a++) {
        if (flood->node_marks[nodes[a]] != mark)
            APPEND(pool, flood->nodes, nodes[a]);
        flood->node_marks[nodes[a]] = mark;
    }
    return STATUS_OK;
}

static Status grow_piece(Flood *flood, int32_t seed, int32_t mark, Pool *pool, Error *err)
{
    int64_t next = flood->nodes.count;
    TRY(take_element(flood, seed, mark, pool, err));
    for (; next < flood->nodes.count; next++) {
        const int32_t node = flood->nodes.items[next];
        for (int32_t k = flood->elements.start[node]; k < flood->elements.start[node + 1]; k++) {
            Visit *visit = &flood->visits[flood->elements.items[k]];
            if (visit->taken)
                continue;
            visit->corners = visit->mark == mark ? visit->corners + 1 : 1;
            visit->mark = mark;
            if (visit->corners == 3)
                TRY(take_element(flood, flood->elements.items[k], mark, pool, err));
        }
    }
    return STATUS_OK;
}

Status mesh_find_pieces(const Mesh *mesh, Pool *pool, Lists *nodes, IndexList *first_elements, Error *err)
{
    SCRATCH(scratch);
    Flood flood = {.mesh = mesh};
    IndexList starts = {0};
    TRY(list_elements(mesh, &scratch, &flood.elements, err));
    ALLOCATE(&scratch, flood.node_marks, mesh->node_count);
    ALLOCATE(&scratch, flood.visits, mesh->element_count);
    for (int32_t e = 0; e < mesh->element_count; e++) {
        if (flood.visits[e].taken)
            continue;
        APPEND(pool, starts, (int32_t)flood.nodes.count);
        APPEND(pool, *first_elements, e);
        TRY(grow_piece(&flood, e, (int32_t)starts.count, pool, err));
    }
    APPEND(pool, starts, (int32_t)flood.nodes.count);
    *nodes = (Lists){(int32_t)first_elements->count, starts.items, flood.nodes.items};
    return STATUS_OK;
}
