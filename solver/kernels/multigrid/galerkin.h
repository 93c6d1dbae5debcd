/* The coarse matrix P^T (A P), in double precision. Each index sums three rows of one block, in a fixed order.
 * A P is several times the size of the result, so only a window of its entries exists at a time. */
#ifndef SOLVER_KERNELS_MULTIGRID_GALERKIN_H
#define SOLVER_KERNELS_MULTIGRID_GALERKIN_H

#include "solver/kernels/multigrid/nodal_matrix.h"

typedef struct {
    NodalMatrix fine, prolongator, restrictor, image, coarse;
    int32_t first, end; /* the window; image.values starts with it */
} Galerkin;

/* The sizes are constants at each call, so that the loops unroll. */
PORTABLE void sum_image(const Galerkin *of, int64_t index, int size, int width)
{
    const int32_t entry = of->first + (int32_t)(index / (size / 3));
    const int64_t first_row = index % (size / 3) * 3;
    const int32_t node = pattern_row_of(&of->image.pattern, entry);
    const int32_t column = of->image.pattern.columns[entry];
    double sum[3][MOST_UNKNOWNS] = {{0}};
    for (int64_t e = of->fine.pattern.row_start[node]; e < of->fine.pattern.row_start[node + 1]; e++) {
        const int64_t found = pattern_find(&of->prolongator.pattern, of->fine.pattern.columns[e], column);
        if (found == NO_ENTRY)
            continue;
        const double *left = (const double *)of->fine.values + (e * size + first_row) * size;
        const float *right = (const float *)of->prolongator.values + found * size * width;
        FOR_UNKNOWNS (k, size)
            FOR_UNKNOWNS (i, 3)
                FOR_UNKNOWNS (j, width)
                    sum[i][j] += left[i * size + k] * (double)right[k * width + j];
    }
    FOR_UNKNOWNS (i, 3)
        FOR_UNKNOWNS (j, width)
            ((double *)of->image.values)[(3 * index + i) * width + j] = sum[i][j];
}

/* Only the lower triangle. */
PORTABLE void sum_coarse(const Galerkin *of, int64_t index, int size, int width)
{
    const Pattern *supports = &of->restrictor.pattern;
    const int32_t entry = (int32_t)(index / (width / 3));
    const int64_t first_row = index % (width / 3) * 3;
    const int32_t row = pattern_row_of(&of->coarse.pattern, entry);
    const int32_t column = of->coarse.pattern.columns[entry];
    const int32_t *image_start = of->image.pattern.row_start;
    const int32_t end = supports->row_start[row + 1];
    if (column > row || image_start[supports->columns[end - 1] + 1] <= of->first)
        return;
    double sum[3][MOST_UNKNOWNS] = {{0}};
    bool touched = false;
    for (int32_t e = supports->row_start[row]; e < end && image_start[supports->columns[e]] < of->end; e++) {
        const int32_t node = supports->columns[e];
        const int64_t found =
            image_start[node + 1] > of->first ? pattern_find(&of->image.pattern, node, column) : NO_ENTRY;
        if (found < of->first || found >= of->end)
            continue;
        const float *left = (const float *)of->prolongator.values +
                            (int64_t)of->restrictor.source_entries[e] * size * width + first_row;
        const double *right = (const double *)of->image.values + (found - of->first) * size * width;
        touched = true;
        FOR_UNKNOWNS (k, size)
            FOR_UNKNOWNS (i, 3)
                FOR_UNKNOWNS (j, width)
                    sum[i][j] += (double)left[k * width + i] * right[k * width + j];
    }
    if (!touched)
        return;
    FOR_UNKNOWNS (i, 3)
        FOR_UNKNOWNS (j, width)
            ((double *)of->coarse.values)[(3 * index + i) * width + j] += sum[i][j];
}

#define WITH_SIZES(function, of, index)                     \
    ((of).fine.width > 3     ? function(&(of), index, 6, 6) \
     : (of).coarse.width > 3 ? function(&(of), index, 3, 6) \
                             : function(&(of), index, 3, 3))

PORTABLE void multiply_image(Galerkin of, int64_t index)
{
    WITH_SIZES(sum_image, of, index);
}

PORTABLE void multiply_coarse(Galerkin of, int64_t index)
{
    WITH_SIZES(sum_coarse, of, index);
}

PORTABLE void mirror_block(NodalMatrix of, int64_t entry)
{
    const int size = of.width;
    const int32_t row = pattern_row_of(&of.pattern, (int32_t)entry);
    if (of.pattern.columns[entry] <= row)
        return;
    double *values = (double *)of.values;
    const int64_t source = pattern_find(&of.pattern, of.pattern.columns[entry], row);
    FOR_UNKNOWNS (i, size)
        FOR_UNKNOWNS (j, size)
            values[(entry * size + i) * size + j] = values[(source * size + j) * size + i];
}

#endif
