#include "mesh/io/builder.h"

#include "base/hash.h"
#include "mesh/elements/collapse.h"
#include "mesh/geometry.h"
#include "mesh/topology.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void builder_release(MeshBuilder *builder)
{
    pool_release(&builder->pool);
}

Status builder_add_element(MeshBuilder *builder, FileElement element, const int64_t *node_ids, Error *err)
{
    int places[MAX_NODES];
    element.kind = element_uncollapse(element.kind, node_ids, places);
    APPEND(&builder->pool, builder->elements, element);
    for (int a = 0; a < element_type(element.kind)->node_count; a++)
        APPEND(&builder->pool, builder->element_nodes, node_ids[places[a]]);
    return STATUS_OK;
}

Status builder_find_set(MeshBuilder *builder, const char *name, int32_t *set, Error *err)
{
    for (*set = 0; *set < builder->set_names.count; ++*set)
        if (strcmp(builder->set_names.items[*set], name) == 0)
            return STATUS_OK;
    const char *copy = pool_copy_text(&builder->pool, name, strlen(name), err);
    if (!copy)
        return STATUS_MACHINE;
    APPEND(&builder->pool, builder->set_names, copy);
    return STATUS_OK;
}

static Status at_line(const MeshBuilder *builder, int32_t line, Status status, Error *err)
{
    return line ? error_locate(err, status, "%s:%d", builder->path, line)
                : error_locate(err, status, "%s", builder->path);
}

typedef struct {
    int64_t id;
    int32_t index;
} IdEntry;

typedef struct {
    IdEntry *entries; /* sorted by id */
    int32_t count;
} IdTable;

static int compare_ids(const void *a, const void *b)
{
    const int64_t left = ((const IdEntry *)a)->id;
    const int64_t right = ((const IdEntry *)b)->id;
    return (left > right) - (left < right);
}

/* The node with this id, or -1. Most files number without gaps, and need no search. */
static int32_t find_node(const IdTable *table, int64_t id)
{
    const uint64_t guess = (uint64_t)id - (uint64_t)table->entries[0].id;
    if (guess < (uint64_t)table->count && table->entries[guess].id == id)
        return table->entries[guess].index;
    const IdEntry *entry = bsearch(&(IdEntry){id, 0}, table->entries, (size_t)table->count, sizeof *entry, compare_ids);
    return entry ? entry->index : -1;
}

static Status take_nodes(const MeshBuilder *builder, Mesh *mesh, Pool *pool, IdTable *table, Error *err)
{
    mesh->node_count = table->count = (int32_t)builder->nodes.count;
    ALLOCATE(&mesh->pool, mesh->coords, mesh->node_count);
    ALLOCATE(&mesh->pool, mesh->node_ids, mesh->node_count);
    ALLOCATE(pool, table->entries, mesh->node_count);
    bool sorted = true;
    for (int32_t n = 0; n < mesh->node_count; n++) {
        const FileNode *node = &builder->nodes.items[n];
        memcpy(mesh->coords[n], node->position, sizeof node->position);
        mesh->node_ids[n] = node->id;
        table->entries[n] = (IdEntry){node->id, n};
        sorted = sorted && (n == 0 || node[-1].id < node->id);
    }
    if (!sorted)
        qsort(table->entries, (size_t)table->count, sizeof *table->entries, compare_ids);
    for (int32_t n = 1; n < table->count; n++)
        if (table->entries[n].id == table->entries[n - 1].id)
            return FAIL(err, STATUS_BAD_INPUT, "%s: node %" PRId64 " is defined twice", builder->path,
                        table->entries[n].id);
    return STATUS_OK;
}

static Status missing_node(const MeshBuilder *builder, int32_t line, int64_t element, int64_t node, Error *err)
{
    error_format(err, "element %" PRId64 " names node %" PRId64 ", which is not defined", element, node);
    return at_line(builder, line, STATUS_BAD_INPUT, err);
}

