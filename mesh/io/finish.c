/* From what the builder has collected to a sound mesh. */
#include "mesh/geometry.h"
#include "mesh/io/builder.h"
#include "mesh/repeats.h"
#include "mesh/topology.h"

static Place element_place(const MeshBuilder *builder, int32_t element)
{
    const PlaceRun *run = builder->places.items + builder->places.count - 1;
    while (run->first > element)
        run--;
    return (Place){run->place.file, run->place.line ? run->place.line + element - run->first : 0};
}

/* `kept_as` is NULL where no element was a repeat. */
static Status take_members(const MeshBuilder *builder, const int32_t *kept_as, Error *err)
{
    Mesh *mesh = builder->mesh;
    double total = 0;
    for (int64_t r = 0; r < builder->members.count; r++)
        total += builder->members.items[r].count;
    TRY(place_locate((Place){builder->path, 0}, mesh_require_member_room(total, err), err));
    for (int64_t r = 0; r < builder->members.count; r++) {
        const MemberRun run = builder->members.items[r];
        IndexList *elements = &mesh->sets.items[run.set].elements;
        RESERVE(&mesh->pool, elements->items, elements->capacity, elements->count + run.count);
        for (int32_t k = 0; k < run.count; k++)
            elements->items[elements->count + k] = kept_as ? kept_as[run.first + k] : run.first + k;
        elements->count += run.count;
    }
    return STATUS_OK;
}

/* A repeat takes the index of an earlier element, so the new indices of those that are kept rise. */
static void count_collapsed(const MeshBuilder *builder, const int32_t *kept_as)
{
    for (int64_t k = 0, latest = -1; k < builder->collapsed.count; k++) {
        const int32_t element = kept_as ? kept_as[builder->collapsed.items[k]] : builder->collapsed.items[k];
        builder->mesh->collapsed_counts[builder->mesh->kinds[element]] += element > latest;
        latest = MAX(latest, element);
    }
}

/* The faces of a collapsed hexahedron repeat corners, and one of them is only a line. */
static void tidy_faces(MeshBuilder *builder, bool *marked)
{
    int64_t kept = 0;
    for (int64_t f = 0; f < builder->faces.count; f++) {
        FileFace face = builder->faces.items[f];
        face.corner_count = sort_unique(face.corners, face.corner_count);
        for (int k = 0; k < face.corner_count; k++)
            marked[face.corners[k]] = true;
        if (face.corner_count >= 3)
            builder->faces.items[kept++] = face;
    }
    builder->faces.count = kept;
}

static Face find_side(const Mesh *mesh, int32_t element, WideKey key)
{
    Face face = {element, 0};
    for (; face.side + 1 < mesh_element_shape(mesh, element)->side_count; face.side++) {
        const WideKey own = mesh_face_key(mesh, face);
        if (own.high == key.high && own.low == key.low)
            break;
    }
    return face;
}

/* Finds the side of a solid element that each face of the file coincides with. */
static Status match_faces(MeshBuilder *builder, const int32_t *kept_as, Error *err)
{
    Mesh *mesh = builder->mesh;
    SCRATCH(scratch);
    bool *marked = NULL;
    FaceList sides = {0};
    ALLOCATE(&scratch, marked, mesh->node_count);
    tidy_faces(builder, marked);
    TRY(mesh_marked_faces(mesh, &(Selection){marked, NULL, mesh->element_count}, &scratch, &sides, err));
    const int64_t count = sides.count + builder->faces.count;
    TRY(mesh_require_member_room((double)count, err));
    WideKey *keys = NULL;
    int32_t *first = NULL;
    bool *inner = NULL;
    ALLOCATE(&scratch, keys, count);
    ALLOCATE(&scratch, first, count);
    ALLOCATE(&scratch, inner, sides.count);
    for (int64_t i = 0; i < sides.count; i++)
        keys[i] = mesh_face_key(mesh, sides.items[i]);
    for (int64_t f = 0; f < builder->faces.count; f++)
        keys[sides.count + f] = corners_key(builder->faces.items[f].corners, builder->faces.items[f].corner_count);
    TRY(find_first_equal(keys, (int32_t)count, first, err));
    for (int64_t i = 0; i < sides.count; i++)
        inner[first[i]] |= first[i] != i;
    for (int64_t f = 0; f < builder->faces.count; f++) {
        const FileFace *face = &builder->faces.items[f];
        MeshSet *set = &mesh->sets.items[face->set];
        const int32_t side = first[sides.count + f];
        if (side >= sides.count) {
            set->stray_count++;
        } else if (inner[side] && face->solid != NO_SOLID) {
            APPEND(&mesh->pool, set->faces, find_side(mesh, kept_as ? kept_as[face->solid] : face->solid, keys[side]));
        } else if (!inner[side] || !face->if_outer) {
            set->has_sideless_faces |= inner[side];
            APPEND(&mesh->pool, set->faces, sides.items[side]);
        }
    }
    return STATUS_OK;
}

static bool rises(const IndexList *list)
{
    int falls = 0;
    for (int64_t i = 1; i < list->count; i++)
        falls |= list->items[i] <= list->items[i - 1];
    return !falls;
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
        if (!faces->count && rises(elements))
            continue;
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

static void warn_of_folds(const MeshBuilder *builder)
{
    int32_t first = 0;
    const int32_t count = mesh_count_folded_elements(builder->mesh, &first);
    if (!count)
        return;
    Error text = {0};
    mesh_describe_element(builder->mesh, first, &text);
    place_locate(element_place(builder, first), STATUS_BAD_INPUT, &text);
    log_warning(builder->log,
                "%s is curved so far that its Jacobian is negative at a node (%d such in all); it can be solved, but "
                "its stress is unreliable",
                text.message, count);
}

Status builder_finish(MeshBuilder *builder, Error *err)
{
    Mesh *mesh = builder->mesh;
    if (!mesh->element_count)
        return FAIL(
            err, STATUS_BAD_INPUT,
            "%s: the mesh has no solid elements; mesh it in 3D and, in Gmsh, put the volumes in a physical group",
            builder->path);
    TRY(builder_index_nodes(builder, err));
    SCRATCH(scratch);
    int32_t faulty = 0;
    int32_t *kept_as = NULL;
    const Status status = mesh_orient_elements(mesh, &faulty, err);
    TRY(place_locate(element_place(builder, faulty), status, err));
    warn_of_folds(builder);
    TRY(mesh_merge_repeats(mesh, &scratch, &kept_as, err));
    count_collapsed(builder, kept_as);
    TRY(take_members(builder, kept_as, err));
    if (builder->faces.count)
        TRY(match_faces(builder, kept_as, err));
    TRY(drop_repeated_members(mesh, err));
    TRY(mesh_drop_unused_nodes(mesh, err));
    return mesh_collect_set_nodes(mesh, err);
}
