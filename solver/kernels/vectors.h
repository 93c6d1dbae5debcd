/* Kernels over the entries of vectors. */
#ifndef SOLVER_KERNELS_VECTORS_H
#define SOLVER_KERNELS_VECTORS_H

#include "base/hash.h"

/* For arrays in a precision that is chosen at run time. */
PORTABLE double load_real(const void *array, bool single, int64_t i)
{
    return single ? (double)((const float *)array)[i] : ((const double *)array)[i];
}

/* A node's three values, whose loads need not wait for each other. */
PORTABLE void load_vector(const void *array, bool single, int64_t node, double vector[3])
{
    for (int i = 0; i < 3 && single; i++)
        vector[i] = (double)((const float *)array)[3 * node + i];
    for (int i = 0; i < 3 && !single; i++)
        vector[i] = ((const double *)array)[3 * node + i];
}

PORTABLE void store_real(void *array, bool single, int64_t i, double value)
{
    if (single)
        ((float *)array)[i] = (float)value;
    else
        ((double *)array)[i] = value;
}

/* y = a x + b y */
typedef struct {
    double a;
    const double *x;
    double b;
    double *y;
} Combination;

PORTABLE void combine(Combination of, int64_t i)
{
    of.y[i] = of.a * of.x[i] + of.b * of.y[i];
}

PORTABLE double combine_and_square(Combination of, int64_t i)
{
    combine(of, i);
    return of.y[i] * of.y[i];
}

typedef struct {
    const double *x, *y;
} VectorPair;

PORTABLE double dot(VectorPair of, int64_t i)
{
    return of.x[i] * of.y[i];
}

PORTABLE double add_up(VectorPair of, int64_t i)
{
    return of.x[i];
}

PORTABLE double largest_product(VectorPair of, int64_t i)
{
    return fabs(of.x[i] * of.y[i]);
}

typedef struct {
    bool single;
    const void *values;
} Reals;

PORTABLE double largest_real(Reals of, int64_t i)
{
    return fabs(load_real(of.values, of.single, i));
}

typedef struct {
    double length;
    const double *direction, *image; /* the image is the matrix times the direction */
    double *solution, *residual;
} Descent;

/* Returns the square of the new residual. */
PORTABLE double descend(Descent by, int64_t i)
{
    const double residual = by.residual[i] - by.length * by.image[i];
    by.solution[i] += by.length * by.direction[i];
    by.residual[i] = residual;
    return residual * residual;
}

typedef struct {
    const uint32_t *words;
} Words;

/* The sum changes with any bit of the array. The terms are small integers, so none is lost to rounding. */
PORTABLE double digest(Words of, int64_t i)
{
    return (double)(hash_mix(hash_mix((uint64_t)i) + of.words[i]) >> 46);
}

#endif
