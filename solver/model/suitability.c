#include "solver/model/suitability.h"

#include "solver/physics/formulations/formulations.h"
#include "solver/user/examination.h"

static bool has_pressure(Law law)
{
    return law == LAW_LINEAR_ELASTIC || law_is_rubber(law) || law_is_inelastic(law) || law_is_users(law);
}

static bool yields(Law law)
{
    return law_is_inelastic(law) || law == LAW_RAMBERG_OSGOOD;
}

/* What keeps a material from the formulations that find the pressure apart, or NULL. */
static const char *find_coupled_part(const Material *material)
{
    const Law law = material->behaviour.law;
    const double *parameters = material->parameters;
    if (material->behaviour.varying)
        return "data by temperature, thermal expansion, a cylindrical orientation or an initial stress";
    if (law_is_rubber(law) && (parameters[PARAMETER_VOLUME_QUARTIC] != 0 || parameters[PARAMETER_VOLUME_SEXTIC] != 0))
        return "higher volume terms";
    if (law == LAW_ORTHOTROPIC && parameters[PARAMETER_COMPLIANCE] == 0)
        return "a singular stiffness";
    return law == LAW_HYPERFOAM || law == LAW_RAMBERG_OSGOOD ? law_names[law] : NULL;
}

Status material_check_analysis(const Material *material, AnalysisType analysis, Error *err)
{
    const Behaviour behaviour = material->behaviour;
    const char *law = law_names[behaviour.law];
    if (behaviour.formulation == FORMULATION_MIXED && !has_pressure(behaviour.law))
        return FAIL(err, STATUS_BAD_INPUT,
                    "the mixed formulation is not supported for %s, which has no separate pressure", law);
    const char *part = behaviour.viscous ? "prony" : law_has_fibers(behaviour.law) ? law : NULL;
    if (part && analysis_is_linear(analysis))
        return FAIL(err, STATUS_BAD_INPUT,
                    "%s has no one stiffness at small strain, so the %s analysis does not support it; use "
                    "nonlinear_static, implicit or explicit",
                    part, analysis_names[analysis]);
    if (behaviour.law == LAW_USER_UPDATE && analysis == ANALYSIS_STATIC)
        return FAIL(
            err, STATUS_BAD_INPUT,
            "the static analysis is linear, and would ignore the state of a stress_update; use nonlinear_static");
    if (yields(behaviour.law) && analysis == ANALYSIS_STATIC)
        return FAIL(err, STATUS_BAD_INPUT,
                    "the static analysis is linear, and would ignore the yielding of %s; use nonlinear_static", law);
    return STATUS_OK;
}

Status material_check_elements(const Material *material, Error *err)
{
    const Formulation formulation = material->behaviour.formulation;
    for (ElementKind kind = 0; kind < ELEMENT_KIND_COUNT; kind++) {
        const ElementType *type = element_type(kind);
        if (!(material->kinds >> kind & 1))
            continue;
        if (!formulation_suits(formulation, kind))
            return FAIL(err, STATUS_BAD_INPUT, "the %s formulation is for %s, and this region has %s",
                        formulation_names[formulation],
                        formulation == FORMULATION_REDUCED ? "hex8, hex20 and wedge6" : "hex8", type->name);
        const bool is_apart =
            formulation == FORMULATION_MIXED || (formulation == FORMULATION_REDUCED && kind == ELEMENT_HEX8);
        if (is_apart && formulation == FORMULATION_REDUCED && material->behaviour.user)
            return FAIL(
                err, STATUS_BAD_INPUT,
                "the reduced formulation of hex8 is not supported with a user's law, whose stiffening its hourglass "
                "control cannot follow; use mixed or incompatible_modes");
        if (is_apart && find_coupled_part(material))
            return FAIL(err, STATUS_BAD_INPUT, "the %s formulation of %s is not supported with %s; use %s",
                        formulation_names[formulation], type->name, find_coupled_part(material),
                        kind == ELEMENT_HEX8    ? "incompatible_modes"
                        : kind == ELEMENT_HEX20 ? "reduced"
                                                : "standard");
    }
    return STATUS_OK;
}

Status material_check_load_step(const Material *material, const Analysis *analysis, Error *err)
{
    const Behaviour behaviour = material->behaviour;
    TRY(material_check_analysis(material, analysis->type, err));
    if (analysis->nlgeom == NLGEOM_OFF && (behaviour.viscous || law_has_fibers(behaviour.law) ||
                                           behaviour.law == LAW_RAMBERG_OSGOOD || behaviour.law == LAW_USER_UPDATE))
        return FAIL(err, STATUS_BAD_INPUT, "%s holds at finite strain only, so it does not go with nlgeom = false",
                    behaviour.viscous ? "prony"
                    : behaviour.user  ? "a stress_update"
                                      : law_names[behaviour.law]);
    if (behaviour.user)
        TRY(user_law_check(material, !law_is_users(law_in_use(behaviour.law, analysis_theory(analysis))), err));
    return material_check_elements(material, err);
}

