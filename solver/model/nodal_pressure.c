#include "solver/model/nodal_pressure.h"

#include "solver/physics/formulations/tetrahedron.h"

bool element_has_nodal_pressure(const Model *model, int32_t element)
{
    return model->mesh.kinds[element] == ELEMENT_TET4 &&
           model->materials.items[model->material_of[element]].behaviour.formulation == FORMULATION_MIXED;
}

bool model_has_nodal_pressure(const Model *model)
{
    for (int64_t m = 0; m < model->materials.count; m++)
        if (model->materials.items[m].behaviour.formulation == FORMULATION_MIXED &&
            model->materials.items[m].kinds >> ELEMENT_TET4 & 1)
            return true;
    return false;
}

static Tetrahedron edges_of(const Mesh *mesh, const double displacement[][3], int32_t element)
{
    const int32_t *nodes = mesh_element_nodes(mesh, element);
    Tetrahedron edges;
    for (int k = 0; k < 9; k++) {
        edges.x[k / 3][k % 3] = mesh->coords[nodes[1 + k / 3]][k % 3] - mesh->coords[nodes[0]][k % 3];
        edges.u[k / 3][k % 3] = displacement[nodes[1 + k / 3]][k % 3] - displacement[nodes[0]][k % 3];
    }
    return edges;
}

static Status find_for_material(const Model *model, int32_t index, const double displacement[][3],
                                double hydrostatics[], double *energy, Error *err)
{
    const Mesh *mesh = &model->mesh;
    const Material *material = &model->materials.items[index];
    SCRATCH(scratch);
    struct {
        double volume, growth;
    } *sums = NULL;
    ALLOCATE(&scratch, sums, mesh->node_count);
    for (int pass = 0; pass < 2; pass++)
        for (int32_t e = 0; e < mesh->element_count; e++) {
            if (model->material_of[e] != index || !element_has_nodal_pressure(model, e))
                continue;
            const Tetrahedron edges = edges_of(mesh, displacement, e);
            const double growth = tetrahedron_growth(&edges, law_is_finite_strain(material->behaviour.law));
            for (const int32_t *node = mesh_element_nodes(mesh, e); node < mesh_element_nodes(mesh, e + 1); node++) {
                if (pass == 0) {
                    sums[*node].volume += triple_product(edges.x[0], edges.x[1], edges.x[2]) / 6;
                    sums[*node].growth += growth;
                } else {
                    hydrostatics[e] +=
                        material->parameters[PARAMETER_BULK] * sums[*node].growth / sums[*node].volume / 4;
                }
            }
            *energy += hydrostatics[e] * growth / 2;
        }
    return STATUS_OK;
}

Status nodal_pressure_find(const Model *model, const double displacement[][3], double hydrostatics[], double *energy,
                           Error *err)
{
    for (int32_t m = 0; m < model->materials.count; m++)
        if (model->materials.items[m].behaviour.formulation == FORMULATION_MIXED)
            TRY(find_for_material(model, m, displacement, hydrostatics, energy, err));
    return STATUS_OK;
}