static Status take_elements(const MeshBuilder *builder, const IdTable *table, Mesh *mesh, Error *err)
{
    mesh->element_count = (int32_t)builder->elements.count;
    ALLOCATE(&mesh->pool, mesh->kinds, mesh->element_count);
    ALLOCATE(&mesh->pool, mesh->element_ids, mesh->element_count);
    for (int32_t e = 0; e < mesh->element_count; e++) {
        mesh->kinds[e] = builder->elements.items[e].kind;
        mesh->element_ids[e] = builder->elements.items[e].id;
    }
    TRY(mesh_allocate_connectivity(mesh, err));
#pragma omp parallel for
    for (int64_t k = 0; k < builder->element_nodes.count; k++)
        mesh->element_nodes[k] = find_node(table, builder->element_nodes.items[k]);
    for (int32_t e = 0; e < mesh->element_count; e++)
        for (int32_t k = mesh->first_node[e]; k < mesh->first_node[e + 1]; k++)
            if (mesh->element_nodes[k] < 0)
                return missing_node(builder, builder->elements.items[e].line, mesh->element_ids[e],
                                    builder->element_nodes.items[k], err);
    mesh_orient_elements(mesh);
    int32_t faulty = 0;
    const Status status = mesh_check_elements(mesh, &faulty, err);
    return at_line(builder, builder->elements.items[faulty].line, status, err);
}

/* Gmsh 2.2 writes an element once for each group that it is in. `kept_as` gets each one's new index. */
static Status merge_repeats(Mesh *mesh, int32_t *kept_as, Error *err)
{
    SCRATCH(scratch);
    WideKey *keys = NULL;
    ALLOCATE(&scratch, keys, mesh->element_count);
#pragma omp parallel for
    for (int32_t e = 0; e < mesh->element_count; e++)
        for (int32_t k = mesh->first_node[e]; k < mesh->first_node[e + 1]; k++) {
            keys[e].high += hash_mix((uint64_t)mesh->element_nodes[k]);
            keys[e].low += hash_mix(~(uint64_t)mesh->element_nodes[k]);
        }
    TRY(find_first_equal(keys, mesh->element_count, kept_as, err));

    int32_t kept = 0;
    for (int32_t e = 0, from = 0; e < mesh->element_count; e++) {
        const int size = element_type(mesh->kinds[e])->node_count;
        if (kept_as[e] == e) {
            memmove(mesh->element_nodes + mesh->first_node[kept], mesh->element_nodes + from,
                    (size_t)size * sizeof(int32_t));
            mesh->first_node[kept + 1] = mesh->first_node[kept] + size;
            mesh->kinds[kept] = mesh->kinds[e];
            mesh->element_ids[kept] = mesh->element_ids[e];
        }
        kept_as[e] = kept_as[e] == e ? kept++ : kept_as[kept_as[e]];
        from += size;
    }
    mesh->element_count = kept;
    return STATUS_OK;
}

static Status take_sets(const MeshBuilder *builder, const int32_t *kept_as, Mesh *mesh, Error *err)
{
    for (int64_t s = 0; s < builder->set_names.count; s++) {
        const char *name = builder->set_names.items[s];
        const MeshSet set = {.name = pool_copy_text(&mesh->pool, name, strlen(name), err)};
        if (!set.name)
            return STATUS_MACHINE;
        APPEND(&mesh->pool, mesh->sets, set);
    }
    for (int64_t i = 0; i < builder->members.count; i++) {
        const FileMember member = builder->members.items[i];
        APPEND(&mesh->pool, mesh->sets.items[member.set].elements, kept_as[member.element]);
    }
    return STATUS_OK;
}

typedef struct {
    LIST(WideKey) keys;
    IndexList sets;
    bool *marked; /* [node_count], the corners of these faces */
} FileFaces;

/* Finds the side of a solid element that each face of the file coincides with. */
static Status match_faces(FileFaces *wanted, Pool *pool, Mesh *mesh, Error *err)
{
    FaceList sides = {0};
    TRY(mesh_marked_faces(mesh, wanted->marked, pool, &sides, err));
    const int64_t count = sides.count + wanted->keys.count;
    WideKey *keys = NULL;
    int32_t *first = NULL;
    ALLOCATE(pool, keys, count);
    ALLOCATE(pool, first, count);
    for (int64_t i = 0; i < count; i++)
        keys[i] = i < sides.count ? mesh_face_key(mesh, sides.items[i]) : wanted->keys.items[i - sides.count];
    TRY(find_first_equal(keys, (int32_t)count, first, err));
    for (int64_t i = 0; i < wanted->sets.count; i++) {
        MeshSet *set = &mesh->sets.items[wanted->sets.items[i]];
        const int32_t side = first[sides.count + i];
        if (side < sides.count)
            APPEND(&mesh->pool, set->faces, sides.items[side]);
        else
            set->stray_count++;
    }
    return STATUS_OK;
}

