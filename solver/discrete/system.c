#include "solver/discrete/system.h"

#include "mesh/partition/dissection.h"
#include "solver/discrete/space.h"

/* Rough seconds for the choice of method. They come from counts and never from a clock, so that a run repeats. */

static double cycle_seconds(const System *system)
{
    const double blocks = system->stiffness.matrix.block_count;
    return system->linear.backend->on_host ? 6e-9 * blocks : 3e-4 + 1.5e-10 * blocks;
}

/* For each solve. Without a plan this is the least that it could be, the planning included. */
static double direct_seconds(const System *system, const Factorization *plan)
{
    const double blocks = system->stiffness.matrix.block_count;
    /* Nested dissection takes about 10 s^3 flops for a separator of s unknowns, and a plane cut overstates s. */
    const double cut = 3.0 * system->cut_size;
    const double flops = plan ? plan->flops : 3 * cut * cut * cut;
    const double entries = plan ? plan->entries : 4.5 * blocks + cut * cut;
    return ((plan ? 6e-8 : 1.6e-7) * blocks + flops / 1.5e11) / system->solves_per_matrix + 1e-9 * entries;
}

static Status plan_factors(System *system, Error *err)
{
    return system->factorization ? STATUS_OK
                                 : factorization_plan(system->linear.backend, &system->stiffness.matrix, &system->space,
                                                      &system->factorization, err);
}

bool system_can_turn(System *system, double cycles)
{
    static const double memory_margin = 1.5;
    const double seconds = cycles * cycle_seconds(system);
    Error ignored;
    if (!system->may_turn || direct_seconds(system, NULL) > seconds)
        return false;
    /* Ordering a bulky mesh takes longer than most of its solves, so a guess comes first. */
    if (!system->cut_size &&
        dissection_cut_size(&system->stiffness.problem->model->mesh, &system->cut_size, &ignored) == STATUS_OK &&
        direct_seconds(system, NULL) > seconds)
        return false;
    system->may_turn = plan_factors(system, &ignored) == STATUS_OK &&
                       memory_require(memory_margin * system->factorization->bytes, "", &ignored) == STATUS_OK;
    return system->may_turn && direct_seconds(system, system->factorization) <= seconds;
}

/* A forecast may be too hopeful again and again, so what has been spent counts too, though for less: a solve that is
 * about to end should be let end. */
static bool is_too_slow(LinearSystem *linear, double spent, double foreseen)
{
    return system_can_turn((System *)linear, fmax(spent / 3, foreseen));
}

void system_turn_direct(System *system)
{
    preconditioner_release(&system->linear.preconditioner);
    system->method = METHOD_DIRECT;
    system->may_turn = false;
}

Status system_open(const Problem *problem, System *system, Error *err)
{
    Backend *backend = problem->backend;
    const SolverSettings *settings = &problem->settings.solver;
    *system = (System){.linear = {.backend = backend,
                                  .log = problem->log,
                                  .size = 3 * (int64_t)problem->layout.node_count,
                                  .max_iterations = settings->max_iterations,
                                  .is_too_slow = is_too_slow},
                       .method = settings->method == METHOD_DIRECT ? METHOD_DIRECT : METHOD_CG,
                       .may_turn = settings->method == METHOD_AUTO && settings->preconditioner == PRECONDITIONER_AMG,
                       .solves_per_matrix = 1};
    TRY(stiffness_open(problem, &system->stiffness, err));
    TRY(space_upload(problem, &system->stiffness.arena, &system->space, err));
    return backend->operations->plan_product(backend, &system->stiffness.matrix, &system->linear.product, err);
}

void system_release(System *system)
{
    if (system->method != METHOD_DIRECT)
        preconditioner_release(&system->linear.preconditioner);
    if (system->factorization)
        system->factorization->inverse.release(&system->factorization->inverse);
    product_release(&system->linear.product);
    stiffness_release(&system->stiffness);
}

void system_constrain(const System *system)
{
    RUN(system->linear.backend, constrain_row, system->stiffness.matrix.row_count, system->stiffness.matrix,
        system->space.constrained);
}

Status system_precondition(System *system, Error *err)
{
    const PreconditionerKind kind = system->stiffness.problem->settings.solver.preconditioner;
    const BlockMatrix *matrix = &system->stiffness.matrix;
    Preconditioner **preconditioner = &system->linear.preconditioner;
    system->linear.gain = 1;
    if (system->method == METHOD_DIRECT) {
        TRY(plan_factors(system, err));
        *preconditioner = &system->factorization->inverse;
    }
    if (*preconditioner)
        return (*preconditioner)->refresh(*preconditioner, err);
    if (kind == PRECONDITIONER_AMG)
        return multigrid_create(system->linear.backend, matrix, &system->space, preconditioner, err);
    return jacobi_create(system->linear.backend, matrix, kind == PRECONDITIONER_BLOCK_JACOBI, preconditioner, err);
}

static Status solve_directly(System *system, const double *residual, double *solution, Error *err)
{
    LinearSystem *linear = &system->linear;
    ARENA(arena, linear->backend);
    double *correction = arena_allocate(&arena, linear->size, sizeof *correction);
    linear->preconditioner->apply(linear->preconditioner, residual, correction);
    RUN(linear->backend, combine, linear->size, 1, correction, 1, solution);
    linear->iterations++;
    linear->indefinite = system->factorization->negative_eigenvalues > 0;
    return backend_finish(linear->backend, err);
}

/* An indefinite tangent is worth the factors only while they are cheap, since Newton's method can go on without. */
static double cycles_worth_a_failure(const System *system)
{
    static const double cheap_seconds = 1;
    const bool has_other_way = system->linear.indefinite && model_is_finite_strain(system->stiffness.problem->model);
    return has_other_way ? cheap_seconds / cycle_seconds(system) : INFINITY;
}

Status system_solve(System *system, double reduction, double *residual, double *solution, Error *err)
{
    LinearSystem *linear = &system->linear;
    if (system->method == METHOD_CG) {
        const Status status = conjugate_gradients(linear, reduction, residual, solution, err);
        if (status != STATUS_FAILED || linear->iterations == linear->max_iterations ||
            !system_can_turn(system, cycles_worth_a_failure(system)))
            return status;
        system_turn_direct(system);
        TRY(system_precondition(system, err));
    }
    return solve_directly(system, residual, solution, err);
}

double system_force_error(const System *system, const double *residual, const double *displacement)
{
    const BlockMatrix *matrix = &system->stiffness.matrix;
    return sqrt(RUN(system->linear.backend, excess_residual, matrix->row_count, *matrix, residual, displacement));
}

double system_displacement_error(System *system, const double *residual, double *spare)
{
    LinearSystem *linear = &system->linear;
    const double r_dot_z = linear->preconditioner->apply(linear->preconditioner, residual, spare);
    return isfinite(r_dot_z) ? linear->gain * RUN(linear->backend, largest_real, linear->size, false, spare) : INFINITY;
}

void warn_of_rounding(const Log *log, double error, double tolerance)
{
    log_warning(log, "rounding keeps the error at %.1e, above the tolerance of %g", error, tolerance);
}
