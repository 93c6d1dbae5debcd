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

enum { PANEL = 3 }; /* pivots in one launch, which takes longer to start than to run */

typedef struct {
    int size, pivot; /* the first of the panel */
    const double *before;
    double *after;
} Elimination;

/* Gauss-Jordan inversion needs no exchanges on a definite matrix. This takes the pivots through their own block and
 * one more row, which is left with the multiples of the pivots' rows that it gains. */
PORTABLE void eliminate_panel(double panel[PANEL + 1][PANEL])
{
    UNROLL
    for (int p = 0; p < PANEL; p++) {
        const double inverse = 1 / panel[p][p];
        UNROLL
        for (int c = 0; c < PANEL; c++)
            panel[p][c] = c == p ? inverse : inverse * panel[p][c];
        UNROLL
        for (int r = 0; r <= PANEL; r++) {
            const double factor = panel[r][p];
            UNROLL
            for (int c = 0; c < PANEL; c++)
                if (r != p)
                    panel[r][c] = (c == p ? 0 : panel[r][c]) - factor * panel[p][c];
        }
    }
}

/* A row has WARP_LANES indices. That of a pivot comes out of the panel as its row of the inverse, if it goes in as
 * that of the negative identity. */
PORTABLE void eliminate(Elimination of, int64_t index)
{
    const int64_t row = index / WARP_LANES;
    const int64_t size = of.size;
    const double *pivot_rows = of.before + of.pivot * size;
    const double *before = of.before + row * size;
    const bool is_pivot = row >= of.pivot && row < of.pivot + PANEL;
    const double kept = !is_pivot;
    double panel[PANEL + 1][PANEL];
    UNROLL
    for (int c = 0; c < PANEL; c++) {
        UNROLL
        for (int r = 0; r < PANEL; r++)
            panel[r][c] = pivot_rows[r * size + of.pivot + c];
        panel[PANEL][c] = is_pivot ? -(double)(row == of.pivot + c) : before[of.pivot + c];
    }
    eliminate_panel(panel);
    const double *factors = panel[PANEL];
    for (int column = (int)(index % WARP_LANES); column < size; column += WARP_LANES)
        of.after[row * size + column] = kept * before[column] + factors[0] * pivot_rows[column] +
                                        factors[1] * pivot_rows[size + column] +
                                        factors[2] * pivot_rows[2 * size + column];
    UNROLL
    for (int c = 0; c < PANEL; c++)
        if (index % WARP_LANES == (of.pivot + c) % WARP_LANES)
            of.after[row * size + of.pivot + c] = factors[c];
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
