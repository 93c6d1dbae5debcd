#include "solver/linear/linear.h"

void preconditioner_release(Preconditioner **preconditioner)
{
    if (*preconditioner)
        (*preconditioner)->release(*preconditioner);
    *preconditioner = NULL;
}

Status conjugate_gradients(LinearSystem *system, double reduction, double *residual, double *solution, Error *err)
{
    Backend *backend = system->backend;
    const int64_t size = system->size;
    ARENA(arena, backend);
    double *direction = arena_allocate(&arena, size, sizeof *direction);
    double *image = arena_allocate(&arena, size, sizeof *image);
    const double first = sqrt(RUN(backend, dot, size, residual, residual));
    double before = INFINITY;
    for (double norm = first; !(norm <= reduction * first); system->iterations++) {
        if (system->iterations == system->max_iterations)
            return FAIL(err, STATUS_FAILED,
                        "the linear solver did not converge in %d iterations: the residual fell to %.1e of its "
                        "start, not %.1e; check the constraints, or raise solver.max_iterations",
                        system->iterations, norm / first, reduction);
        /* z = M^-1 r; p = z + (r.z / r_old.z_old) p */
        const double alignment = system->preconditioner->apply(system->preconditioner, residual, image);
        RUN(backend, combine, size, 1, image, alignment / before, direction);
        before = alignment;
        /* x += a p; r -= a A p, where a = r.z / p.Ap */
        system->product->apply(system->product, direction, image);
        const double curvature = RUN(backend, dot, size, direction, image);
        if (!(curvature > 0 && isfinite(curvature))) {
            TRY(backend_finish(backend, err));
            return FAIL(err, STATUS_FAILED,
                        "the stiffness matrix is singular: some part may be free to turn about a node or an edge "
                        "that it shares with the rest");
        }
        norm = sqrt(RUN(backend, descend, size, alignment / curvature, direction, image, solution, residual));
        log_progress(system->log, "iteration %d, residual %.1e", system->iterations + 1, norm / first);
    }
    return backend_finish(backend, err);
}
