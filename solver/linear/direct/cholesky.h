/* Multifrontal Cholesky factorisation, with LAPACK on the fronts and OpenMP tasks over them and their tiles. Every
 * sum has a fixed order, so the bits do not depend on the number of threads. */
#ifndef SOLVER_LINEAR_DIRECT_CHOLESKY_H
#define SOLVER_LINEAR_DIRECT_CHOLESKY_H

#include "solver/kernels/block_matrix.h"
#include "solver/linear/direct/tree.h"

/* The caller zeroes it and gives it its tree. */
typedef struct {
    const AssemblyTree *tree;
    Pool pool;
    double *factor;   /* each front's columns, column-major */
    double **updates; /* for each front, the lower triangle that its parent has yet to take */
    int32_t *pending; /* for each front, the children that are not done */
    double *ordered;  /* a solve's vector, by place */
    double *borders;  /* and each front's share of it on its border */
} Cholesky;

/* The matrix is on the host. One that is not `definite` leaves no factor. */
Status cholesky_factorize(Cholesky *cholesky, const BlockMatrix *matrix, bool *definite, Error *err);
/* In place. */
void cholesky_solve(const Cholesky *cholesky, double vector[]);
/* It may be used again after this. */
void cholesky_release(Cholesky *cholesky);

#endif
