/* The lowest natural frequencies and their shapes, with the consistent mass. */
#include "base/clock.h"
#include "solver/analysis/solution.h"
#include "solver/analysis/system.h"
#include "solver/linear/lobpcg.h"
#include "solver/model/freedom.h"

/* A body that can move freely has a singular stiffness, so it gains this share of its highest squared frequency
 * times the mass. That is taken off the values again. */
static const double free_shift = 1e-9;

static Status find_masses(const Problem *problem, Stiffness *stiffness, const double **masses, Error *err)
{
    SCOPED(solids_release) Solids *own = NULL;
    if (!stiffness->solids) {
        const StiffnessRequest request = stiffness_request(stiffness);
        TRY(solids_open(problem->backend, &request, false, &own, err));
    }
    *masses = solids_find_masses(own ? own : stiffness->solids, &stiffness->arena);
    return STATUS_OK;
}

static Status choose_shift(const Problem *problem, const MassProduct *mass, double *shift, Error *err)
{
    const Status status = model_require_restraint(problem->model, err);
    const int32_t count = mass->matrix.row_count;
    *shift = status == STATUS_OK
                 ? 0
                 : free_shift * backend_run(problem->backend, KERNEL_diagonal_ratio, count, mass) / count;
    return status == STATUS_FAILED ? STATUS_OK : status;
}

/* Its largest component is made positive. The effective mass along an axis is the square of the load that a unit
 * acceleration puts on the mode. */
static void describe_mode(int32_t node_count, const double masses[], Mode *mode)
{
    double largest = 0;
    double participation[3] = {0};
    for (int32_t n = 0; n < node_count; n++)
        for (int i = 0; i < 3; i++) {
            largest = fabs(mode->shape[n][i]) > fabs(largest) ? mode->shape[n][i] : largest;
            participation[i] += masses[n] * mode->shape[n][i];
        }
    for (int i = 0; i < 3; i++) {
        mode->effective_mass[i] = participation[i] * participation[i];
        for (int32_t n = 0; largest < 0 && n < node_count; n++)
            mode->shape[n][i] = -mode->shape[n][i];
    }
}

static Status find_modes(const Problem *problem, Eigenproblem *eigenproblem, double shift, Solution *solution,
                         Error *err)
{
    const int32_t node_count = problem->layout.node_count;
    double start = clock_seconds();
    SCRATCH(scratch);
    ARENA(arena, problem->backend);
    const double *vectors = NULL;
    double *values = NULL;
    double *masses = NULL;
    ALLOCATE(&scratch, values, eigenproblem->count);
    TRY(lobpcg(eigenproblem, &arena, values, &vectors, &solution->relative_residual, err));
    solution->iterations = eigenproblem->system->iterations;
    solution->seconds.solve = clock_lap(&start);

    ALLOCATE(&scratch, masses, node_count);
    problem_add_masses(problem, masses);
    for (int64_t m = 0; m < eigenproblem->count; m++) {
        Mode mode = {.frequency = sqrt(fmax(values[m] - shift, 0)) / (2 * M_PI)};
        ALLOCATE(&solution->pool, mode.shape, node_count);
        TRY(problem_download(problem, PRECISION_DOUBLE, vectors + 3 * m * node_count, mode.shape, err));
        describe_mode(node_count, masses, &mode);
        APPEND(&solution->pool, solution->modes, mode);
        /* Rounding may have left equal values out of order. */
        for (Mode *next = solution->modes.items + m;
             next > solution->modes.items && next[-1].frequency > mode.frequency; next--) {
            next[0] = next[-1];
            next[-1] = mode;
        }
    }
    solution->seconds.results += clock_lap(&start);
    return STATUS_OK;
}

double modal_tolerance(const Problem *problem)
{
    return fmax(problem->settings.solver.tolerance / 100, 1e-14);
}

Status solve_modal(const Problem *problem, Solution *solution, Error *err)
{
    const Model *model = problem->model;
    Seconds *seconds = &solution->seconds;
    double start = clock_seconds();
    SCOPED(system_release) System system = {0};
    Eigenproblem eigenproblem = {&system.linear, .count = model->analysis.modes, .tolerance = modal_tolerance(problem)};
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        eigenproblem.free_count += 3 - __builtin_popcount(model_held_axes(model, n));
    if (eigenproblem.free_count < eigenproblem.count)
        return FAIL(err, STATUS_BAD_INPUT, "analysis.modes is %d, but the model has only %lld free unknowns",
                    eigenproblem.count, (long long)eigenproblem.free_count);
    TRY(system_open(problem, &system, err));
    eigenproblem.held = system.space.held;
    MassProduct *mass = &eigenproblem.mass;
    mass->matrix = system.stiffness.matrix;
    TRY(find_masses(problem, &system.stiffness, &mass->masses, err));
    seconds->prepare += clock_lap(&start);

    system.stiffness.assembly->assemble(system.stiffness.assembly);
    TRY(backend_finish(problem->backend, err));
    seconds->assemble = clock_lap(&start);
    stiffness_drop_plan(&system.stiffness);
    TRY(choose_shift(problem, mass, &mass->factor, err));
    backend_run(problem->backend, KERNEL_add_mass, mass->matrix.block_count, mass);
    system_hold(&system);
    seconds->prepare += clock_lap(&start);
    TRY(system_precondition(&system, err));
    seconds->setup = clock_lap(&start);
    return find_modes(problem, &eigenproblem, mass->factor, solution, err);
}
