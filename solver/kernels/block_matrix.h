#ifndef SOLVER_KERNELS_BLOCK_MATRIX_H
#define SOLVER_KERNELS_BLOCK_MATRIX_H

#include "base/tensor.h"

/* A square sparse matrix of 3 x 3 blocks, with one block row for each node. A block lies by columns, since cuSPARSE
 * multiplies those in 0.6 of the time. */
typedef struct {
    int32_t row_count, block_count;
    const int32_t *row_start; /* [row_count + 1] */
    const int32_t *columns;   /* [block_count], rising within a row */
    double *values;           /* [block_count][9] */
} BlockMatrix;

PORTABLE int block_place(int row, int column)
{
    return 3 * column + row;
}

/* That of entry k of a row-major tensor. */
PORTABLE int block_place_of(int k)
{
    return block_place(k / 3, k % 3);
}

PORTABLE int32_t matrix_find(const BlockMatrix *matrix, int32_t row, int32_t column)
{
    return find_sorted(matrix->columns, matrix->row_start[row], matrix->row_start[row + 1], column);
}

PORTABLE double *matrix_block(const BlockMatrix *matrix, int32_t index)
{
    return matrix->values + 9 * (int64_t)index;
}

#endif
