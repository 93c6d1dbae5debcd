#include "solver/linear/linear.h"

#include <stdlib.h>

typedef struct {
    Preconditioner preconditioner;
    Arena arena;
    DiagonalInversion diagonal;
} Jacobi;

static double apply(Preconditioner *preconditioner, const double *residual, double *correction)
{
    const Jacobi *jacobi = (Jacobi *)preconditioner;
    return RUN(jacobi->arena.backend, apply_diagonal, 3 * (int64_t)jacobi->diagonal.matrix.row_count,
               jacobi->diagonal.inverses, residual, correction);
}

static Status refresh(Preconditioner *preconditioner, Error *err)
{
    const Jacobi *jacobi = (Jacobi *)preconditioner;
    backend_run(jacobi->arena.backend, KERNEL_invert_diagonal, jacobi->diagonal.matrix.row_count, &jacobi->diagonal);
    return backend_finish(jacobi->arena.backend, err);
}

static void release(Preconditioner *preconditioner)
{
    arena_release(&((Jacobi *)preconditioner)->arena);
    free(preconditioner);
}

Status jacobi_create(Backend *backend, const BlockMatrix *matrix, bool whole_blocks, Preconditioner **preconditioner,
                     Error *err)
{
    Jacobi *jacobi = NULL;
    CREATE(jacobi, .preconditioner = {apply, refresh, release, 0}, .arena.backend = backend,
           .diagonal = {*matrix, whole_blocks, NULL});
    *preconditioner = &jacobi->preconditioner;
    NEW_ARRAY(&jacobi->arena, jacobi->diagonal.inverses, 9 * (int64_t)matrix->row_count);
    return refresh(*preconditioner, err);
}
