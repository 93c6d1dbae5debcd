#include "solver/model/model.h"

#include "solver/model/suitability.h"

#include <string.h>

enum { NO_MATERIAL = -1 };

void model_release(Model *model)
{
    FOR_EACH (LoadStep, load_step, model->load_steps)
        load_step_release(load_step);
    mesh_release(&model->mesh);
    names_release(&model->curve_numbers);
    names_release(&model->reaction_set_numbers);
    pool_release(&model->pool);
    *model = (Model){0};
}

Status model_begin(Model *model, Error *err)
{
    const Mesh *mesh = &model->mesh;
    ALLOCATE(&model->pool, model->material_of, mesh->element_count);
    memset(model->material_of, NO_MATERIAL, (size_t)mesh->element_count * sizeof *model->material_of);
    APPEND(&model->pool, model->curves, (Curve){.name = ""});
    model->curve_numbers.matching = model->reaction_set_numbers.matching = NAMES_ANY_CASE;
    return mesh_index_sets(&model->mesh, err);
}

Status model_finish(Model *model, Error *err)
{
    int32_t bare = 0;
    int32_t first = 0;
    for (int32_t e = 0; e < model->mesh.element_count; e++)
        if (model->material_of[e] == NO_MATERIAL && bare++ == 0)
            first = e;
    if (!bare) {
        TRY(mesh_label_parts(&model->mesh, &model->pool, &model->parts, err));
        TRY(model_find_single_file(model, err));
        return model_find_loose_skin(model, err);
    }
    error_format(err, "%d of %d elements have no material, such as ", bare, model->mesh.element_count);
    mesh_describe_element(&model->mesh, first, err);
    return STATUS_BAD_INPUT;
}

Status model_add_material(Model *model, const MeshSet *region, const Material *material, Error *err)
{
    SCRATCH(scratch);
    IndexList elements = {0};
    TRY(set_elements(&model->mesh, region, &scratch, &elements, err));
    if (!elements.count)
        return FAIL(err, STATUS_BAD_INPUT, "the set '%s' holds no whole element, so it cannot take a material",
                    set_name(region));
    const int32_t index = (int32_t)model->materials.count;
    Material placed = *material;
    placed.region = set_name(region);
    for (int64_t k = 0; k < elements.count; k++) {
        int32_t *assigned = &model->material_of[elements.items[k]];
        if (*assigned != NO_MATERIAL && *assigned != index) {
            error_format(err, "the region '%s' overlaps that of material %d at ", set_name(region), *assigned + 1);
            mesh_describe_element(&model->mesh, elements.items[k], err);
            return STATUS_BAD_INPUT;
        }
        *assigned = index;
        placed.kinds |= 1U << model->mesh.kinds[elements.items[k]];
    }
    APPEND(&model->pool, model->materials, placed);
    return STATUS_OK;
}

Status model_add_probes(Model *model, const char *const *names, const double points[][3], int count, int *faulty,
                        Error *err)
{
    SCRATCH(scratch);
    Location *locations = NULL;
    ALLOCATE(&scratch, locations, count);
    SCOPED(names_release) Names taken = {.matching = NAMES_ANY_CASE};
    TRY(mesh_locate(&model->mesh, points, count, locations, err));
    for (int p = 0; p < count; p++) {
        *faulty = p;
        if (locations[p].element < 0)
            return FAIL(err, STATUS_BAD_INPUT, "the probe '%s' at (%g, %g, %g) lies outside the mesh", names[p],
                        points[p][0], points[p][1], points[p][2]);
        if (names_find(&taken, names[p]) != NO_NAME)
            return FAIL(err, STATUS_BAD_INPUT, "there are two probes named '%s'", names[p]);
        TRY(names_add(&taken, names[p], p, err));
        const Probe probe = {pool_copy_text(&model->pool, names[p], strlen(names[p]), err),
                             {points[p][0], points[p][1], points[p][2]},
                             locations[p]};
        if (!probe.name)
            return STATUS_MACHINE;
        APPEND(&model->pool, model->probes, probe);
    }
    return STATUS_OK;
}

unsigned model_analyses(const Model *model)
{
    unsigned analyses = 0;
    FOR_EACH (const LoadStep, load_step, model->load_steps)
        analyses |= 1U << load_step->analysis.type;
    return analyses;
}

bool model_has_quadratic_elements(const Model *model)
{
    FOR_EACH (const Material, material, model->materials)
        if (material_has_order(material, 2))
            return true;
    return false;
}
