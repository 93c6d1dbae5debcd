#include "solver/discrete/pressure_cells.h"

#include "solver/model/nodal_pressure.h"

/* In the layout's order, where those of one material are together. */
static Status list_elements(const Problem *problem, Pool *pool, IndexList *elements, IndexList *nodes, Error *err)
{
    const Layout *layout = problem->layout;
    for (int32_t e = 0; e < layout->element_count; e++) {
        const int32_t element = layout->mesh_element[e];
        if (!element_has_nodal_pressure(problem->model, element))
            continue;
        APPEND(pool, *elements, element);
        for (int a = 0; a < 4; a++)
            APPEND(pool, *nodes, layout->node_of_mesh[mesh_element_nodes(&problem->model->mesh, element)[a]]);
    }
    return STATUS_OK;
}

Status pressure_cells_upload(const Problem *problem, Arena *arena, NodalPressure *pressure, Pool *pool,
                             IndexList *cell_nodes, Error *err)
{
    const Model *model = problem->model;
    const Layout *layout = problem->layout;
    if (!model_has_nodal_pressure(model))
        return STATUS_OK;
    SCRATCH(scratch);
    IndexList elements = {0};
    IndexList places = {0}; /* first the node at each corner, then its cell */
    IndexList first_corner = {0};
    LIST(PressureCell) cells = {0};
    Lists corners = {0};
    TRY(list_elements(problem, &scratch, &elements, &places, err));
    TRY(group_by_key(places.items, (int32_t)places.count, layout->node_count, &scratch, &corners, err));
    for (int32_t node = 0; node < layout->node_count; node++)
        for (int32_t k = corners.start[node]; k < corners.start[node + 1];) {
            const int32_t region = model->material_of[elements.items[corners.items[k] / 4]];
            const Material *material = &model->materials.items[region];
            double volume = 0;
            APPEND(&scratch, first_corner, k);
            for (; k < corners.start[node + 1] && model->material_of[elements.items[corners.items[k] / 4]] == region;
                 k++) {
                volume += mesh_element_volume(&model->mesh, elements.items[corners.items[k] / 4]);
                places.items[corners.items[k]] = (int32_t)cells.count;
            }
            APPEND(&scratch, cells,
                   (PressureCell){material->parameters[PARAMETER_BULK] / volume, node,
                                  law_is_finite_strain(material->behaviour.law)});
            APPEND(pool, *cell_nodes, layout->mesh_node[node]);
        }
    APPEND(&scratch, first_corner, (int32_t)places.count);
    *pressure = (NodalPressure){(int32_t)elements.count,
                                (int32_t)cells.count,
                                UPLOAD(arena, places.items, places.count),
                                UPLOAD(arena, first_corner.items, first_corner.count),
                                UPLOAD(arena, corners.items, places.count),
                                UPLOAD(arena, cells.items, cells.count),
                                .coords = SHARE(arena, layout->coords, layout->node_count)};
    NEW_ARRAY(arena, pressure->growths, elements.count);
    NEW_ARRAY(arena, pressure->hydrostatics, cells.count);
    return STATUS_OK;
}
