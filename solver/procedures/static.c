/* One linear solve at small strain, from the undeformed body. Load cases with the same constrained unknowns share the
 * matrix and its preconditioner.
 *
 * The residual that decides is summed from the elements, in double precision. It owes nothing to the matrix, so
 * correcting by it also makes up for a matrix that was assembled in single precision. */
#include "base/clock.h"
#include "solver/discrete/pressure_split.h"
#include "solver/model/freedom.h"
#include "solver/model/suitability.h"
#include "solver/procedures/analyses.h"
#include "solver/procedures/equilibrium.h"

#include <stdlib.h>

/* What one solve with a single-precision matrix can gain. */
static const double single_reduction = 1e-5;

typedef struct {
    Procedure procedure;
    Schedule schedule;
    int64_t step;
    Equations equations;
    int32_t first_load_step; /* for which the matrix was made */
    double *correction;
    bool knows_correction; /* the direct method has found it, to measure the error by */
    double load_norm, reaction_norm, right_side;
    SolveReport report;
    SolverMethod method;
    double relative_residual, error;
} LinearStatic;

/* Splits the net force into the residual and the reactions. */
static void constrain_residual(LinearStatic *own)
{
    Equations *equations = &own->equations;
    Backend *backend = equations->arena.backend;
    const double whole = RUN(backend, dot, equations->size, equations->residual, equations->residual);
    const double free = linear_solver_restrict(&equations->stiffness.solver, equations->residual);
    equations->norm = sqrt(free);
    own->reaction_norm = sqrt(fmax(whole - free, 0));
}

static Status start(Procedure *procedure, Error *err)
{
    LinearStatic *own = (LinearStatic *)procedure;
    Equations *equations = &own->equations;
    Backend *backend = equations->arena.backend;
    double start = clock_seconds();
    if (procedure->problem->load_step->index != own->first_load_step)
        TRY(equations_take_loads(equations, err));
    own->schedule = schedule_of_linear(procedure->problem->load_step);
    own->step = 0;
    own->report = (SolveReport){0};
    own->method = equations->stiffness.solver.method;
    own->knows_correction = false;
    own->relative_residual = own->error = 0;
    equilibrium_clear_velocity(equations);
    backend_clear(backend, equations->displacement, (size_t)equations->size * sizeof(double));
    backend_clear(backend, equations->internal, (size_t)equations->size * sizeof(double));
    double eigenstrain_forces = 0; /* a free expansion has neither loads nor reactions to measure an error against */
    if (procedure->problem->state->new_history) {
        equations_set_time(equations, 0, 0);
        stiffness_find_forces(&equations->stiffness, equations->internal);
        eigenstrain_forces = RUN(backend, dot, equations->size, equations->internal, equations->internal);
    }
    if (equations_find_prescribed_increment(equations, own->correction) > 0) {
        COPY_VECTOR(equations, equations->displacement, own->correction);
        stiffness_find_forces(&equations->stiffness, equations->internal);
    }
    loads_find_net_force(&equations->loads, equations->internal, equations->residual, equations->spare);
    if (equations->stiffness.coupled)
        TRY(mpc_system_check(&equations->stiffness.coupled->constraints, equations->displacement, equations->residual,
                             err));
    own->load_norm = sqrt(eigenstrain_forces + RUN(backend, dot, equations->size, equations->spare, equations->spare));
    constrain_residual(own);
    own->right_side = equations->norm;
    procedure->seconds.results += clock_lap(&start);
    TRY(backend_finish(backend, err));
    return isfinite(own->right_side) ? STATUS_OK
                                     : FAIL(err, STATUS_BAD_INPUT, "the loads are too large to compute with");
}

