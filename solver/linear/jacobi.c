#include "solver/linear/linear.h"

#include <stdlib.h>

typedef struct {
    Preconditioner preconditioner;
    Arena arena;
    int64_t size;
    double *inverses;
} Jacobi;

static double apply(Preconditioner *preconditioner, const double *residual, double *correction)
{
    const Jacobi *jacobi = (Jacobi *)preconditioner;
    return RUN(jacobi->arena.backend, apply_diagonal, jacobi->size, jacobi->inverses, residual, correction);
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
    CREATE(jacobi, .preconditioner = {apply, release}, .arena.backend = backend,
           .size = 3 * (int64_t)matrix->row_count);
    *preconditioner = &jacobi->preconditioner;
    NEW_ARRAY(&jacobi->arena, jacobi->inverses, 3 * jacobi->size);
    RUN(backend, invert_diagonal, matrix->row_count, *matrix, whole_blocks, jacobi->inverses);
    return backend_finish(backend, err);
}
