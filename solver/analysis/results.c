#include "solver/analysis/results.h"

#include "solver/model/nodal_pressure.h"

#include <string.h>

/* The sums at one node over the elements of one material. */
typedef struct {
    double stress[STRESS_COMPONENTS];
    double plastic_strain;
    Energies energies; /* of the elements whose first node this is */
    int32_t count;
} NodeSum;

typedef struct {
    const Problem *problem;
    const Solution *solution;
    NodeSum *sums;
    double *tensions;  /* by element, where the pressure is averaged at the nodes */
    Material material; /* of the group being visited */
} Recovery;

void results_release(Results *results)
{
    pool_release(&results->pool);
    *results = (Results){0};
}

static void add_energies(Energies *sum, Energies more)
{
    *sum = (Energies){sum->strain + more.strain, sum->hourglass + more.hourglass, sum->plastic + more.plastic};
}

static void add_element(void *context, const ElementView *view)
{
    const Recovery *work = context;
    const double tension = work->tensions ? work->tensions[work->problem->layout.mesh_element[view->index]] : 0;
    SolvedElement element;
    double stresses[MAX_NODES][STRESS_COMPONENTS];
    double plastic_strains[MAX_NODES];
    solution_element(work->solution, &work->material, view, &element);
    add_energies(&work->sums[view->nodes[0]].energies, element_stresses(&element.state, stresses, plastic_strains));
    for (int a = 0; a < view->node_count; a++) {
        NodeSum *sum = &work->sums[view->nodes[a]];
        sum->count++;
        sum->plastic_strain += plastic_strains[a];
        for (int k = 0; k < STRESS_COMPONENTS; k++)
            sum->stress[k] += stresses[a][k] + (k < 3 ? tension : 0);
    }
}

static ProbeResult read_probe(const Recovery *work, const Location *location)
{
    const Mesh *mesh = &work->problem->model->mesh;
    const int32_t *nodes = mesh_element_nodes(mesh, location->element);
    double weights[MAX_NODES];
    double gradients[MAX_NODES][3];
    element_type(mesh->kinds[location->element])->evaluate(location->natural, weights, gradients);
    ProbeResult probe = {0};
    for (int a = 0; a < mesh_element_size(mesh, location->element); a++) {
        const NodeSum *sum = &work->sums[nodes[a]];
        for (int i = 0; i < 3; i++)
            probe.displacement[i] += weights[a] * work->solution->displacement[nodes[a]][i];
        for (int k = 0; k < STRESS_COMPONENTS; k++)
            probe.stress[k] += weights[a] * sum->stress[k] / sum->count;
    }
    probe.von_mises = von_mises(probe.stress);
    return probe;
}

/* Moves the sums at a group's nodes into the results, and clears them for the next material. */
static void take_sums(const Recovery *work, const Group *group, Results *results)
{
    const Layout *layout = &work->problem->layout;
    const Patch *last = &layout->patches[group->first_patch + group->patch_count - 1];
    for (int32_t c = layout->patches[group->first_patch].first_copy; c < last->first_copy + last->copy_count; c++) {
        const int32_t node = layout->mesh_node[layout->copy_node[c]];
        NodeSum *sum = &work->sums[node];
        if (!sum->count)
            continue;
        for (int k = 0; k < STRESS_COMPONENTS; k++)
            sum->stress[k] /= sum->count;
        const double equivalent = von_mises(sum->stress);
        if (equivalent >= results->von_mises[node]) {
            results->von_mises[node] = equivalent;
            memcpy(results->stress[node], sum->stress, sizeof sum->stress);
        }
        if (results->plastic_strain)
            results->plastic_strain[node] = fmax(results->plastic_strain[node], sum->plastic_strain / sum->count);
        add_energies(&results->energies, sum->energies);
        *sum = (NodeSum){0};
    }
}

static void recover_stresses(Recovery *work, Results *results)
{
    const Model *model = work->problem->model;
    const Layout *layout = &work->problem->layout;
    const Group *end = layout->groups.items + layout->groups.count;
    for (const Group *first = layout->groups.items; first < end;) {
        const Group *next = first;
        for (; next < end && next->region == first->region; next++) {
            work->material = model_material(model, next->region, next->kind);
            layout_visit(layout, next, add_element, work);
        }
        for (int64_t p = 0; p < model->probes.count; p++)
            if (model->material_of[model->probes.items[p].location.element] == first->region)
                results->probes[p] = read_probe(work, &model->probes.items[p].location);
        for (; first < next; first++)
            take_sums(work, first, results);
    }
}

