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

Status load_step_require_clear(const LoadStep *load_step, int32_t index, const double displacement[][3], Error *err)
{
    const Mesh *mesh = &load_step->model->mesh;
    const Obstacle *obstacle = &load_step->obstacles.items[index];
    const Bounds bounds = bounds_of(mesh->coords, mesh->node_count);
    const double factor = load_step_factor(load_step, obstacle->curve, 0);
    double gap = 0;
    int32_t deepest = 0;
    for (int32_t n = 0; n < mesh->node_count; n++) {
        double position[3];
        for (int i = 0; i < 3; i++)
            position[i] = mesh->coords[n][i] + (displacement ? displacement[n][i] : 0);
        const double own = obstacle_approach(obstacle, factor, position).gap;
        deepest = own < gap ? n : deepest;
        gap = fmin(gap, own);
    }
    if (-gap <= 1e-6 * bounds_size(&bounds))
        return STATUS_OK;
    error_format(err, "the obstacle '%s' starts %g deep in the body, at ",
                 load_step->model->obstacle_names.items[index], -gap);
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
    if (!model->obstacles.count)
        TRY(list_surface_nodes(model, err));
    APPEND(&model->pool, model->obstacle_names, copy);
    APPEND(&model->pool, model->obstacles, *obstacle);
    return STATUS_OK;
}

void model_move_obstacle(Model *model, int32_t index, const double displacement[3], int32_t curve)
{
    LoadStep *load_step = model_last_load_step(model);
    load_step->moves_obstacle[index] = true;
    load_step->obstacles.items[index].curve = curve;
    memcpy(load_step->obstacles.items[index].displacement, displacement, sizeof(double[3]));
}

void model_set_friction(Model *model, int32_t obstacle, double friction)
{
    model_last_load_step(model)->obstacles.items[obstacle].friction = friction;
}
