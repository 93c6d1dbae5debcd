/* The matrices of a multigrid hierarchy while it is set up. A node has three unknowns, or six once it stands for
 * an aggregate: its translation and its rotation. */
#ifndef SOLVER_KERNELS_MULTIGRID_NODAL_MATRIX_H
#define SOLVER_KERNELS_MULTIGRID_NODAL_MATRIX_H

#include "solver/kernels/pattern.h"
#include "solver/kernels/vectors.h"

enum { MOST_UNKNOWNS = 6 };

/* Each entry is a block. Those of a level's own matrix lie by columns, as in a BlockMatrix, and the others by rows. A
 * transposed matrix borrows the values of its source. */
typedef struct {
    Pattern pattern;
    int height, width;
    bool single;
    void *values;
    const int32_t *source_entries; /* NULL unless it is transposed */
} NodalMatrix;

typedef struct {
    int64_t first;
    int row_stride, column_stride;
} BlockPlace;

/* Of a level's own matrix, which is in double precision, or of a prolongator or a restrictor. */
PORTABLE BlockPlace nodal_block(const NodalMatrix *matrix, int32_t entry)
{
    const bool transposed = matrix->source_entries;
    const bool by_columns = transposed || !matrix->single;
    const BlockPlace place = {(int64_t)(transposed ? matrix->source_entries[entry] : entry) * matrix->height *
                                  matrix->width,
                              by_columns ? 1 : matrix->width, by_columns ? matrix->height : 1};
    return place;
}

PORTABLE double nodal_value(const NodalMatrix *matrix, BlockPlace place, int row, int column)
{
    return load_real(matrix->values, matrix->single,
                     place.first + (row * place.row_stride + column * place.column_stride));
}

/* For a square matrix of doubles. NULL for a node that nothing couples with. */
PORTABLE const double *nodal_diagonal(const NodalMatrix *matrix, int32_t node)
{
    const int64_t entry = pattern_find(&matrix->pattern, node, node);
    return entry == NO_ENTRY ? 0 : (const double *)matrix->values + entry * matrix->width * matrix->width;
}

/* Loops over the unknowns of a node, in a way that lets arrays stay in registers. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the index
#define FOR_UNKNOWNS(index, count)                      \
    UNROLL                                              \
    for (int index = 0; index < MOST_UNKNOWNS; index++) \
        if (index < 3 || (count) > 3)
// NOLINTEND(bugprone-macro-parentheses)

/* The cycle works on S A S^T, where the inverse of S is the Cholesky factor of a node's diagonal block. That
 * spares the smoother its diagonal, and keeps single precision in range in any units. */
typedef struct {
    NodalMatrix matrix;
    double *scales, *factors; /* for each node, S and the transpose of its inverse */
} Scaling;

/* Unknowns may repeat each other, as the rotations of a row of nodes do, or move nothing at all. */
PORTABLE double regular_diagonal(const double *block, int size, int row)
{
    const int first = row / 3 * 3 * (size + 1);
    return block[row * (size + 1)] + 1e-7 * (block[first] + block[first + size + 1] + block[first + 2 * (size + 1)]);
}

PORTABLE void scale_node(Scaling of, int64_t node)
{
    const int size = of.matrix.width;
    const double *block = nodal_diagonal(&of.matrix, (int32_t)node);
    double *upper = of.factors + node * size * size;
    double *scale = of.scales + node * size * size;
    for (int i = 0; block && i < size; i++) {
        double pivot = regular_diagonal(block, size, i);
        for (int j = 0; j < i; j++) {
            double sum = block[i * size + j];
            for (int k = 0; k < j; k++)
                sum -= upper[k * size + i] * upper[k * size + j];
            upper[j * size + i] = sum * scale[j * size + j];
            pivot -= upper[j * size + i] * upper[j * size + i];
        }
        const double inverse = pivot > 0 ? 1 / sqrt(pivot) : 0;
        upper[i * size + i] = pivot * inverse;
        scale[i * size + i] = inverse;
        for (int j = 0; j < i; j++) {
            double sum = 0;
            for (int k = j; k < i; k++)
                sum -= upper[k * size + i] * scale[k * size + j];
            scale[i * size + j] = sum * inverse;
        }
    }
}

/* left M right^T, where `left` and `right` have a square block for each node. */
typedef struct {
    NodalMatrix matrix;
    const double *left, *right;
} ScaledMatrix;

/* Three rows of such a matrix, which is read in tiles of 3 x 3. */
typedef struct {
    int32_t first_entry, tile_count;
    double left[3][MOST_UNKNOWNS];
} TileRow;

PORTABLE int32_t tile_row_length(const NodalMatrix *matrix, int32_t row)
{
    return pattern_length(&matrix->pattern, row >> (matrix->height > 3)) << (matrix->width > 3);
}

PORTABLE void tile_row_open(const ScaledMatrix *of, int32_t row, TileRow *tiles)
{
    const int height = of->matrix.height;
    tiles->first_entry = of->matrix.pattern.row_start[row >> (height > 3)];
    tiles->tile_count = tile_row_length(&of->matrix, row);
    FOR_UNKNOWNS (r, height) {
        UNROLL
        for (int i = 0; i < 3; i++)
            tiles->left[i][r] = of->left[(3 * (int64_t)row + i) * height + r];
    }
}

/* Returns the tile's column. */
PORTABLE int32_t tile_row_read(const ScaledMatrix *of, const TileRow *tiles, int32_t index, double tile[9])
{
    const int width = of->matrix.width;
    const int wide = width > 3;
    const int32_t entry = tiles->first_entry + (index >> wide);
    const int32_t column = (of->matrix.pattern.columns[entry] << wide) + (index & wide);
    const BlockPlace place = nodal_block(&of->matrix, entry);
    const double *right = of->right + 3 * (int64_t)column * width;
    UNROLL
    for (int k = 0; k < 9; k++)
        tile[k] = 0;
    FOR_UNKNOWNS (c, width) {
        double sum[3] = {0, 0, 0};
        FOR_UNKNOWNS (r, of->matrix.height) {
            const double value = nodal_value(&of->matrix, place, r, c);
            UNROLL
            for (int i = 0; i < 3; i++)
                sum[i] += tiles->left[i][r] * value;
        }
        UNROLL
        for (int k = 0; k < 9; k++)
            tile[k] += sum[k / 3] * right[k % 3 * width + c];
    }
    return column;
}

#endif
