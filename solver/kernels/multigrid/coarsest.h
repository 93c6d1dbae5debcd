/* The inverse of the coarsest matrix, dense and in double precision. */
#ifndef SOLVER_KERNELS_MULTIGRID_COARSEST_H
#define SOLVER_KERNELS_MULTIGRID_COARSEST_H

#include "solver/kernels/multigrid/sliced.h"

typedef struct {
    ScaledMatrix source;
    int size;
    double *dense;
} Densifying;

/* The shift keeps unknowns that repeat each other from amplifying the cycle's rounding. */
PORTABLE void densify_rows(Densifying of, int64_t row)
{
    TileRow tiles;
    tile_row_open(&of.source, (int32_t)row, &tiles);
    for (int32_t index = 0; index < tiles.tile_count; index++) {
        double tile[9];
        const int64_t column = tile_row_read(&of.source, &tiles, index, tile);
        UNROLL
        for (int k = 0; k < 9; k++)
            of.dense[(3 * row + k / 3) * of.size + 3 * column + k % 3] = tile[k];
    }
    for (int i = 0; i < 3; i++)
        of.dense[(3 * row + i) * (of.size + 1)] += 1e-10;
}

typedef struct {
    int size, pivot;
    const double *before;
    double *after;
} Elimination;

/* One pivot of Gauss-Jordan inversion, which needs no exchanges on a definite matrix. A row has WARP_LANES indices. */
PORTABLE void eliminate(Elimination of, int64_t index)
{
    const int64_t row = index / WARP_LANES;
    const double *pivot_row = of.before + (int64_t)of.pivot * of.size;
    const double *before = of.before + row * of.size;
    const double kept = row != of.pivot;
    const double factor = (row == of.pivot ? 1 : -before[of.pivot]) / pivot_row[of.pivot];
    for (int column = (int)(index % WARP_LANES); column < of.size; column += WARP_LANES)
        of.after[row * of.size + column] = kept * before[column] + factor * pivot_row[column];
    if (index % WARP_LANES == of.pivot % WARP_LANES)
        of.after[row * of.size + of.pivot] = factor;
}

typedef struct {
    int size;
    const double *inverse;
    const Triple *x;
    Triple *y;
} DenseProduct;

/* A row has WARP_LANES indices. */
PORTABLE void multiply_dense(DenseProduct of, int64_t index)
{
    const int64_t row = index / WARP_LANES;
    double sum = 0;
    for (int column = (int)(index % WARP_LANES); column < of.size; column += WARP_LANES)
        sum += of.inverse[row * of.size + column] * (double)of.x[column / 3].axes[column % 3];
    sum = sum_over_team(sum, WARP_LANES);
    if (index % WARP_LANES == 0)
        of.y[row / 3].axes[row % 3] = (float)sum;
}

#endif
