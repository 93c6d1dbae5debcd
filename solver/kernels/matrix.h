/* Kernels over the block rows of a matrix. */
#ifndef SOLVER_KERNELS_MATRIX_H
#define SOLVER_KERNELS_MATRIX_H

#include "solver/kernels/block_matrix.h"
#include "solver/kernels/halo.h"

typedef struct {
    BlockMatrix matrix;
    const uint8_t *constrained; /* for each node, one bit an axis */
} ConstrainedMatrix;

/* Clears the rows and columns of constrained unknowns but for the diagonal, which keeps the matrix symmetric. */
PORTABLE void constrain_row(ConstrainedMatrix of, int64_t row)
{
    for (int32_t b = of.matrix.row_start[row]; b < of.matrix.row_start[row + 1]; b++) {
        const int32_t column = of.matrix.columns[b];
        const int constrained_rows = of.constrained[row];
        const int constrained_columns = of.constrained[column];
        for (int k = 0; k < 9 && (constrained_rows || constrained_columns); k++)
            if (constrained_rows & IS_GHOST ||
                ((constrained_rows >> k / 3 | constrained_columns >> k % 3) & 1 && (column != row || k % 4 != 0)))
                matrix_block(&of.matrix, b)[block_place_of(k)] = 0;
    }
}

typedef struct {
    BlockMatrix matrix;
    bool whole_blocks; /* or else only their diagonals */
    double *inverses;  /* [row_count][9] */
} DiagonalInversion;

PORTABLE void invert_diagonal(DiagonalInversion of, int64_t row)
{
    const double *block = matrix_block(&of.matrix, matrix_find(&of.matrix, (int32_t)row, (int32_t)row));
    const double size = block[0] + block[4] + block[8]; /* keeps the determinant in range in any units */
    double kept[3][3];
    double cofactor[9];
    for (int k = 0; k < 9; k++)
        kept[k / 3][k % 3] = of.whole_blocks || k % 4 == 0 ? block[k] / size : 0;
    for (int k = 0; k < 9; k++) {
        const double *next = kept[(k / 3 + 1) % 3];
        const double *last = kept[(k / 3 + 2) % 3];
        cofactor[k] = next[(k + 1) % 3] * last[(k + 2) % 3] - next[(k + 2) % 3] * last[(k + 1) % 3];
    }
    const double determinant = double_dot(kept[0], cofactor);
    for (int k = 0; k < 9; k++)
        of.inverses[9 * row + k] = size == 0 ? 0 : cofactor[k] / (determinant * size);
}

typedef struct {
    const double *blocks, *x;
    double *y;
} DiagonalProduct;

/* Indexed by unknown. Returns the term of x . y. */
PORTABLE double apply_diagonal(DiagonalProduct of, int64_t i)
{
    of.y[i] = double_dot(of.blocks + 3 * i, of.x + i / 3 * 3);
    return of.x[i] * of.y[i];
}

typedef struct {
    BlockMatrix matrix;
    const double *residual, *displacement;
} RoundedResidual;

/* The square of what the rounding of the displacement does not explain of a node's residual. That rounding alone
 * leaves a few times epsilon |K| |u|, which in a thin or a stiff part is far more than the tolerance. */
PORTABLE double excess_residual(RoundedResidual of, int64_t node)
{
    const double *block = matrix_block(&of.matrix, matrix_find(&of.matrix, (int32_t)node, (int32_t)node));
    const double *u = of.displacement + 3 * node;
    const double *r = of.residual + 3 * node;
    const double rounding = 1e-15 * fabs(block[0] + block[4] + block[8]) * sqrt(double_dot(u, u));
    const double excess = sqrt(double_dot(r, r)) - rounding;
    return excess < 0 ? 0 : excess * excess;
}

#endif
