#include "solver/analysis/system.h"

#include "solver/analysis/space.h"

Status system_open(const Problem *problem, System *system, Error *err)
{
    Backend *backend = problem->backend;
    TRY(stiffness_open(problem, &system->stiffness, err));
    TRY(space_upload(problem, &system->stiffness.arena, &system->space, err));
    system->linear = (LinearSystem){.backend = backend,
                                    .log = problem->log,
                                    .size = 3 * (int64_t)problem->layout.node_count,
                                    .max_iterations = problem->settings.solver.max_iterations};
    return backend->operations->plan_product(backend, &system->stiffness.matrix, &system->linear.product, err);
}

void system_release(System *system)
{
    preconditioner_release(&system->linear.preconditioner);
    product_release(&system->linear.product);
    stiffness_release(&system->stiffness);
}

void system_hold(const System *system)
{
    RUN(system->linear.backend, hold_row, system->stiffness.matrix.row_count, system->stiffness.matrix,
        system->space.held);
}

Status system_precondition(System *system, Error *err)
{
    const PreconditionerKind kind = system->stiffness.problem->settings.solver.preconditioner;
    const BlockMatrix *matrix = &system->stiffness.matrix;
    Preconditioner **preconditioner = &system->linear.preconditioner;
    if (*preconditioner)
        return (*preconditioner)->refresh(*preconditioner, err);
    if (kind == PRECONDITIONER_AMG)
        return multigrid_create(system->linear.backend, matrix, &system->space, preconditioner, err);
    return jacobi_create(system->linear.backend, matrix, kind == PRECONDITIONER_BLOCK_JACOBI, preconditioner, err);
}
