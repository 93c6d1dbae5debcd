/* One linear solve at small strain.
 *
 * The residual that decides is summed from the elements on the host, in double precision. It owes nothing
 * to the matrix, so correcting by it also makes up for a matrix that was assembled in single precision. */
#include "base/clock.h"
#include "solver/analysis/solution.h"
#include "solver/analysis/space.h"
#include "solver/analysis/stiffness.h"
#include "solver/linear/linear.h"
#include "solver/model/freedom.h"

/* Where rounding stops the residual short of the tolerance, this much is still an answer. */
static const double worst_rounding_floor = 1e-5;
/* What one solve with a single-precision matrix can gain. */
static const double single_reduction = 1e-5;

typedef struct {
    const Problem *problem;
    Pool pool;
    Stiffness stiffness;
    LinearSystem system;
    double *masses;
    double (*residual)[3]; /* on the host, zero where held */
} Equilibrium;

static void equilibrium_release(Equilibrium *work)
{
    preconditioner_release(&work->system.preconditioner);
    product_release(&work->system.product);
    stiffness_release(&work->stiffness);
    pool_release(&work->pool);
}

static Status build_system(Equilibrium *work, Seconds *seconds, Error *err)
{
    const Problem *problem = work->problem;
    const SolverSettings *settings = &problem->settings.solver;
    const BlockMatrix *matrix = &work->stiffness.matrix;
    Backend *backend = problem->backend;
    double start = clock_seconds();
    TRY(model_require_restraint(problem->model, err));
    ALLOCATE(&work->pool, work->masses, problem->layout.node_count);
    ALLOCATE(&work->pool, work->residual, problem->layout.node_count);
    problem_add_masses(problem, work->masses);
    TRY(stiffness_open(problem, &work->stiffness, err));
    seconds->prepare += clock_lap(&start);

    work->stiffness.assembly->assemble(work->stiffness.assembly);
    TRY(backend_finish(backend, err));
    seconds->assemble = clock_lap(&start);
    stiffness_drop_plan(&work->stiffness);
    Space space;
    TRY(space_upload(problem, &work->stiffness.arena, &space, err));
    RUN(backend, hold_row, matrix->row_count, *matrix, space.held);
    work->system = (LinearSystem){.backend = backend,
                                  .log = problem->log,
                                  .size = 3 * (int64_t)matrix->row_count,
                                  .max_iterations = settings->max_iterations};
    TRY(backend->operations->plan_product(backend, matrix, &work->system.product, err));
    seconds->prepare += clock_lap(&start);

    if (settings->preconditioner == PRECONDITIONER_AMG)
        TRY(multigrid_create(backend, matrix, &space, &work->system.preconditioner, err));
    else
        TRY(jacobi_create(backend, matrix, settings->preconditioner == PRECONDITIONER_BLOCK_JACOBI,
                          &work->system.preconditioner, err));
    seconds->setup = clock_lap(&start);
    return STATUS_OK;
}

/* Returns whether any is not zero. */
static bool set_held_displacements(const Model *model, double displacement[][3])
{
    bool moved = false;
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++)
            if (model->hold_of[n][i] != NOT_HELD) {
                displacement[n][i] = model_held_value(model, model->hold_of[n][i], 0);
                moved |= displacement[n][i] != 0;
            }
    return moved;
}

static void sum_loads(Equilibrium *work, double sum[3])
{
    problem_imbalance(work->problem, work->masses, 0, NULL, work->residual);
    for (int32_t n = 0; n < work->problem->layout.node_count; n++)
        for (int i = 0; i < 3; i++)
            sum[i] += work->residual[n][i];
}

/* Splits the imbalance into residual and reactions. Returns the norm of the residual. */
static double weigh(Equilibrium *work, const double displacement[][3], Solution *solution)
{
    const Model *model = work->problem->model;
    double start = clock_seconds();
    double sum = 0;
    problem_imbalance(work->problem, work->masses, 0, displacement, work->residual);
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            if (model->hold_of[n][i] != NOT_HELD) {
                solution->reaction[n][i] = -work->residual[n][i];
                work->residual[n][i] = 0;
            }
            sum += work->residual[n][i] * work->residual[n][i];
        }
    solution->seconds.results += clock_lap(&start);
    return sqrt(sum);
}

static Status correct(Equilibrium *work, double reduction, Solution *solution, Error *err)
{
    const Problem *problem = work->problem;
    double start = clock_seconds();
    ARENA(arena, problem->backend);
    double *residual = arena_allocate(&arena, work->system.size, sizeof *residual);
    double *correction = arena_allocate(&arena, work->system.size, sizeof *correction);
    TRY(problem_upload(problem, PRECISION_DOUBLE, work->residual, residual, err));
    solution->seconds.prepare += clock_lap(&start);
    TRY(conjugate_gradients(&work->system, reduction, residual, correction, err));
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
    const bool moved = set_held_displacements(problem->model, solution->displacement);
    const double load = weigh(&work, moved ? solution->displacement : NULL, solution);
    if (!isfinite(load))
        return FAIL(err, STATUS_BAD_INPUT, "the loads are too large to compute with");
    for (double residual = load > 0; residual > tolerance;) {
        const double before = solution->iterations ? residual : INFINITY;
        const double reduction = solution->iterations ? fmin(tolerance / residual, 0.2) / 2 : tolerance;
        TRY(correct(&work, fmax(reduction, least_reduction), solution, err));
        solution->iterations = work.system.iterations;
        solution->relative_residual = residual = weigh(&work, solution->displacement, solution) / load;
        if (!(residual <= fmax(tolerance, before / 2)))
            return judge_stall(problem, residual, err);
    }
    return STATUS_OK;
}
