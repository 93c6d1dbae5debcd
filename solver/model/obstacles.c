#include "solver/model/model.h"

#include <string.h>

static Status list_surface_nodes(Model *model, Error *err)
{
    const Mesh *mesh = &model->mesh;
    SCRATCH(scratch);
    FaceList faces = {0};
    bool *marked = NULL;
    ALLOCATE(&scratch, marked, mesh->node_count);
    TRY(set_faces(mesh, NULL, &scratch, &faces, err));
    for (int64_t f = 0; f < faces.count; f++) {
        int32_t nodes[MAX_SIDE_NODES];
        for (int k = mesh_face_nodes(mesh, faces.items[f], nodes); k-- > 0;)
            marked[nodes[k]] = true;
    }
    for (int32_t n = 0; n < mesh->node_count; n++)
        if (marked[n])
            APPEND(&model->pool, model->contact_nodes, n);
    return STATUS_OK;
}

static Status refuse_overlap(const Model *model, const char *name, const Obstacle *obstacle, Error *err)
{
    const Mesh *mesh = &model->mesh;
    const Bounds bounds = bounds_of(mesh->coords, mesh->node_count);
    const double factor = model_factor(model, obstacle->curve, 0);
    double gap = 0;
    int32_t deepest = 0;
    for (int32_t n = 0; n < mesh->node_count; n++) {
        const double own = obstacle_approach(obstacle, factor, mesh->coords[n]).gap;
        deepest = own < gap ? n : deepest;
        gap = fmin(gap, own);
    }
    if (-gap <= 1e-6 * bounds_size(&bounds))
        return STATUS_OK;
    error_format(err, "the obstacle '%s' starts %g deep in the body, at ", name, -gap);
    mesh_describe_node(mesh, deepest, err);
    error_append(err,
                 obstacle->shape == OBSTACLE_PLANE ? "; its normal must point towards the body" : "; move it clear");
    return STATUS_BAD_INPUT;
}

Status model_add_obstacle(Model *model, const char *name, const Obstacle *obstacle, Error *err)
{
    const char *copy = pool_copy_text(&model->pool, name, strlen(name), err);
    if (!copy)
        return STATUS_MACHINE;
    TRY(refuse_overlap(model, name, obstacle, err));
    if (!model->obstacles.count)
        TRY(list_surface_nodes(model, err));
    APPEND(&model->pool, model->obstacle_names, copy);
    APPEND(&model->pool, model->obstacles, *obstacle);
    return STATUS_OK;
}
