/* One linear solve at small strain.
 *
 * The residual that decides is summed from the elements on the host, in double precision. It owes nothing
 * to the matrix, so correcting by it also makes up for a matrix that was assembled in single precision. */
#include "base/clock.h"
#include "solver/model/freedom.h"
#include "solver/results/second_order.h"

/* What one solve with a single-precision matrix can gain. */
static const double single_reduction = 1e-5;

typedef struct {
    const Problem *problem;
    Pool pool;
    System system;
    double *masses;
    double (*residual)[3]; /* on the host, zero where constrained */
    double load_norm;
    /* In the back end. */
    double *uploaded_residual, *displacement, *correction;
    bool knows_correction; /* the direct method has found it, to measure the error by */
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
    problem_add_masses(problem, false, work->masses);
    TRY(system_open(problem, &work->system, err));
    seconds->prepare += clock_lap(&start);

    stiffness->assembly->assemble(stiffness->assembly);
    TRY(backend_finish(problem->backend, err));
    seconds->assemble = clock_lap(&start);

    stiffness_drop_plan(stiffness);
    system_constrain(&work->system);
    TRY(backend_finish(problem->backend, err));
    seconds->prepare += clock_lap(&start);

    TRY(system_precondition(&work->system, err));
    seconds->setup = clock_lap(&start);
    return STATUS_OK;
}

/* Leaves the loads in the residual. */
static void sum_loads(Equilibrium *work, double sum[3])
{
    double square = 0;
    problem_loads(work->problem, work->masses, 0, NULL, work->residual);
    for (int32_t n = 0; n < work->problem->layout.node_count; n++) {
        square += vector_dot(work->residual[n], work->residual[n]);
        for (int i = 0; i < 3; i++)
            sum[i] += work->residual[n][i];
    }
    work->load_norm = sqrt(square);
}

typedef struct {
    double residual, reactions;
} Norms;

/* Splits the imbalance into residual and reactions, and uploads the residual. In a body that has not moved, the
 * imbalance is the loads. */
static Status find_residual(Equilibrium *work, bool moved, Solution *solution, Norms *norms, Error *err)
{
    const Model *model = work->problem->model;
    double start = clock_seconds();
    Norms squares = {0};
    if (moved)
        TRY(solution_imbalance(work->problem, work->masses, solution, work->residual, err));
    for (int32_t n = 0; n < model->mesh.node_count; n++)
        for (int i = 0; i < 3; i++) {
            const bool constrained = model->dirichlet_of[n][i] != UNCONSTRAINED;
            *(constrained ? &squares.reactions : &squares.residual) += work->residual[n][i] * work->residual[n][i];
            if (constrained) {
                solution->reaction[n][i] = -work->residual[n][i];
                work->residual[n][i] = 0;
            }
        }
    *norms = (Norms){sqrt(squares.residual), sqrt(squares.reactions)};
    TRY(problem_upload(work->problem, PRECISION_DOUBLE, work->residual, work->uploaded_residual, err));
    solution->seconds.results += clock_lap(&start);
    return STATUS_OK;
}

static Status correct(Equilibrium *work, double reduction, Solution *solution, Error *err)
{
    Backend *backend = work->problem->backend;
    const int64_t size = work->system.linear.size;
    double start = clock_seconds();
    if (work->knows_correction) {
        work->system.linear.iterations++;
    } else {
        backend_clear(backend, work->correction, sizeof(double) * size);
        TRY(system_solve(&work->system, reduction, work->uploaded_residual, work->correction, err));
    }
    RUN(backend, combine, size, 1, work->correction, 1, work->displacement);
    solution->iterations = work->system.linear.iterations;
    solution->seconds.solve += clock_lap(&start);
    TRY(problem_download(work->problem, PRECISION_DOUBLE, work->displacement, solution->displacement, err));
    solution->seconds.results += clock_lap(&start);
    return STATUS_OK;
}

