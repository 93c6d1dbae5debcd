/* The lowest natural frequencies and their shapes, with the consistent mass. */
#include "base/clock.h"
#include "solver/discrete/system.h"
#include "solver/linear/lobpcg.h"
#include "solver/model/freedom.h"
#include "solver/results/solution.h"

/* A body that can move freely has a singular stiffness, so it gains this share of its highest squared frequency
 * times the mass. That is taken off the values again. The lowest modes of a thin body would crowd together under the
 * shift that multigrid needs. */
static const double free_shifts[METHOD_COUNT] = {[METHOD_CG] = 1e-9, [METHOD_DIRECT] = 1e-13};
enum { MOST_ITERATIONS = 1000 };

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

/* Near the highest squared frequency of a free body; 0 for one that is held. */
static Status find_shift_scale(const Problem *problem, const MassProduct *mass, double *scale, Error *err)
{
    const Status status = model_require_restraint(problem->model, err);
    const int32_t count = mass->matrix.row_count;
    *scale = status == STATUS_OK ? 0 : backend_run(problem->backend, KERNEL_diagonal_ratio, count, mass) / count;
    return status == STATUS_FAILED ? STATUS_OK : status;
}

/* The rounding of a thin body's matrix shows in its lowest eigenvalues. The forces of the elements are free of it,
 * and so is the Rayleigh quotient x . K x that they give. */
static Status find_rayleigh_quotient(const Problem *problem, const Mode *mode, double *value, Error *err)
{
    SCRATCH(scratch);
    double(*forces)[3] = NULL;
    ALLOCATE(&scratch, forces, problem->layout.node_count);
    TRY(solution_subtract_internal_forces(problem, &(Solution){.displacement = mode->shape}, forces, err));
    *value = 0;
    for (int32_t n = 0; n < problem->layout.node_count; n++)
        *value -= vector_dot(mode->shape[n], forces[n]);
    return STATUS_OK;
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

static Status collect_modes(const Problem *problem, const double values[], const double *vectors, Solution *solution,
                            Error *err)
{
    const int32_t node_count = problem->layout.node_count;
    double start = clock_seconds();
    SCRATCH(scratch);
    double *masses = NULL;
    ALLOCATE(&scratch, masses, node_count);
    problem_add_masses(problem, false, masses);
    for (int64_t m = 0; m < problem->model->analysis.modes; m++) {
        Mode mode = {0};
        double value = values[m];
        ALLOCATE(&solution->pool, mode.shape, node_count);
        TRY(problem_download(problem, PRECISION_DOUBLE, vectors + 3 * m * node_count, mode.shape, err));
        if (solution->method == METHOD_DIRECT)
            TRY(find_rayleigh_quotient(problem, &mode, &value, err));
        mode.frequency = sqrt(fmax(value, 0)) / (2 * M_PI);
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

/* `shift` is what the matrix has gained so far. */
static Status find_modes(const Problem *problem, System *system, Eigenproblem *eigenproblem, double scale,
                         double *shift, Solution *solution, Error *err)
{
    const bool direct = system->method == METHOD_DIRECT;
    double start = clock_seconds();
    SCRATCH(scratch);
    ARENA(arena, problem->backend);
    const double *vectors = NULL;
    double *values = NULL;
    ALLOCATE(&scratch, values, eigenproblem->count);
    eigenproblem->mass.factor = free_shifts[system->method] * scale - *shift;
    *shift = free_shifts[system->method] * scale;
    backend_run(problem->backend, KERNEL_add_mass, system->stiffness.matrix.block_count, &eigenproblem->mass);
    system_constrain(system);
    TRY(system_precondition(system, err));
    solution->seconds.setup += clock_lap(&start);

    const bool slow_by_nature = !direct && problem->settings.solver.preconditioner != PRECONDITIONER_AMG;
    eigenproblem->most_iterations = slow_by_nature ? INT32_MAX : system->linear.iterations + MOST_ITERATIONS;
    eigenproblem->rounding_floor = direct ? WORST_ROUNDING_ERROR : 0;
    const Status status = lobpcg(eigenproblem, &arena, values, &vectors, &solution->error, err);
    solution->seconds.solve += clock_lap(&start);
    TRY(status);
    solution->relative_residual = solution->error;
    solution->iterations = system->linear.iterations;
    solution->method = system->method;
    if (solution->error > problem->settings.solver.tolerance)
        warn_of_rounding(problem->log, solution->error, problem->settings.solver.tolerance);
    for (int m = 0; m < eigenproblem->count; m++)
        values[m] -= *shift;
    return collect_modes(problem, values, vectors, solution, err);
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
        eigenproblem.free_count += 3 - __builtin_popcount(model_constrained_axes(model, n));
    if (eigenproblem.free_count < eigenproblem.count)
        return FAIL(err, STATUS_BAD_INPUT, "analysis.modes is %d, but the model has only %lld free unknowns",
                    eigenproblem.count, (long long)eigenproblem.free_count);
    TRY(system_open(problem, &system, err));
    system.solves_per_matrix = DIRECT_MODAL_ITERATIONS * (eigenproblem.count + 3.0);
    eigenproblem.constrained = system.space.constrained;
    MassProduct *mass = &eigenproblem.mass;
    mass->matrix = system.stiffness.matrix;
    TRY(find_masses(problem, &system.stiffness, &mass->masses, err));
    seconds->prepare += clock_lap(&start);

    system.stiffness.assembly->assemble(system.stiffness.assembly);
    TRY(backend_finish(problem->backend, err));
    seconds->assemble = clock_lap(&start);
    stiffness_drop_plan(&system.stiffness);
    double scale = 0;
    double shift = 0;
    TRY(find_shift_scale(problem, mass, &scale, err));
    seconds->prepare += clock_lap(&start);
    const Status status = find_modes(problem, &system, &eigenproblem, scale, &shift, solution, err);
    if (status != STATUS_FAILED || system.linear.iterations >= system.linear.max_iterations ||
        !system_can_turn(&system, INFINITY))
        return status;
    system_turn_direct(&system);
    return find_modes(problem, &system, &eigenproblem, scale, &shift, solution, err);
}
