/* L D L^T with pivoting, by MUMPS, for a symmetric matrix on the host that need not be definite. */
#ifndef SOLVER_LINEAR_DIRECT_MUMPS_H
#define SOLVER_LINEAR_DIRECT_MUMPS_H

#include "base/error.h"
#include "solver/kernels/block_matrix.h"

typedef struct Mumps Mumps;

/* Borrows the matrix. `places` gives each node's in the order of elimination. On failure this may leave a half-built
 * object to close. */
Status mumps_open(const BlockMatrix *matrix, const int32_t places[], Mumps **mumps, Error *err);
void mumps_close(Mumps *mumps);

Status mumps_factorize(Mumps *mumps, int32_t *negative_eigenvalues, Error *err);
/* In place. */
Status mumps_solve(Mumps *mumps, double vector[], Error *err);

#endif
