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
    if (law_is_inelastic(behaviour.law) && analysis == ANALYSIS_STATIC)
        return FAIL(err, STATUS_BAD_INPUT,
                    "the static analysis is linear, and would ignore the yielding of %s; use nonlinear_static", law);
    return STATUS_OK;
}

Status material_check_elements(const Material *material, AnalysisType analysis, Error *err)
{
    const Formulation formulation = material->behaviour.formulation;
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        const ElementType *type = element_type(kind);
        if (!(material->kinds >> kind & 1))
            continue;
        if (!formulation_suits(formulation, kind))
            return FAIL(err, STATUS_BAD_INPUT, "the %s formulation is for hex8, and this region has %s",
                        formulation_names[formulation], type->name);
        if (formulation_has_nodal_pressure(formulation, kind) && analysis != ANALYSIS_EXPLICIT)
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

/* Why the standard elements of a material may lock, or NULL. Quadratic ones bear more. Of those only hex20 gains from
 * `mixed` in plastic flow. */
static const char *find_locking_cause(const Model *model, const Material *material)
{
    static const double bulk_over_shear[2] = {14.7, 75}; /* Poisson's ratios of about 0.467 and 0.493 */
    const bool linear = material_has_order(material, 1);
    const bool flows = law_is_inelastic(material->behaviour.law) && model_analyses(model) != 1U << ANALYSIS_MODAL;
    if (material->behaviour.formulation != FORMULATION_STANDARD)
        return NULL;
    if (flows && (linear || material->kinds >> ELEMENT_HEX20 & 1))
        return "keeps its volume as it yields";
    const double *parameters = material->parameters;
    return parameters[PARAMETER_BULK] > bulk_over_shear[!linear] * parameters[PARAMETER_SHEAR]
               ? "is nearly incompressible"
               : NULL;
}

static const char *find_locking_remedy(const Model *model, const Material *material)
{
    Material mixed = *material;
    Error ignored;
    mixed.behaviour.formulation = FORMULATION_MIXED;
    /* Only the explicit analysis takes more than the others. */
    const AnalysisType type =
        model_analyses(model) == 1U << ANALYSIS_EXPLICIT ? ANALYSIS_EXPLICIT : ANALYSIS_NONLINEAR_STATIC;
    if (material_check_analysis(&mixed, type, &ignored) != STATUS_OK)
        return "a law that has formulation = \"mixed\", or reduced hex8";
    return material_check_elements(&mixed, type, &ignored) == STATUS_OK ? "formulation = \"mixed\""
                                                                        : "mesh.order = 2 with formulation = \"mixed\"";
}

void model_warn_of_locking(const Model *model, const Log *log)
{
    bool bends_stiffly = false;
    for (int32_t m = 0; m < model->materials.count; m++) {
        const Material *material = &model->materials.items[m];
        const bool linear = material_has_order(material, 1);
        const char *cause = find_locking_cause(model, material);
        bends_stiffly |= linear && material->behaviour.formulation != FORMULATION_REDUCED;
        if (cause)
            log_warning(log,
                        "material %d %s, so its %s elements may lock: too stiff, with pressures that swing; use %s",
                        m + 1, cause, linear ? "linear" : "quadratic", find_locking_remedy(model, material));
    }
    if (bends_stiffly && is_slender_and_coarse(&model->mesh))
        log_warning(
            log,
            "the body is slender and few linear elements thick, so it may be too stiff in bending; use mesh.order = 2");
}
