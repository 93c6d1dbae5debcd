#include "solver/reference/reference.h"

void reference_motion_release(ReferenceMotion *motion)
{
    pool_release(&motion->pool);
}

Status reference_motion_start(const Model *model, const double added_masses[], ReferenceMotion *motion, Error *err)
{
    const int32_t count = model->mesh.node_count;
    *motion = (ReferenceMotion){.model = model};
    ALLOCATE(&motion->pool, motion->weights, count);
    ALLOCATE(&motion->pool, motion->inertias, count);
    ALLOCATE(&motion->pool, motion->history, (int64_t)model->mesh.element_count * model_history_stride(model));
    ALLOCATE(&motion->pool, motion->displacement, count);
    ALLOCATE(&motion->pool, motion->velocity, count);
    ALLOCATE(&motion->pool, motion->internal, count);
    ALLOCATE(&motion->pool, motion->external, count);
    bool *falling = NULL;
    ALLOCATE(&motion->pool, falling, count);
    TRY(model_mark_falling_nodes(model, falling, err));
    reference_add_masses(model, true, motion->inertias);
    reference_add_masses(model, false, motion->weights);
    for (int32_t n = 0; n < count; n++) {
        motion->weights[n] = falling[n] ? motion->inertias[n] : motion->weights[n];
        motion->inertias[n] += added_masses ? added_masses[n] : 0;
    }
    model_initial_velocities(model, motion->velocity);
    model_prescribed_displacements(model, 0, motion->displacement);
    return STATUS_OK;
}

static void push_back(ReferenceMotion *motion, const Obstacle *obstacle, double dt, double time)
{
    const Model *model = motion->model;
    const double start = model_factor(model, obstacle->curve, motion->time);
    const double end = model_factor(model, obstacle->curve, time);
    for (int64_t k = 0; k < model->contact_nodes.count; k++) {
        const int32_t n = model->contact_nodes.items[k];
        double position[3];
        double step[3];
        double push[3];
        for (int i = 0; i < 3; i++) {
            position[i] = model->mesh.coords[n][i] + motion->displacement[n][i];
            step[i] = dt * motion->velocity[n][i];
        }
        obstacle_push(obstacle, start, end, position, step, model_constrained_axes(model, n), push);
        for (int i = 0; i < 3; i++)
            if (model->dirichlet_of[n][i] == UNCONSTRAINED) {
                motion->displacement[n][i] += push[i];
                motion->velocity[n][i] += push[i] / dt;
            }
    }
}

Status reference_motion_step(ReferenceMotion *motion, double time_step, double time, Error *err)
{
    const Model *model = motion->model;
    const double span = (motion->step_before + time_step) / 2;
    const double loss = model->analysis.damping * span / 2;
    reference_loads(model, motion->weights, motion->time, motion->displacement, motion->external);
    const Status status =
        reference_forces(model, motion->displacement, (StateVariables){motion->history, motion->step_before, true},
                         motion->internal, err);
    TRY(error_locate(err, status, "after step %lld", (long long)motion->step));
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            const double acceleration = (motion->external[n][i] - motion->internal[n][i]) / motion->inertias[n];
            motion->velocity[n][i] = ((1 - loss) * motion->velocity[n][i] + span * acceleration) / (1 + loss);
            motion->displacement[n][i] += time_step * motion->velocity[n][i];
        }
    model_prescribed_displacements(model, time, motion->displacement);
    for (int64_t o = 0; o < model->obstacles.count; o++)
        push_back(motion, &model->obstacles.items[o], time_step, time);
    motion->step++;
    motion->time = time;
    motion->step_before = time_step;
    return STATUS_OK;
}
