#include "mesh/sets.h"

#include "base/text.h"
#include "mesh/topology.h"

#include <string.h>

/* A box reaches this share of the mesh's size further, so that rounding loses no node on its sides. */
#define BOX_MARGIN 1e-9

static const char whole_mesh[] = "all";

const char *set_name(const MeshSet *set)
{
    return set ? set->name : whole_mesh;
}

/* The exact name, one that differs in letter case, or one with its scope left out. Lower is closer. */
enum { NO_MATCH = 3 };
static int closeness(const MeshSet *set, const char *name)
{
    if (text_same_name(name, set->name))
        return strcmp(name, set->name) != 0;
    return set->scope_length && text_same_name(name, set->name + set->scope_length) ? 2 : NO_MATCH;
}

static Status match_name(const Mesh *mesh, const char *name, const MeshSet **set, Error *err)
{
    const MeshSet *rival = NULL;
    int best = NO_MATCH;
    for (int64_t s = 0; s < mesh->sets.count && best > 0; s++) {
        const int own = closeness(&mesh->sets.items[s], name);
        if (own == NO_MATCH || own > best)
            continue;
        rival = own == best ? *set : NULL;
        *set = &mesh->sets.items[s];
        best = own;
    }
    if (rival)
        return FAIL(err, STATUS_BAD_INPUT, "'%s' could mean the set '%s' or '%s'; write one of them exactly", name,
                    rival->name, (*set)->name);
    if (*set)
        return STATUS_OK;
    Suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, whole_mesh);
    for (int64_t s = 0; s < mesh->sets.count; s++)
        suggestion_offer(&suggestion, mesh->sets.items[s].name);
    error_format(err, "there is no set '%s'", name);
    suggestion_explain(&suggestion, err);
    return STATUS_BAD_INPUT;
}

Status mesh_find_set(const Mesh *mesh, const char *name, const MeshSet **set, Error *err)
{
    *set = NULL;
    if (text_same_name(name, whole_mesh))
        return STATUS_OK;
    TRY(match_name(mesh, name, set, err));
    if ((*set)->stray_count)
        return FAIL(
            err, STATUS_BAD_INPUT,
            "%lld members of the set '%s' are not defined or lie on no solid element; mesh them as part of a volume",
            (long long)(*set)->stray_count, name);
    if (!(*set)->nodes.count)
        return FAIL(err, STATUS_BAD_INPUT, "the set '%s' is empty", name);
    return STATUS_OK;
}

Status mesh_add_box_set(Mesh *mesh, const char *name, const Bounds *box, Error *err)
{
    bool taken = text_same_name(name, whole_mesh);
    for (int64_t s = 0; s < mesh->sets.count; s++)
        taken = taken || text_same_name(name, mesh->sets.items[s].name);
    if (taken)
        return FAIL(err, STATUS_BAD_INPUT, "there is already a set called '%s'", name);

    MeshSet set = {.name = pool_copy_text(&mesh->pool, name, strlen(name), err)};
    if (!set.name)
        return STATUS_MACHINE;
    const Bounds all = bounds_of(mesh->coords, mesh->node_count);
    const double margin = BOX_MARGIN * bounds_size(&all);
    for (int32_t n = 0; n < mesh->node_count; n++)
        if (bounds_contain(box, mesh->coords[n], margin))
            APPEND(&mesh->pool, set.points, n);
    if (!set.points.count)
        return FAIL(err, STATUS_BAD_INPUT,
                    "the set '%s' is empty: no node lies in its box; the mesh spans (%g, %g, %g) to (%g, %g, %g)", name,
                    all.low[0], all.low[1], all.low[2], all.high[0], all.high[1], all.high[2]);
    set.nodes.items = set.points.items;
    set.nodes.count = set.points.count;
    APPEND(&mesh->pool, mesh->sets, set);
    return STATUS_OK;
}

static Status count_up(int32_t count, Pool *pool, IndexList *list, Error *err)
{
    ALLOCATE(pool, list->items, count);
    list->count = count;
#pragma omp parallel for
    for (int32_t i = 0; i < count; i++)
        list->items[i] = i;
    return STATUS_OK;
}