/* No later step has looked at the final state, so an element that is inside out there shows only here. */
static Status refuse_unsound(const Model *model, const Solution *solution, Error *err)
{
    const Mesh *mesh = &model->mesh;
    for (int32_t e = 0; e < mesh->element_count; e++) {
        const Material material = model_material(model, model->material_of[e], mesh->kinds[e]);
        double coords[MAX_NODES][3];
        double displacement[MAX_NODES][3];
        double forces[MAX_NODES][3];
        mesh_element_coords(mesh, e, coords);
        gather_vectors(solution->displacement, mesh_element_nodes(mesh, e), mesh_element_size(mesh, e), displacement);
        if (!element_forces(&(ElementState){mesh->kinds[e], &material, coords, .displacement = displacement}, forces)) {
            error_format(err, "the last step turned inside out ");
            mesh_describe_element(mesh, e, err);
            return STATUS_FAILED;
        }
    }
    return FAIL(err, STATUS_FAILED, "the results are too large to be numbers; check the units of loads and moduli");
}

void results_warn_of_size(const Problem *problem, const Solution *solution, const Results *results)
{
    const Model *model = problem->model;
    const Bounds body = bounds_of(model->mesh.coords, model->mesh.node_count);
    const Bounds moves = bounds_of(solution->displacement, model->mesh.node_count);
    /* A body in motion may travel any distance as a whole. */
    const double largest = solution->velocity ? bounds_size(&moves) : results->max_displacement;
    if (!model_is_finite_strain(model) && largest > bounds_size(&body))
        log_warning(
            problem->log,
            "a displacement of %g is larger than the model, which measures %g, so this small-strain result does "
            "not hold; check that lengths, moduli and loads are in consistent units",
            largest, bounds_size(&body));
}

double results_energy_remainder(const Solution *solution, const Results *results)
{
    const Account *account = &solution->account;
    const Energies *energies = &results->energies;
    return account->initial + account->work + account->contact - account->damping - solution->kinetic_energy -
           energies->strain - energies->hourglass - energies->plastic;
}

Status results_compute(const Problem *problem, const Solution *solution, Results *results, Error *err)
{
    const Model *model = problem->model;
    const int32_t node_count = model->mesh.node_count;
    SCRATCH(scratch);
    Recovery work = {.problem = problem, .solution = solution};
    ALLOCATE(&scratch, work.sums, node_count);
    ALLOCATE(&results->pool, results->stress, node_count);
    ALLOCATE(&results->pool, results->von_mises, node_count);
    ALLOCATE(&results->pool, results->reactions, model->supports.count);
    ALLOCATE(&results->pool, results->probes, model->probes.count);
    for (int64_t m = 0; m < model->materials.count && !results->plastic_strain; m++)
        if (model->materials.items[m].behaviour.law == LAW_J2_PLASTICITY)
            ALLOCATE(&results->pool, results->plastic_strain, node_count);
    if (model_has_nodal_pressure(model)) {
        ALLOCATE(&scratch, work.tensions, model->mesh.element_count);
        TRY(nodal_pressure_find(model, solution->displacement, work.tensions, &results->energies.strain, err));
    }
    if (!solution->modes.count)
        recover_stresses(&work, results);
    for (int32_t n = 0; n < node_count; n++) {
        const double *displacement = solution->displacement[n];
        results->max_displacement = fmax(results->max_displacement, sqrt(vector_dot(displacement, displacement)));
        results->max_von_mises = fmax(results->max_von_mises, results->von_mises[n]);
        results->max_plastic_strain =
            fmax(results->max_plastic_strain, results->plastic_strain ? results->plastic_strain[n] : 0);
        for (int i = 0; i < 3; i++)
            if (model->hold_of[n][i] != NOT_HELD)
                results->reactions[model->holds.items[model->hold_of[n][i]].support][i] += solution->reaction[n][i];
    }
    for (int64_t k = 0; k < 3 * model->supports.count; k++)
        results->total_reaction[k % 3] += results->reactions[k / 3][k % 3];
    results->checksum = hash_bytes(0, solution->modes.count ? solution->modes.items->shape : solution->displacement,
                                   (uint64_t)node_count * sizeof *solution->displacement);
    const double all =
        results->energies.strain + solution->kinetic_energy + results->max_displacement + results->max_von_mises;
    return isfinite(all) ? STATUS_OK : refuse_unsound(model, solution, err);
}