bool model_is_finite_strain(const Model *model, const Analysis *analysis)
{
    FOR_EACH (const Material, material, model->materials)
        if (law_is_finite_strain(law_in_use(material->behaviour.law, analysis_theory(analysis))))
            return true;
    return false;
}

bool model_has_varying_material(const Model *model)
{
    FOR_EACH (const Material, material, model->materials)
        if (material->behaviour.varying)
            return true;
    return false;
}

bool model_has_fibers(const Model *model)
{
    FOR_EACH (const Material, material, model->materials)
        if (law_has_fibers(material->behaviour.law))
            return true;
    return false;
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

/* Why the elements of a material may lock, or NULL. Quadratic ones, and those with an assumed gradient, bear more. Of
 * those only hex20 gains from `mixed` in plastic flow. */
static const char *find_locking_cause(const Model *model, const Material *material)
{
    static const double bulk_over_shear[2] = {14.7, 75}; /* Poisson's ratios of about 0.467 and 0.493 */
    const bool linear = material_has_order(material, 1);
    const UserLaw *user = material->behaviour.user;
    const bool flows =
        (user ? user->functions.traits.gives_plastic_strain : law_is_inelastic(material->behaviour.law)) &&
        model_analyses(model) & ~(1U << ANALYSIS_MODAL | 1U << ANALYSIS_BUCKLING);
    const Formulation formulation = material->behaviour.formulation;
    const bool is_standard = formulation == FORMULATION_STANDARD || formulation == FORMULATION_REDUCED;
    if (formulation == FORMULATION_MIXED ||
        (formulation == FORMULATION_REDUCED && !(material->kinds >> ELEMENT_WEDGE6 & 1)))
        return NULL;
    if (is_standard && flows && (linear || material->kinds >> ELEMENT_HEX20 & 1))
        return "keeps its volume as it yields";
    const double *parameters = material->parameters;
    return parameters[PARAMETER_BULK] > bulk_over_shear[!linear || !is_standard] * parameters[PARAMETER_SHEAR]
               ? "is nearly incompressible"
               : NULL;
}

static const char *find_locking_remedy(const Material *material)
{
    if (find_coupled_part(material))
        return "reduced hex20";
    return has_pressure(material->behaviour.law) ? "formulation = \"mixed\""
                                                 : "a law that has formulation = \"mixed\", or reduced hex8";
}

/* No neighbour lies beside it: no corner has more than two elements, or four parallel edges of a hex20 are its own. */
static bool is_in_single_file(const Mesh *mesh, const int32_t valences[], int32_t element)
{
    static const int parallel_edges[3][4] = {{8, 10, 12, 14}, {9, 11, 13, 15}, {16, 17, 18, 19}};
    const int32_t *nodes = mesh_element_nodes(mesh, element);
    bool alone = true;
    for (int a = 0; a < mesh_element_shape(mesh, element)->corner_count; a++)
        alone &= valences[nodes[a]] <= 2;
    for (int axis = 0; axis < 3 && !alone && mesh->kinds[element] == ELEMENT_HEX20; axis++) {
        alone = true;
        for (int k = 0; k < 4; k++)
            alone &= valences[nodes[parallel_edges[axis][k]]] == 1;
    }
    return alone;
}

/* Neighbours suppress the zero-energy modes of a reduced hex20 or wedge6, unless the elements stand in single file. */
Status model_find_single_file(Model *model, Error *err)
{
    const Mesh *mesh = &model->mesh;
    SCRATCH(scratch);
    int32_t *valences = NULL;
    bool any = false;
    model->single_file = -1;
    FOR_EACH (const Material, material, model->materials)
        any |= material->behaviour.formulation == FORMULATION_REDUCED && material->kinds != 1U << ELEMENT_HEX8;
    if (!any)
        return STATUS_OK;
    ALLOCATE(&scratch, valences, mesh->node_count);
    for (int64_t k = 0; k < mesh->first_node[mesh->element_count]; k++)
        valences[mesh->element_nodes[k]]++;
    for (int32_t e = 0; e < mesh->element_count && model->single_file < 0; e++)
        if (mesh->kinds[e] != ELEMENT_HEX8 &&
            model->materials.items[model->material_of[e]].behaviour.formulation == FORMULATION_REDUCED &&
            is_in_single_file(mesh, valences, e))
            model->single_file = e;
    return STATUS_OK;
}

static void warn_of_zero_energy_modes(const Model *model, const Log *log)
{
    Error place = {0};
    if (model->single_file < 0)
        return;
    mesh_describe_element(&model->mesh, model->single_file, &place);
    log_warning(log,
                "the mesh is one reduced element wide and thick at %s, where hourglass modes cost no energy and may "
                "spoil displacements and frequencies; use two elements across, or full integration",
                place.message);
}

typedef enum { NODE_IS_ELSEWHERE, NODE_HAS_CELL, NODE_IS_BONDED } CellRole;

/* A material that is far stiffer holds the nodes that it shares. */
static void find_node_roles(const Model *model, int32_t index, uint8_t roles[])
{
    static const double rigid_over_shear = 100;
    const Mesh *mesh = &model->mesh;
    const double rigid = rigid_over_shear * model->materials.items[index].parameters[PARAMETER_SHEAR];
    for (int32_t e = 0; e < mesh->element_count; e++)
        for (int a = 0; a < 4 && model->material_of[e] == index && mesh->kinds[e] == ELEMENT_TET4; a++)
            roles[mesh_element_nodes(mesh, e)[a]] = NODE_HAS_CELL;
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const bool holds = model->materials.items[model->material_of[e]].parameters[PARAMETER_SHEAR] > rigid;
        for (int a = 0; holds && a < mesh_element_size(mesh, e); a++)
            if (roles[mesh_element_nodes(mesh, e)[a]] == NODE_HAS_CELL)
                roles[mesh_element_nodes(mesh, e)[a]] = NODE_IS_BONDED;
    }
}

