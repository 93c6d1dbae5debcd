#include "mesh/topology.h"
#include "solver/model/model.h"

#include <string.h>

double model_held_value(const Model *model, int32_t hold, double time)
{
    const Hold *held = &model->holds.items[hold];
    return held->value * model_factor(model, held->curve, time);
}

bool model_held_displacements(const Model *model, double time, double displacement[][3])
{
    bool moved = false;
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++)
            if (model->hold_of[n][i] != NOT_HELD) {
                displacement[n][i] = model_held_value(model, model->hold_of[n][i], time);
                moved |= displacement[n][i] != 0;
            }
    return moved;
}

static double starting_slope(const Model *model, int32_t index)
{
    const Curve *curve = &model->curves.items[index];
    for (int32_t k = 0; k < curve->count; k++)
        if (curve->points[k][0] > 0)
            return (curve->points[k][1] - model_factor(model, index, 0)) / curve->points[k][0];
    return 0;
}

void model_initial_velocities(const Model *model, double velocity[][3])
{
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            const Hold *hold = model->hold_of[n][i] == NOT_HELD ? NULL : &model->holds.items[model->hold_of[n][i]];
            velocity[n][i] =
                hold ? hold->value * starting_slope(model, hold->curve) : model->analysis.initial_velocity[i];
        }
}

Status model_mark_falling_nodes(const Model *model, bool falling[], Error *err)
{
    SCRATCH(scratch);
    int32_t *part_of = NULL;
    bool *held = NULL;
    int pulled = 0; /* one bit an axis */
    FOR_EACH (const Load, load, model->loads)
        for (int i = 0; i < 3; i++)
            pulled |= (load->kind == LOAD_GRAVITY && load->value[i] != 0) << i;
    ALLOCATE(&scratch, part_of, model->mesh.node_count);
    ALLOCATE(&scratch, held, mesh_label_parts(&model->mesh, part_of));
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        held[part_of[n]] |= (model_held_axes(model, n) & pulled) != 0;
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        falling[n] = !held[part_of[n]];
    return STATUS_OK;
}

int model_held_axes(const Model *model, int32_t node)
{
    int held = 0;
    for (int i = 0; i < 3; i++)
        held |= (model->hold_of[node][i] != NOT_HELD) << i;
    return held;
}

static Status find_support(Model *model, const char *name, int32_t *support, Error *err)
{
    *support = names_find(&model->support_numbers, name);
    if (*support != NO_NAME)
        return STATUS_OK;
    *support = (int32_t)model->supports.count;
    const char *copy = pool_copy_text(&model->pool, name, strlen(name), err);
    if (!copy)
        return STATUS_MACHINE;
    APPEND(&model->pool, model->supports, copy);
    return names_add(&model->support_numbers, name, *support, err);
}

static Status refuse_conflict(const Model *model, int32_t node, int axis, const Hold *first, const Hold *second,
                              Error *err)
{
    error_format(err, "constraints conflict: '%s' holds %c at %g and '%s' at %g%s, both on ",
                 model->supports.items[first->support], "xyz"[axis], first -> value,
                 model -> supports.items[second->support], second->value,
                 first->curve == second->curve ? "" : " along another curve");
    mesh_describe_node(&model->mesh, node, err);
    return STATUS_BAD_INPUT;
}

Status model_add_constraint(Model *model, const char *name, const MeshSet *set, int axis, double value, int32_t curve,
                            Error *err)
{
    SCRATCH(scratch);
    IndexList nodes = {0};
    const bool constant = value == 0 || model->analysis.type == ANALYSIS_STATIC;
    Hold hold = {.value = value, .curve = constant ? CONSTANT_CURVE : curve, .axis = axis};
    TRY(set_nodes(&model->mesh, set, &scratch, &nodes, err));
    TRY(find_support(model, name, &hold.support, err));
    const int32_t index = (int32_t)model->holds.count;
    APPEND(&model->pool, model->holds, hold);
    for (int64_t k = 0; k < nodes.count; k++) {
        int32_t *held = &model->hold_of[nodes.items[k]][axis];
        if (*held == NOT_HELD)
            *held = index;
        Hold *first = &model->holds.items[*held];
        if (first->support != hold.support)
            first->overlaps = model->holds.items[index].overlaps = true;
        if (first->value != hold.value || first->curve != hold.curve)
            return refuse_conflict(model, nodes.items[k], axis, first, &hold, err);
    }
    return STATUS_OK;
}