static Status take_pieces(const MeshBuilder *builder, const IdTable *table, Mesh *mesh, Error *err)
{
    SCRATCH(scratch);
    FileFaces faces = {0};
    ALLOCATE(&scratch, faces.marked, mesh->node_count);
    for (int64_t i = 0; i < builder->pieces.count; i++) {
        const FilePiece *piece = &builder->pieces.items[i];
        MeshSet *set = &mesh->sets.items[piece->set];
        int32_t nodes[4] = {-1, -1, -1, -1};
        for (int k = 0; k < piece->corner_count + piece->has_middle; k++) {
            nodes[k] = find_node(table, piece->corners[k]);
            if (nodes[k] < 0)
                return missing_node(builder, piece->line, piece->id, piece->corners[k], err);
            faces.marked[nodes[k]] |= piece->corner_count > 2;
        }
        if (piece->corner_count == 1) {
            APPEND(&mesh->pool, set->points, nodes[0]);
        } else if (piece->corner_count == 2) {
            APPEND(&mesh->pool, set->edges, (Edge){{nodes[0], nodes[1]}, nodes[2]});
        } else {
            /* The faces of a collapsed hexahedron repeat corners, and one of them is only a line. */
            const int corner_count = sort_unique(nodes, piece->corner_count);
            if (corner_count < 3)
                continue;
            APPEND(&scratch, faces.keys, corners_key(nodes, corner_count));
            APPEND(&scratch, faces.sets, piece->set);
        }
    }
    return faces.sets.count ? match_faces(&faces, &scratch, mesh, err) : STATUS_OK;
}

/* A face listed twice would carry its load twice. */
static Status drop_repeated_members(Mesh *mesh, Error *err)
{
    enum { ELEMENT_BIT = 1 << MAX_SIDES };
    SCRATCH(scratch);
    uint8_t *seen = NULL;
    ALLOCATE(&scratch, seen, mesh->element_count);
    for (int64_t s = 0; s < mesh->sets.count; s++) {
        FaceList *faces = &mesh->sets.items[s].faces;
        IndexList *elements = &mesh->sets.items[s].elements;
        const int64_t face_count = faces->count;
        const int64_t element_count = elements->count;
        faces->count = elements->count = 0;
        for (int64_t i = 0; i < face_count; i++) {
            const Face face = faces->items[i];
            if (!(seen[face.element] >> face.side & 1))
                faces->items[faces->count++] = face;
            seen[face.element] |= (uint8_t)(1 << face.side);
        }
        for (int64_t i = 0; i < element_count; i++) {
            const int32_t element = elements->items[i];
            if (!(seen[element] & ELEMENT_BIT))
                elements->items[elements->count++] = element;
            seen[element] |= ELEMENT_BIT;
        }
        for (int64_t i = 0; i < faces->count; i++)
            seen[faces->items[i].element] = 0;
        for (int64_t i = 0; i < elements->count; i++)
            seen[elements->items[i]] = 0;
    }
    return STATUS_OK;
}

Status builder_finish(const MeshBuilder *builder, Mesh *mesh, Error *err)
{
    if (!builder->elements.count)
        return FAIL(
            err, STATUS_BAD_INPUT,
            "%s: the mesh has no solid elements; mesh it in 3D and, in Gmsh, put the volumes in a physical group",
            builder->path);
    TRY(at_line(builder, 0,
                mesh_require_room((double)builder->nodes.count, (double)builder->elements.count,
                                  (double)builder->element_nodes.count, err),
                err));
    SCRATCH(scratch);
    IdTable table = {0};
    int32_t *kept_as = NULL;
    ALLOCATE(&scratch, kept_as, builder->elements.count);
    TRY(take_nodes(builder, mesh, &scratch, &table, err));
    TRY(take_elements(builder, &table, mesh, err));
    TRY(merge_repeats(mesh, kept_as, err));
    TRY(take_sets(builder, kept_as, mesh, err));
    TRY(take_pieces(builder, &table, mesh, err));
    TRY(drop_repeated_members(mesh, err));
    TRY(mesh_drop_unused_nodes(mesh, err));
    return mesh_collect_set_nodes(mesh, err);
}