/* Each node of mixed tet4 keeps a volume, also where it is held. Two layers between plates have one unknown for each,
 * and are 40 times too stiff. Three or four have 40% of their nodes held or more, and are still 30% too stiff. */
static Status warn_of_held_nodes(const Model *model, int32_t index, const Log *log, Error *err)
{
    static const double least_for_a_cell = 1.4;
    static const double most_held_share = 0.38;
    static const double least_bulk_over_shear = 75;
    const Material *material = &model->materials.items[index];
    if (material->behaviour.formulation != FORMULATION_MIXED || !(material->kinds >> ELEMENT_TET4 & 1) ||
        material->parameters[PARAMETER_BULK] <= least_bulk_over_shear * material->parameters[PARAMETER_SHEAR])
        return STATUS_OK;
    SCRATCH(scratch);
    uint8_t *roles = NULL;
    ALLOCATE(&scratch, roles, model->mesh.node_count);
    find_node_roles(model, index, roles);
    FOR_EACH (const LoadStep, load_step, model->load_steps) {
        double cells = 0;
        double unknowns = 0;
        double free_nodes = 0;
        for (int32_t n = 0; n < model->mesh.node_count; n++) {
            int axes = 0;
            for (int i = 0; i < 3; i++)
                axes += roles[n] == NODE_HAS_CELL && load_step->dirichlet_of[n][i] == UNCONSTRAINED;
            cells += roles[n] != NODE_IS_ELSEWHERE;
            unknowns += axes;
            free_nodes += axes > 0;
        }
        if (unknowns >= least_for_a_cell * cells && cells - free_nodes <= most_held_share * cells)
            continue;
        log_warning(log,
                    "many nodes of material %d are held or bonded to a stiff part, so even its mixed tet4 may lock; "
                    "use six layers or more between such faces, or mesh.order = 2",
                    index + 1);
        break;
    }
    return STATUS_OK;
}

Status model_warn_of_locking(const Model *model, const Log *log, Error *err)
{
    bool bends_stiffly = false;
    warn_of_zero_energy_modes(model, log);
    for (int32_t m = 0; m < model->materials.count; m++) {
        const Material *material = &model->materials.items[m];
        const bool linear = material_has_order(material, 1);
        const char *cause = find_locking_cause(model, material);
        bends_stiffly |= linear && (!formulation_assumes_gradient(material->behaviour.formulation) ||
                                    material->kinds >> ELEMENT_WEDGE6 & 1);
        if (cause)
            log_warning(log,
                        "material %d %s, so its %s elements may lock: too stiff, with pressures that swing; use %s",
                        m + 1, cause, linear ? "linear" : "quadratic", find_locking_remedy(material));
        TRY(warn_of_held_nodes(model, m, log, err));
    }
    if (bends_stiffly && is_slender_and_coarse(&model->mesh))
        log_warning(
            log,
            "the body is slender and few linear elements thick, so it may be too stiff in bending; use mesh.order = 2");
    return STATUS_OK;
}

void model_warn_of_user_laws(const Model *model, const Log *log)
{
    for (int32_t m = 0; m < model->materials.count; m++)
        if (model->materials.items[m].behaviour.user)
            user_law_warn(&model->materials.items[m], m + 1, log);
}