/* u += K^-1 r, and then r anew. */
static Status correct(LinearStatic *own, double reduction, Error *err)
{
    Equations *equations = &own->equations;
    Seconds *seconds = &own->procedure.seconds;
    double start = clock_seconds();
    if (own->knows_correction) {
        own->report.iterations++;
    } else {
        backend_clear(equations->arena.backend, own->correction, sizeof(double) * equations->size);
        TRY(linear_solve(&equations->stiffness.solver, reduction, equations->residual, own->correction, &own->report,
                         err));
    }
    COMBINE(equations, 1, own->correction, 1, equations->displacement);
    seconds->solve += clock_lap(&start);
    stiffness_find_forces(&equations->stiffness, equations->internal);
    loads_find_net_force(&equations->loads, equations->internal, equations->residual, NULL);
    constrain_residual(own);
    seconds->results += clock_lap(&start);
    return backend_finish(equations->arena.backend, err);
}

/* Moving a stiff part makes a right-hand side that is far larger than any force of the solution. */
static double measure_error(LinearStatic *own)
{
    Equations *equations = &own->equations;
    LinearSolver *solver = &equations->stiffness.solver;
    double start = clock_seconds();
    const double forces = fmin(own->right_side, hypot(own->load_norm, own->reaction_norm));
    const double reach = RUN(equations->arena.backend, largest_real, equations->size, false, equations->displacement);
    const double in_forces = linear_solver_force_error(solver, equations->residual, equations->displacement);
    const double in_displacement = linear_solver_displacement_error(solver, equations->residual, own->correction);
    own->knows_correction = linear_solver_is_direct(solver);
    own->procedure.seconds.results += clock_lap(&start);
    /* A body that is only moved as a whole has no forces to measure against. */
    const bool exact = in_forces == 0 || in_displacement <= 1e-14 * reach;
    return isfinite(in_forces) ? fmax(exact ? 0 : in_forces / forces, in_displacement / reach) : INFINITY;
}

/* No estimate of the error sees how much of a mode without energy has crept in. */
static Status judge_stall(const Problem *problem, double error, Error *err)
{
    const double tolerance = problem->settings.solver.tolerance;
    if (model_may_have_zero_energy_modes(problem->model))
        return FAIL(err, STATUS_FAILED,
                    "the solve does not converge: its error stays at %.1e, and hourglass modes leave the displacement "
                    "open; use two reduced elements across, or full integration",
                    error);
    if (error <= WORST_ROUNDING_ERROR) {
        warn_of_rounding(problem->log, error, tolerance);
        return STATUS_OK;
    }
    return FAIL(err, STATUS_FAILED, "the solve does not converge: its error stays at %.1e, not %g; %s", error,
                tolerance,
                problem->settings.assembly.precision == PRECISION_SINGLE ? "the model may need double precision"
                                                                         : ill_conditioning_causes);
}

/* Iterative refinement, until the error is within the tolerance or has twice failed to halve. */
static Status refine(LinearStatic *own, Error *err)
{
    const Problem *problem = own->procedure.problem;
    LinearSolver *solver = &own->equations.stiffness.solver;
    const double tolerance = problem->settings.solver.tolerance;
    const bool single = problem->settings.assembly.precision == PRECISION_SINGLE;
    double reduction = tolerance;
    double least = INFINITY;
    for (int stalls = 0;;) {
        TRY(correct(own, fmax(reduction, single ? single_reduction : 1e-15), err));
        own->relative_residual = own->equations.norm / own->right_side;
        own->error = measure_error(own);
        own->method = solver->method;
        if (own->error <= tolerance)
            return STATUS_OK;
        stalls = own->error < least / 2 ? 0 : stalls + 1;
        least = fmin(least, own->error);
        reduction = fmin(tolerance / own->error, 0.2) / 2;
        if (stalls < 2)
            continue;
        const bool turns_back = model_may_have_zero_energy_modes(problem->model) && linear_solver_turn_back(solver);
        if (!turns_back && (own->error <= WORST_ROUNDING_ERROR || !linear_solver_fall_back(solver)))
            return judge_stall(problem, own->error, err);
        TRY(linear_solver_set_up(solver, err));
        if (turns_back) {
            TRY(start(&own->procedure, err)); /* without what the factors have made of those modes */
            return refine(own, err);
        }
        least = INFINITY;
    }
}

