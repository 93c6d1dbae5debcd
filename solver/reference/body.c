#include "solver/model/loads.h"
#include "solver/model/mechanics.h"
#include "solver/model/nodal_pressure.h"
#include "solver/reference/reference.h"

#include <string.h>

Status reference_forces(const Model *model, const double displacement[][3], Past past, double forces[][3], Error *err)
{
    const Mesh *mesh = &model->mesh;
    const int stride = past.values ? model_history_stride(model) : 0;
    bool sound = true;
    memset(forces, 0, (size_t)mesh->node_count * sizeof *forces);
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const Material material = model_material(model, model->material_of[e], mesh->kinds[e]);
        const int32_t *nodes = mesh_element_nodes(mesh, e);
        double x[MAX_NODES][3];
        double u[MAX_NODES][3];
        double f[MAX_NODES][3];
        mesh_element_coords(mesh, e, x);
        gather_vectors(displacement, nodes, mesh_element_size(mesh, e), u);
        sound &= element_forces(&(ElementState){mesh->kinds[e], &material, x, u, past}, f);
        for (int a = 0; a < mesh_element_size(mesh, e); a++)
            for (int i = 0; i < 3; i++)
                forces[nodes[a]][i] += f[a][i];
        if (stride)
            past.values += stride;
    }
    TRY(nodal_pressure_add_forces(model, displacement, 1, forces, err));
    return sound ? STATUS_OK : FAIL(err, STATUS_FAILED, "in the reference an element turned inside out");
}

void reference_linear_forces(const Model *model, const double displacement[][3], double forces[][3])
{
    const Mesh *mesh = &model->mesh;
    memset(forces, 0, (size_t)mesh->node_count * sizeof *forces);
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const Material material = model_material(model, model->material_of[e], mesh->kinds[e]);
        const int32_t *nodes = mesh_element_nodes(mesh, e);
        const int size = mesh_element_size(mesh, e);
        double x[MAX_NODES][3];
        double blocks[MAX_NODES * MAX_NODES][9];
        mesh_element_coords(mesh, e, x);
        element_stiffness(&(ElementState){mesh->kinds[e], &material, .coords = x}, blocks);
        for (int k = 0; k < size * size; k++)
            for (int64_t i = 0; i < 3; i++)
                forces[nodes[k / size]][i] += vector_dot(blocks[k] + 3 * i, displacement[nodes[k % size]]);
    }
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

void reference_add_inertia(const Model *model, double factor, const double x[][3], double y[][3])
{
    const Mesh *mesh = &model->mesh;
    for (int32_t e = 0; e < mesh->element_count && factor != 0; e++) {
        const int32_t *nodes = mesh_element_nodes(mesh, e);
        const int size = mesh_element_size(mesh, e);
        double coords[MAX_NODES][3];
        double masses[MAX_NODES * MAX_NODES];
        mesh_element_coords(mesh, e, coords);
        element_mass(mesh->kinds[e], coords, masses);
        for (int k = 0; k < size * size; k++)
            for (int i = 0; i < 3; i++)
                y[nodes[k / size]][i] +=
                    factor * model->materials.items[model->material_of[e]].density * masses[k] * x[nodes[k % size]][i];
    }
}

void reference_loads(const Model *model, const double masses[], double time, const double displacement[][3],
                     double loads[][3])
{
    double gravity[3];
    model_gravity(model, time, gravity);
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++)
            loads[n][i] = masses[n] * gravity[i];
    model_add_surface_forces(model, time, displacement, loads);
}
