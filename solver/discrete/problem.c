#include "solver/discrete/problem.h"

#include "base/clock.h"
#include "base/threads.h"
#include "solver/assembly/solids.h"
#include "solver/model/loads.h"
#include "solver/model/mechanics.h"

AssemblyTarget problem_target(const Problem *problem)
{
    return problem->model->analysis.type == ANALYSIS_EXPLICIT ? ASSEMBLE_FORCES : ASSEMBLE_STIFFNESS;
}

int64_t problem_history_count(const Problem *problem)
{
    return (int64_t)problem->layout.element_count * model_history_stride(problem->model);
}

/* From the counts alone, and on the low side, so that what is refused would not have fitted. */
static double least_bytes(const Problem *problem)
{
    const Mesh *mesh = &problem->model->mesh;
    if (problem_target(problem) == ASSEMBLE_FORCES)
        return 13.0 * (double)precision_size(problem->settings.assembly.precision) * mesh->node_count +
               1.5 * mesh->first_node[mesh->element_count];
    int32_t counts[ELEMENT_KIND_COUNT] = {0};
    double blocks = 0;
    for (int32_t e = 0; e < mesh->element_count; e++)
        counts[mesh->kinds[e]]++;
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        blocks += counts[kind] * element_type(kind)->couplings;
    const bool multigrid = problem->settings.solver.preconditioner == PRECONDITIONER_AMG;
    return multigrid ? 116 * blocks + 850.0 * mesh->node_count : 76 * blocks + 190.0 * mesh->node_count;
}

Status problem_lay_out(Problem *problem, Error *err)
{
    double start = clock_seconds();
    const Model *model = problem->model;
    Backend *backend = problem->backend;
    AssemblySettings *settings = &problem->settings.assembly;
    TRY(strategy_resolve(backend, problem_target(problem), &settings->strategy, err));
    if (settings->precision == PRECISION_SINGLE && model->analysis.type != ANALYSIS_EXPLICIT &&
        (model->analysis.type != ANALYSIS_STATIC || solids_are_needed(model)))
        return FAIL(err, STATUS_BAD_INPUT,
                    "single precision is supported in the explicit analysis, and in the static one for isotropic "
                    "materials of the standard formulation; use double precision");
    TRY(backend->operations->require(backend, least_bytes(problem), err));
    int32_t sizes[ELEMENT_KIND_COUNT];
    for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
        sizes[kind] = settings->patch_size ? settings->patch_size
                                           : backend->operations->patch_size(backend, kind, model->mesh.element_count,
                                                                             settings->precision);
    for (;;) {
        TRY(layout_build(&model->mesh, model->material_of, (int32_t)model->materials.count, sizes, &problem->layout,
                         err));
        if (backend->operations->patches_fit(backend, &problem->layout, settings->precision))
            break;
        if (settings->patch_size)
            return FAIL(err, STATUS_BAD_INPUT,
                        "patches of %d elements do not fit in the device's shared memory; lower "
                        "assembly.patch_size",
                        settings->patch_size);
        layout_release(&problem->layout);
        for (int kind = 0; kind < ELEMENT_KIND_COUNT; kind++)
            sizes[kind] = DIVIDE_UP(sizes[kind], 2);
    }
    problem->layout_seconds = clock_lap(&start);
    return STATUS_OK;
}

/* Only explicit steps are bound by arithmetic. A linear solve waits for memory, on any card. */
int problem_single_precision_gain(const Problem *problem)
{
    enum { WORTH_TELLING = 8 };
    const bool applies =
        problem_target(problem) == ASSEMBLE_FORCES && problem->settings.assembly.precision == PRECISION_DOUBLE;
    return applies && problem->backend->double_slowdown >= WORTH_TELLING ? problem->backend->double_slowdown : 0;
}

void problem_release(Problem *problem)
{
    layout_release(&problem->layout);
}

typedef struct {
    const Problem *problem;
    bool lumped;
    double *masses;
} Sums;

static void add_element_mass(void *context, const ElementView *element)
{
    const Sums *sums = context;
    const Model *model = sums->problem->model;
    double shares[MAX_NODES];
    element_volume_shares(element->kind, element->coords, sums->lumped, shares);
    for (int a = 0; a < element->node_count; a++)
        sums->masses[element->nodes[a]] += model->materials.items[element->region].density * shares[a];
}

void problem_add_masses(const Problem *problem, bool lumped, double masses[])
{
    layout_visit_all(&problem->layout, add_element_mass, &(Sums){problem, lumped, masses});
}

void problem_loads(const Problem *problem, const double masses[], double time, const double displacement[][3],
                   double loads[][3])
{
    const Model *model = problem->model;
    double gravity[3];
    model_gravity(model, time, gravity);
#pragma omp parallel for num_threads(team_size())
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++)
            loads[n][i] = masses[n] * gravity[i];
    model_add_surface_forces(model, time, displacement, loads);
}

Status problem_upload_start(const Problem *problem, Precision precision, void *displacement, void *velocity, Error *err)
{
    const Model *model = problem->model;
    SCRATCH(scratch);
    double(*values)[3] = NULL;
    ALLOCATE(&scratch, values, model->mesh.node_count);
    model_prescribed_displacements(model, 0, values);
    TRY(problem_upload(problem, precision, values, displacement, err));
    model_initial_velocities(model, values);
    return problem_upload(problem, precision, values, velocity, err);
}

Status problem_upload(const Problem *problem, Precision precision, const double from[][3], void *to, Error *err)
{
    SCRATCH(scratch);
    double(*ordered)[3] = NULL;
    ALLOCATE(&scratch, ordered, problem->layout.node_count);
    layout_from_mesh(&problem->layout, from, ordered);
    upload_reals(problem->backend, precision, to, *ordered, 3 * (int64_t)problem->layout.node_count);
    return backend_finish(problem->backend, err);
}

Status problem_download(const Problem *problem, Precision precision, const void *from, double to[][3], Error *err)
{
    SCRATCH(scratch);
    double(*ordered)[3] = NULL;
    ALLOCATE(&scratch, ordered, problem->layout.node_count);
    download_reals(problem->backend, precision, *ordered, from, 3 * (int64_t)problem->layout.node_count);
    layout_to_mesh(&problem->layout, ordered, to);
    return backend_finish(problem->backend, err);
}
