/* One linear solve at small strain.
 *
 * The residual that decides is summed from the elements on the host, in double precision. It owes nothing
 * to the matrix, so correcting by it also makes up for a matrix that was assembled in single precision. */
#include "base/clock.h"
#include "solver/analysis/solution.h"
#include "solver/analysis/system.h"
#include "solver/model/freedom.h"

/* Where rounding stops the residual short of the tolerance, this much is still an answer. */
static const double worst_rounding_floor = 1e-5;
/* What one solve with a single-precision matrix can gain. */
static const double single_reduction = 1e-5;

typedef struct {
    const Problem *problem;
    Pool pool;
    System system;
    double *masses;
    double (*residual)[3]; /* on the host, zero where held */
} Equilibrium;

static void equilibrium_release(Equilibrium *work)
{
    system_release(&work->system);
    pool_release(&work->pool);
}

static Status build_system(Equilibrium *work, Seconds *seconds, Error *err)
{
    const Problem *problem = work->problem;
    Stiffness *stiffness = &work->system.stiffness;
    double start = clock_seconds();
    TRY(model_require_restraint(problem->model, err));
    ALLOCATE(&work->pool, work->masses, problem->layout.node_count);
    ALLOCATE(&work->pool, work->residual, problem->layout.node_count);
    problem_add_masses(problem, work->masses);
    TRY(system_open(problem, &work->system, err));
    seconds->prepare += clock_lap(&start);

    stiffness->assembly->assemble(stiffness->assembly);
    TRY(backend_finish(problem->backend, err));
    seconds->assemble = clock_lap(&start);

    stiffness_drop_plan(stiffness);
    system_hold(&work->system);
    TRY(backend_finish(problem->backend, err));
    seconds->prepare += clock_lap(&start);

    TRY(system_precondition(&work->system, err));
    seconds->setup = clock_lap(&start);
    return STATUS_OK;
}

/* Leaves the loads in the residual. */
static void sum_loads(Equilibrium *work, double sum[3])
{
    problem_loads(work->problem, work->masses, 0, NULL, work->residual);
    for (int32_t n = 0; n < work->problem->layout.node_count; n++)
        for (int i = 0; i < 3; i++)
            sum[i] += work->residual[n][i];
}

/* Splits the imbalance into residual and reactions, and gives the norm of the residual. In a body that has not
 * moved, the imbalance is the loads. */
static Status weigh(Equilibrium *work, bool moved, Solution *solution, double *norm, Error *err)
{
    const Model *model = work->problem->model;
    double start = clock_seconds();
    double sum = 0;
    if (moved)
        TRY(solution_imbalance(work->problem, work->masses, solution, work->residual, err));
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            if (model->hold_of[n][i] != NOT_HELD) {
                solution->reaction[n][i] = -work->residual[n][i];
                work->residual[n][i] = 0;
            }
            sum += work->residual[n][i] * work->residual[n][i];
        }
    solution->seconds.results += clock_lap(&start);
    *norm = sqrt(sum);
    return STATUS_OK;
}

static Status correct(Equilibrium *work, double reduction, Solution *solution, Error *err)
{
    const Problem *problem = work->problem;
    double start = clock_seconds();
    ARENA(arena, problem->backend);
    double *residual = arena_allocate(&arena, work->system.linear.size, sizeof *residual);
    double *correction = arena_allocate(&arena, work->system.linear.size, sizeof *correction);
    TRY(problem_upload(problem, PRECISION_DOUBLE, work->residual, residual, err));
    solution->seconds.prepare += clock_lap(&start);
    TRY(conjugate_gradients(&work->system.linear, reduction, residual, correction, err));
    solution->seconds.solve += clock_lap(&start);
    TRY(problem_download(problem, PRECISION_DOUBLE, correction, work->residual, err));
#pragma omp parallel for
    for (int32_t n = 0; n < problem->layout.node_count; n++)
        for (int i = 0; i < 3; i++)
            solution->displacement[n][i] += work->residual[n][i];
    solution->seconds.results += clock_lap(&start);
    return STATUS_OK;
}

static Status judge_stall(const Problem *problem, double residual, Error *err)
{
    const double tolerance = problem->settings.solver.tolerance;
    if (residual <= worst_rounding_floor) {
        log_warning(problem->log, "rounding keeps the residual at %.1e, above the tolerance of %g", residual,
                    tolerance);
        return STATUS_OK;
    }
    return FAIL(err, STATUS_FAILED, "the solve does not converge: the residual stays at %.1e, not %g; %s", residual,
                tolerance,
                problem->settings.assembly.precision == PRECISION_SINGLE ? "the model may need double precision"
                                                                         : ill_conditioning_causes);
}

Status solve_static(const Problem *problem, Solution *solution, Error *err)
{
    const double tolerance = problem->settings.solver.tolerance;
    const double least_reduction = problem->settings.assembly.precision == PRECISION_SINGLE ? single_reduction : 1e-15;
    SCOPED(equilibrium_release) Equilibrium work = {.problem = problem};
    TRY(build_system(&work, &solution->seconds, err));
    sum_loads(&work, solution->load);
    double load = 0;
    TRY(weigh(&work, model_held_displacements(problem->model, 0, solution->displacement), solution, &load, err));
    if (!isfinite(load))
        return FAIL(err, STATUS_BAD_INPUT, "the loads are too large to compute with");
    for (double residual = load > 0; residual > tolerance;) {
        const double before = solution->iterations ? residual : INFINITY;
        const double reduction = solution->iterations ? fmin(tolerance / residual, 0.2) / 2 : tolerance;
        TRY(correct(&work, fmax(reduction, least_reduction), solution, err));
        solution->iterations = work.system.linear.iterations;
        TRY(weigh(&work, true, solution, &residual, err));
        solution->relative_residual = residual /= load;
        if (!(residual <= fmax(tolerance, before / 2)))
            return judge_stall(problem, residual, err);
    }
    return STATUS_OK;
}
