#include "solver/model/freedom.h"

#include "base/dense.h"
#include "mesh/topology.h"

/* Three translations, then three rotations. */
enum { MODES = 6 };

/* Supports closer to one line than a millionth of the part's size do not stop it turning. */
static const double least_pivot = 1e-12;

typedef struct {
    Bounds bounds;
    double overlap[MODES * MODES]; /* of the rigid modes, over the held unknowns */
    int64_t held_count;
} Part;

static void add_held_unknown(Part *part, const double position[3], int axis)
{
    const double size = bounds_size(&part->bounds);
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    double modes[MODES] = {0};
    modes[axis] = 1;
    modes[3 + next] = (position[last] - part->bounds.low[last]) / size;
    modes[3 + last] = -(position[next] - part->bounds.low[next]) / size;
    for (int k = 0; k < MODES * MODES; k++)
        part->overlap[k] += modes[k / MODES] * modes[k % MODES];
    part->held_count++;
}

/* `mode` is the first that the earlier ones can make up for at every held unknown. */
static Status refuse_free_part(const Mesh *mesh, const Lists *parts, int32_t part, const Part *found, int mode,
                               Error *err)
{
    error_format(err, "the body");
    if (parts->count > 1) {
        error_format(err, "the mesh has %d separate parts, and the one with ", parts->count);
        mesh_describe_node(mesh, parts->items[parts->start[part]], err);
    }
    if (mode < 3) {
        error_append(err, " is free to move along %c", "xyz"[mode]);
    } else {
        double turn[MODES] = {0};
        for (int k = 0; k < mode; k++)
            turn[k] = -found->overlap[k * MODES + mode];
        dense_solve(found->overlap, MODES, mode, turn);
        turn[mode] = 1;
        const double length = sqrt(vector_dot(turn + 3, turn + 3));
        for (int k = 3; k < MODES; k++)
            turn[k] = round(100 * turn[k] / length) / 100 + 0;
        error_append(err, " is free to turn about an axis along (%g, %g, %g)", turn[3], turn[4], turn[5]);
    }
    error_append(err, "; a static analysis needs constraints against every rigid motion");
    return STATUS_FAILED;
}

Status model_require_restraint(const Model *model, Error *err)
{
    const Mesh *mesh = &model->mesh;
    SCRATCH(scratch);
    int32_t *part_of = NULL;
    double(*positions)[3] = NULL;
    Lists parts = {0};
    ALLOCATE(&scratch, part_of, mesh->node_count);
    ALLOCATE(&scratch, positions, mesh->node_count);
    TRY(group_by_key(part_of, mesh->node_count, mesh_label_parts(mesh, part_of), &scratch, &parts, err));
    for (int32_t p = 0; p < parts.count; p++) {
        const int32_t *nodes = parts.items + parts.start[p];
        const int32_t count = lists_length(&parts, p);
        gather_vectors(mesh->coords, nodes, count, positions);
        Part part = {.bounds = bounds_of(positions, count)};
        for (int32_t k = 0; k < count; k++)
            for (int axis = 0; axis < 3; axis++)
                if (model->hold_of[nodes[k]][axis] != NOT_HELD)
                    add_held_unknown(&part, positions[k], axis);
        const int mode = dense_factor(part.overlap, MODES, least_pivot * (double)part.held_count);
        if (mode >= 0)
            return refuse_free_part(mesh, &parts, p, &part, mode, err);
    }
    return STATUS_OK;
}