/* Moving a stiff part makes a right-hand side that is far larger than any force of the solution. */
static double measure_error(Equilibrium *work, Norms norms, double right_side, Solution *solution)
{
    System *system = &work->system;
    Backend *backend = system->linear.backend;
    double start = clock_seconds();
    const double forces = fmin(right_side, hypot(work->load_norm, norms.reactions));
    const double reach = RUN(backend, largest_real, system->linear.size, false, work->displacement);
    const double in_forces = system_force_error(system, work->uploaded_residual, work->displacement);
    const double in_displacement = system_displacement_error(system, work->uploaded_residual, work->correction);
    work->knows_correction = system->method == METHOD_DIRECT;
    solution->seconds.results += clock_lap(&start);
    /* A body that is only moved as a whole has no forces to measure against. */
    const bool exact = in_forces == 0 || in_displacement <= 1e-14 * reach;
    return isfinite(in_forces) ? fmax(exact ? 0 : in_forces / forces, in_displacement / reach) : INFINITY;
}

static Status judge_stall(const Problem *problem, double error, Error *err)
{
    const double tolerance = problem->settings.solver.tolerance;
    if (error <= WORST_ROUNDING_ERROR) {
        warn_of_rounding(problem->log, error, tolerance);
        return STATUS_OK;
    }
    return FAIL(err, STATUS_FAILED, "the solve does not converge: its error stays at %.1e, not %g; %s", error,
                tolerance,
                problem->settings.assembly.precision == PRECISION_SINGLE ? "the model may need double precision"
                                                                         : ill_conditioning_causes);
}

/* Iterative refinement: u += K^-1 r, until the error is within the tolerance or has twice failed to halve. */
static Status refine(Equilibrium *work, double right_side, Solution *solution, Error *err)
{
    const double tolerance = work->problem->settings.solver.tolerance;
    const bool single = work->problem->settings.assembly.precision == PRECISION_SINGLE;
    double reduction = tolerance;
    double least = INFINITY;
    for (int stalls = 0;;) {
        Norms norms;
        TRY(correct(work, fmax(reduction, single ? single_reduction : 1e-15), solution, err));
        TRY(find_residual(work, true, solution, &norms, err));
        solution->relative_residual = norms.residual / right_side;
        solution->error = measure_error(work, norms, right_side, solution);
        solution->method = work->system.method;
        if (solution->error <= tolerance)
            return STATUS_OK;
        stalls = solution->error < least / 2 ? 0 : stalls + 1;
        least = fmin(least, solution->error);
        reduction = fmin(tolerance / solution->error, 0.2) / 2;
        if (stalls < 2)
            continue;
        if (solution->error <= WORST_ROUNDING_ERROR || !system_can_turn(&work->system, INFINITY))
            return judge_stall(work->problem, solution->error, err);
        system_turn_direct(&work->system);
        TRY(system_precondition(&work->system, err));
        least = INFINITY;
    }
}

static Status check_second_order(Equilibrium *work, Solution *solution, Error *err)
{
    const Problem *problem = work->problem;
    double start = clock_seconds();
    double done = 0;
    problem_loads(problem, work->masses, 0, NULL, work->residual);
    for (int32_t n = 0; n < problem->layout.node_count; n++)
        done += vector_dot(solution->displacement[n], work->residual[n]) +
                vector_dot(solution->displacement[n], solution->reaction[n]);
    if (second_order_may_matter(problem, work->displacement, done))
        TRY(second_order_warn(&work->system, solution, done, err));
    solution->seconds.results += clock_lap(&start);
    return STATUS_OK;
}

Status solve_static(const Problem *problem, Solution *solution, Error *err)
{
    SCOPED(equilibrium_release) Equilibrium work = {.problem = problem};
    TRY(build_system(&work, &solution->seconds, err));
    NEW_ARRAY(&work.system.stiffness.arena, work.uploaded_residual, work.system.linear.size);
    NEW_ARRAY(&work.system.stiffness.arena, work.displacement, work.system.linear.size);
    NEW_ARRAY(&work.system.stiffness.arena, work.correction, work.system.linear.size);
    solution->method = work.system.method;
    sum_loads(&work, solution->load);
    const bool moved = model_prescribed_displacements(problem->model, 0, solution->displacement);
    if (moved)
        TRY(problem_upload(problem, PRECISION_DOUBLE, solution->displacement, work.displacement, err));
    Norms norms;
    TRY(find_residual(&work, moved, solution, &norms, err));
    if (!isfinite(norms.residual))
        return FAIL(err, STATUS_BAD_INPUT, "the loads are too large to compute with");
    if (norms.residual == 0)
        return STATUS_OK;
    TRY(refine(&work, norms.residual, solution, err));
    return check_second_order(&work, solution, err);
}