static Status advance(Procedure *procedure, int64_t limit, Error *err)
{
    LinearStatic *own = (LinearStatic *)procedure;
    (void)limit;
    if (own->right_side > 0)
        TRY(refine(own, err));
    own->step = 1;
    double since = clock_seconds();
    double work = 0;
    bool may_matter = false;
    if (own->right_side > 0)
        TRY(equilibrium_screen_second_order(&own->equations, &may_matter, &work, err));
    if (may_matter)
        TRY(equilibrium_warn_of_second_order(procedure, &own->equations, work, err));
    procedure->seconds.results += clock_lap(&since);
    return STATUS_OK;
}

static Status capture(Procedure *procedure, Solution *solution, Error *err)
{
    LinearStatic *own = (LinearStatic *)procedure;
    Equations *equations = &own->equations;
    solution->schedule.end_time = own->schedule.end_time;
    solution->iterations = own->report.iterations;
    solution->method = own->method;
    solution->relative_residual = own->relative_residual;
    solution->error = own->error;
    loads_find_net_force(&equations->loads, equations->internal, equations->residual, equations->spare);
    return equilibrium_capture(equations, solution, err);
}

static bool can_serve(const Procedure *procedure, const LoadStep *next)
{
    bool same = next->analysis.type == ANALYSIS_STATIC && !model_has_varying_material(next->model);
    FOR_EACH (const Mpc, mpc, next->model->couplings.mpcs)
        same &= mpc_acts_in(mpc, next) == mpc_acts_in(mpc, procedure->problem->load_step);
    for (int32_t n = 0; n < next->model->mesh.node_count && same; n++)
        same = load_step_constrained_axes(next, n) == load_step_constrained_axes(procedure->problem->load_step, n);
    return same;
}

static void release(Procedure *procedure)
{
    equations_release(&((LinearStatic *)procedure)->equations);
    free(procedure);
}

static double count_load_cases(const Procedure *procedure)
{
    const Model *model = procedure->problem->model;
    int64_t end = procedure->problem->load_step->index + 1;
    while (end < model->load_steps.count && can_serve(procedure, &model->load_steps.items[end]))
        end++;
    return (double)(end - procedure->problem->load_step->index);
}

Status static_open(const Problem *problem, Procedure **procedure, Error *err)
{
    static const ProcedureOperations operations = {start, advance, capture, release, .can_serve = can_serve};
    double since = clock_seconds();
    LinearStatic *own = NULL;
    CREATE(own, .procedure = {&operations, problem, .schedule = &own->schedule, .step = &own->step},
           .schedule = schedule_of_linear(problem->load_step), .first_load_step = problem->load_step->index);
    *procedure = &own->procedure;
    Seconds *seconds = &own->procedure.seconds;
    Stiffness *stiffness = &own->equations.stiffness;
    TRY(load_step_require_restraint(problem->load_step, err));
    TRY(equations_open(problem, &own->equations, err));
    stiffness->solver.solves_per_matrix = count_load_cases(*procedure);
    seconds->prepare += clock_lap(&since);

    stiffness_assemble(stiffness);
    TRY(backend_finish(problem->backend, err));
    seconds->assemble = clock_lap(&since);

    stiffness_drop_assembly(stiffness);
    linear_solver_constrain(&stiffness->solver);
    TRY(backend_finish(problem->backend, err));
    seconds->prepare += clock_lap(&since);

    TRY(stiffness_split_pressures(stiffness, err));
    TRY(linear_solver_set_up(&stiffness->solver, err));
    seconds->setup = clock_lap(&since);
    NEW_ARRAY(&own->equations.arena, own->correction, own->equations.size);
    return STATUS_OK;
}
