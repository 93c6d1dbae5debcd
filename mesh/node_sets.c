#include "mesh/node_sets.h"

#include "mesh/sets.h"
#include "mesh/topology.h"

#include <string.h>

static Status list_edges(Mesh *mesh, const bool *marked, EdgeList *edges, Error *err)
{
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const Shape *shape = mesh_element_shape(mesh, e);
        const int32_t *nodes = mesh_element_nodes(mesh, e);
        const bool quadratic = mesh_element_size(mesh, e) > shape->corner_count;
        for (int k = 0; k < shape->edge_count; k++) {
            const Edge edge = {{nodes[shape->edges[k][0]], nodes[shape->edges[k][1]]},
                               quadratic ? nodes[shape->corner_count + k] : -1};
            if (marked[edge.ends[0]] && marked[edge.ends[1]] && (!quadratic || marked[edge.middle]))
                APPEND(&mesh->pool, *edges, edge);
        }
    }
    return STATUS_OK;
}

/* Counts the nodes that the span has so far. */
static int64_t count_covered(const Mesh *mesh, const MeshSet *span, bool *covered)
{
    memset(covered, 0, (size_t)mesh->node_count);
    for (int64_t k = 0; k < span->elements.count; k++)
        for (int a = 0; a < mesh_element_size(mesh, span->elements.items[k]); a++)
            covered[mesh_element_nodes(mesh, span->elements.items[k])[a]] = true;
    for (int64_t k = 0; k < span->faces.count; k++) {
        int32_t nodes[MAX_SIDE_NODES];
        for (int a = mesh_face_nodes(mesh, span->faces.items[k], nodes); a-- > 0;)
            covered[nodes[a]] = true;
    }
    int64_t count = 0;
    for (int32_t n = 0; n < mesh->node_count; n++)
        count += covered[n];
    return count;
}

/* The elements within the nodes if those cover them all, or else the boundary faces if those do: an edge that cuts
 * across a curved surface is then left out. Failing both, it is every element, face and edge within them. */
static Status find_span(Mesh *mesh, const IndexList *nodes, MeshSet *span, Error *err)
{
    SCRATCH(scratch);
    const MeshSet bare = {.nodes = *nodes};
    bool *marks = NULL;
    ALLOCATE(&scratch, marks, mesh->node_count);
    MeshSet surface = {0};
    TRY(set_elements(mesh, &bare, &mesh->pool, &span->elements, err));
    if (count_covered(mesh, span, marks) == nodes->count)
        return STATUS_OK;
    TRY(set_faces(mesh, &bare, &mesh->pool, &surface.faces, err));
    if (count_covered(mesh, &surface, marks) == nodes->count) {
        *span = surface;
        return STATUS_OK;
    }
    for (int64_t k = 0; k < nodes->count; k++) {
        marks[nodes->items[k]] = true;
        APPEND(&mesh->pool, span->points, nodes->items[k]);
    }
    TRY(mesh_marked_faces(mesh, marks, &mesh->pool, &span->faces, err));
    return list_edges(mesh, marks, &span->edges, err);
}

/* Each span goes through the change as a set of its own. */
Status mesh_change_with_node_sets(Mesh *mesh, Status (*change)(Mesh *mesh, int amount, Error *err), int amount,
                                  Error *err)
{
    const int64_t count = mesh->sets.count;
    for (int64_t s = 0; s < count; s++) {
        MeshSet span = {0};
        if (!mesh->sets.items[s].lists_nodes)
            continue;
        TRY(find_span(mesh, &mesh->sets.items[s].nodes, &span, err));
        APPEND(&mesh->pool, mesh->sets, span);
    }
    TRY(change(mesh, amount, err));
    TRY(mesh_collect_set_nodes(mesh, err));
    for (int64_t s = 0, span = count; s < count; s++)
        if (mesh->sets.items[s].lists_nodes)
            mesh->sets.items[s].points = mesh->sets.items[span++].nodes;
    const bool spanned = mesh->sets.count > count;
    mesh->sets.count = count;
    return spanned ? mesh_collect_set_nodes(mesh, err) : STATUS_OK;
}
