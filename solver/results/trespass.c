#include "solver/results/trespass.h"

#include "base/threads.h"
#include "mesh/geometry.h"

/* The point at a share of the way from the centre of a face to that of its element. */
static void point_below(const Mesh *mesh, Face face, double share, double point[3])
{
    const Shape *shape = mesh_element_shape(mesh, face.element);
    const int *side = shape->sides[face.side];
    const int side_size = shape_side_corners(shape, face.side);
    double natural[3] = {0};
    double coords[MAX_NODES][3];
    for (int i = 0; i < 3; i++) {
        for (int a = 0; a < side_size; a++)
            natural[i] += (1 - share) * shape->corners[side[a]][i] / side_size;
        for (int a = 0; a < shape->corner_count; a++)
            natural[i] += share * shape->corners[a][i] / shape->corner_count;
    }
    mesh_element_coords(mesh, face.element, coords);
    element_position(mesh->kinds[face.element], coords, natural, point);
}

/* Locates a point below each face in the other parts. */
static Status locate_faces(const Mesh *mesh, const int32_t parts[], const FaceList *faces, double depth,
                           double most_share, Location found[], Error *err)
{
    static const double least_share = 1e-6; /* well above rounding */
    SCRATCH(scratch);
    double(*points)[3] = NULL;
    int32_t *own_parts = NULL;
    ALLOCATE(&scratch, points, faces->count);
    ALLOCATE(&scratch, own_parts, faces->count);
#pragma omp parallel for num_threads(team_size())
    for (int64_t f = 0; f < faces->count; f++) {
        const Face face = faces->items[f];
        const double share = 2 * depth / mesh_element_thickness(mesh, face.element);
        point_below(mesh, face, fmin(most_share, fmax(share, least_share * most_share)), points[f]);
        own_parts[f] = parts[*mesh_element_nodes(mesh, face.element)];
    }
    return mesh_locate_in_other_parts(mesh, parts, points, own_parts, (int)faces->count, found, err);
}

static bool is_within(const Location *location)
{
    return location->element >= 0 && location->outside == 0;
}

/* A face counts from a depth of 2% of the motion, so that small displacements count too, and sliding does not. At rest
 * it must have been clear of half that depth. */
Status trespass_find(const Model *model, const double displacement[][3], Trespass *trespass, Error *err)
{
    const LooseSkin *skin = &model->loose_skin;
    *trespass = (Trespass){0};
    if (!skin->faces.count)
        return STATUS_OK;
    SCRATCH(scratch);
    Mesh moved = model->mesh;
    Location *now = NULL;
    Location *at_rest = NULL;
    FaceList suspects = {0};
    const Bounds motion = bounds_of(displacement, moved.node_count);
    const double depth = 0.02 * bounds_size(&motion);
    ALLOCATE(&scratch, moved.coords, moved.node_count);
    ALLOCATE(&scratch, now, skin->faces.count);
    for (int32_t n = 0; n < moved.node_count; n++)
        for (int i = 0; i < 3; i++)
            moved.coords[n][i] = model->mesh.coords[n][i] + displacement[n][i];
    TRY(locate_faces(&moved, model->parts.of_node, &skin->faces, depth, 0.5, now, err));
    for (int64_t f = 0; f < skin->faces.count; f++)
        if (is_within(&now[f]) && !skin->is_coupled[now[f].element]) {
            now[suspects.count] = now[f];
            APPEND(&scratch, suspects, skin->faces.items[f]);
        }
    if (!suspects.count)
        return STATUS_OK;
    ALLOCATE(&scratch, at_rest, suspects.count);
    TRY(locate_faces(&model->mesh, model->parts.of_node, &suspects, depth / 2, 0.25, at_rest, err));
    for (int64_t f = 0; f < suspects.count; f++)
        if (!is_within(&at_rest[f]) && !trespass->face_count++) {
            trespass->guest = suspects.items[f].element;
            trespass->host = now[f].element;
        }
    return STATUS_OK;
}