static Status mark_nodes(const Mesh *mesh, const MeshSet *set, Pool *pool, bool **marked, Error *err)
{
    IndexList nodes = {0};
    TRY(set_nodes(mesh, set, pool, &nodes, err));
    ALLOCATE(pool, *marked, mesh->node_count);
    for (int64_t i = 0; i < nodes.count; i++)
        (*marked)[nodes.items[i]] = true;
    return STATUS_OK;
}

Status set_nodes(const Mesh *mesh, const MeshSet *set, Pool *pool, IndexList *nodes, Error *err)
{
    if (!set)
        return count_up(mesh->node_count, pool, nodes, err);
    *nodes = set->nodes;
    return STATUS_OK;
}

Status set_faces(const Mesh *mesh, const MeshSet *set, Pool *pool, FaceList *faces, Error *err)
{
    *faces = set && set->faces.count ? set->faces : (FaceList){0};
    if (faces->count)
        return STATUS_OK;
    SCRATCH(scratch);
    bool *marked = NULL;
    TRY(mark_nodes(mesh, set, &scratch, &marked, err));
    return mesh_boundary_faces(mesh, marked, pool, faces, err);
}

static Status list_marked_edges(const Mesh *mesh, const bool marked[], Pool *pool, EdgeList *edges, Error *err)
{
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const Shape *shape = mesh_element_shape(mesh, e);
        const int32_t *nodes = mesh_element_nodes(mesh, e);
        const bool curved = mesh_element_size(mesh, e) > shape->corner_count;
        for (int k = 0; k < shape->edge_count; k++) {
            const Edge edge = {{nodes[shape->edges[k][0]], nodes[shape->edges[k][1]]},
                               curved ? nodes[shape->corner_count + k] : -1};
            if (marked[edge.ends[0]] && marked[edge.ends[1]] && (!curved || marked[edge.middle]))
                APPEND(pool, *edges, edge);
        }
    }
    return STATUS_OK;
}

Status set_edges(const Mesh *mesh, const MeshSet *set, Pool *pool, EdgeList *edges, Error *err)
{
    *edges = set && set->edges.count ? set->edges : (EdgeList){0};
    if (edges->count)
        return STATUS_OK;
    SCRATCH(scratch);
    bool *marked = NULL;
    EdgeList all = {0};
    WideKey *keys = NULL;
    int32_t *first = NULL;
    TRY(mark_nodes(mesh, set, &scratch, &marked, err));
    TRY(list_marked_edges(mesh, marked, &scratch, &all, err));
    ALLOCATE(&scratch, keys, all.count);
    ALLOCATE(&scratch, first, all.count);
    for (int64_t k = 0; k < all.count; k++) {
        const int32_t *ends = all.items[k].ends;
        keys[k] = (WideKey){(uint64_t)MIN(ends[0], ends[1]), (uint64_t)MAX(ends[0], ends[1])};
    }
    TRY(find_first_equal(keys, (int32_t)all.count, first, err));
    for (int64_t k = 0; k < all.count; k++)
        if (first[k] == k)
            APPEND(pool, *edges, all.items[k]);
    return STATUS_OK;
}

Status set_elements(const Mesh *mesh, const MeshSet *set, Pool *pool, IndexList *elements, Error *err)
{
    if (!set)
        return count_up(mesh->element_count, pool, elements, err);
    *elements = set->elements.count ? set->elements : (IndexList){0};
    if (elements->count)
        return STATUS_OK;
    SCRATCH(scratch);
    bool *marked = NULL;
    TRY(mark_nodes(mesh, set, &scratch, &marked, err));
    for (int32_t e = 0; e < mesh->element_count; e++) {
        bool inside = true;
        for (int a = 0; inside && a < mesh_element_size(mesh, e); a++)
            inside = marked[mesh_element_nodes(mesh, e)[a]];
        if (inside)
            APPEND(pool, *elements, e);
    }
    return STATUS_OK;
}
