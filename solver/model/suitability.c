#include "solver/model/suitability.h"

Status material_check_analysis(const Material *material, AnalysisType analysis, Error *err)
{
    const Behaviour behaviour = material->behaviour;
    const char *law = law_names[behaviour.law];
    if (behaviour.formulation == FORMULATION_MIXED &&
        (behaviour.law == LAW_ST_VENANT_KIRCHHOFF || behaviour.law == LAW_ORTHOTROPIC))
        return FAIL(err, STATUS_BAD_INPUT,
                    "the mixed formulation is not supported for %s, which has no separate pressure", law);
    const char *part = behaviour.viscous ? "prony" : behaviour.law == LAW_FIBER_REINFORCED ? law : NULL;
    if (part && analysis_is_linear(analysis))
        return FAIL(err, STATUS_BAD_INPUT,
                    "%s has no one stiffness at small strain, so the %s analysis does not support it; use "
                    "nonlinear_static, implicit or explicit",
                    part, analysis_names[analysis]);
    if (behaviour.law == LAW_J2_PLASTICITY && analysis == ANALYSIS_STATIC)
        return FAIL(
            err, STATUS_BAD_INPUT,
            "the static analysis is linear, and would ignore the yielding of j2_plasticity; use nonlinear_static");
    return STATUS_OK;
}

Status material_check_elements(const Material *material, AnalysisType analysis, Error *err)
{
    const Formulation formulation = material->behaviour.formulation;
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        const ElementType *type = element_type(kind);
        if (!(material->kinds >> kind & 1))
            continue;
        if (formulation == FORMULATION_REDUCED && kind != ELEMENT_HEX8)
            return FAIL(err, STATUS_BAD_INPUT, "the reduced formulation is for hex8, and this region has %s",
                        type->name);
        if (formulation == FORMULATION_MIXED && kind == ELEMENT_TET4 && analysis != ANALYSIS_EXPLICIT)
            return FAIL(err, STATUS_BAD_INPUT,
                        "the mixed formulation of tet4 is not supported in the %s analysis; set mesh.order = 2",
                        analysis_names[analysis]);
    }
    return STATUS_OK;
}

/* A thick mesh has about one node for each cell, however its cells are cut; a thin one has far more. */
static bool is_slender_and_coarse(const Mesh *mesh)
{
    static const double cells[MAX_CORNERS + 1] = {[4] = 1.0 / 6, [5] = 1.0 / 3, [6] = 0.5, [8] = 1};
    const Bounds bounds = bounds_of(mesh->coords, mesh->node_count);
    double thinnest = INFINITY;
    double total = 0;
    for (int i = 0; i < 3; i++)
        thinnest = fmin(thinnest, bounds.high[i] - bounds.low[i]);
    if (bounds_size(&bounds) < 8 * thinnest)
        return false;
    for (int32_t e = 0; e < mesh->element_count; e++)
        total += cells[mesh_element_shape(mesh, e)->corner_count];
    return total < 0.7 * mesh->node_count;
}

void model_warn_of_locking(const Model *model, const Log *log)
{
    static const double bulk_over_shear = 14.7; /* a Poisson's ratio of about 0.467 */
    bool bends_stiffly = false;
    for (int32_t m = 0; m < model->materials.count; m++) {
        const Material *material = &model->materials.items[m];
        const Behaviour behaviour = material->behaviour;
        const double *parameters = material->parameters;
        if (behaviour.formulation == FORMULATION_REDUCED || !material_has_order(material, 1))
            continue;
        bends_stiffly = true;
        const bool flows = behaviour.law == LAW_J2_PLASTICITY && !analysis_is_linear(model->analysis.type);
        if (behaviour.formulation == FORMULATION_MIXED ||
            !(flows || parameters[PARAMETER_BULK] > bulk_over_shear * parameters[PARAMETER_SHEAR]))
            continue;
        Material mixed = *material;
        Error ignored;
        mixed.behaviour.formulation = FORMULATION_MIXED;
        const bool may_mix = material_check_analysis(&mixed, model->analysis.type, &ignored) == STATUS_OK &&
                             material_check_elements(&mixed, model->analysis.type, &ignored) == STATUS_OK;
        log_warning(log, "material %d %s, so its linear elements may lock and be too stiff; use %s", m + 1,
                    flows ? "keeps its volume as it yields" : "is nearly incompressible",
                    may_mix ? "formulation = \"mixed\"" : "mesh.order = 2");
    }
    if (bends_stiffly && is_slender_and_coarse(&model->mesh))
        log_warning(
            log,
            "the body is slender and few linear elements thick, so it may be too stiff in bending; use mesh.order = 2");
}
