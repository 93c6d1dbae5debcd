#include "solver/model/loads.h"
#include "solver/model/mechanics.h"
#include "solver/reference/reference.h"

#include <string.h>

bool reference_forces(const Model *model, const double displacement[][3], double forces[][3])
{
    const Mesh *mesh = &model->mesh;
    bool sound = true;
    memset(forces, 0, (size_t)mesh->node_count * sizeof *forces);
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const Material material = model_material(model, model->material_of[e]);
        const int32_t *nodes = mesh_element_nodes(mesh, e);
        double x[MAX_NODES][3];
        double u[MAX_NODES][3];
        double f[MAX_NODES][3];
        mesh_element_coords(mesh, e, x);
        gather_vectors(displacement, nodes, mesh_element_size(mesh, e), u);
        sound &= element_forces(mesh->kinds[e], &material, x, u, f);
        for (int a = 0; a < mesh_element_size(mesh, e); a++)
            for (int i = 0; i < 3; i++)
                forces[nodes[a]][i] += f[a][i];
    }
    return sound;
}

void reference_add_masses(const Model *model, bool lumped, double masses[])
{
    const Mesh *mesh = &model->mesh;
    for (int32_t e = 0; e < mesh->element_count; e++) {
        double x[MAX_NODES][3];
        double shares[MAX_NODES];
        mesh_element_coords(mesh, e, x);
        element_volume_shares(mesh->kinds[e], x, lumped, shares);
        for (int a = 0; a < mesh_element_size(mesh, e); a++)
            masses[mesh_element_nodes(mesh, e)[a]] += model->materials.items[model->material_of[e]].density * shares[a];
    }
}

void reference_motion_release(ReferenceMotion *motion)
{
    pool_release(&motion->pool);
}

Status reference_motion_start(const Model *model, double time_step, ReferenceMotion *motion, Error *err)
{
    const int32_t count = model->mesh.node_count;
    *motion = (ReferenceMotion){.model = model, .time_step = time_step};
    ALLOCATE(&motion->pool, motion->masses, count);
    ALLOCATE(&motion->pool, motion->displacement, count);
    ALLOCATE(&motion->pool, motion->velocity, count);
    ALLOCATE(&motion->pool, motion->internal, count);
    ALLOCATE(&motion->pool, motion->external, count);
    reference_add_masses(model, true, motion->masses);
    for (int32_t n = 0; n < count; n++)
        for (int i = 0; i < 3; i++) {
            motion->velocity[n][i] = model->analysis.initial_velocity[i];
            if (model->hold_of[n][i] != NOT_HELD)
                motion->displacement[n][i] = model_held_value(model, model->hold_of[n][i], 0);
        }
    return STATUS_OK;
}

Status reference_motion_step(ReferenceMotion *motion, Error *err)
{
    const Model *model = motion->model;
    const double dt = motion->time_step;
    const double time = (double)motion->step * dt;
    const double span = motion->step == 0 ? dt / 2 : dt;
    const double loss = model->analysis.damping * span / 2;
    double gravity[3];
    model_gravity(model, time, gravity);
    memset(motion->external, 0, (size_t)model->mesh.node_count * sizeof *motion->external);
    model_add_surface_forces(model, time, motion->displacement, motion->external);
    if (!reference_forces(model, motion->displacement, motion->internal))
        return FAIL(err, STATUS_FAILED, "in the reference an element turned inside out after step %lld",
                    (long long)motion->step);
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            const double acceleration =
                (motion->external[n][i] - motion->internal[n][i]) / motion->masses[n] + gravity[i];
            motion->velocity[n][i] = ((1 - loss) * motion->velocity[n][i] + span * acceleration) / (1 + loss);
            motion->displacement[n][i] += dt * motion->velocity[n][i];
            if (model->hold_of[n][i] != NOT_HELD)
                motion->displacement[n][i] = model_held_value(model, model->hold_of[n][i], time + dt);
        }
    motion->step++;
    return STATUS_OK;
}
