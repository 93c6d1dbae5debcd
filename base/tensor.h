/* Vectors of three and row-major 3 x 3 matrices. */
#ifndef BASE_TENSOR_H
#define BASE_TENSOR_H

#include "base/real.h"

PORTABLE real vector_dot(const real a[3], const real b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

PORTABLE void vector_cross(const real a[3], const real b[3], real product[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

PORTABLE real tensor_trace(const real a[9])
{
    return a[0] + a[4] + a[8];
}

PORTABLE real tensor_contract(const real a[9], const real b[9])
{
    real sum = a[0] * b[0];
    UNROLL
    for (int k = 1; k < 9; k++)
        sum += a[k] * b[k];
    return sum;
}

/* The determinant times the transposed inverse. Returns the determinant. */
PORTABLE real tensor_cofactor(const real a[9], real cofactor[9])
{
    vector_cross(a + 3, a + 6, cofactor);
    vector_cross(a + 6, a, cofactor + 3);
    vector_cross(a, a + 3, cofactor + 6);
    return vector_dot(a, cofactor);
}

/* a times the transpose of b. */
PORTABLE void tensor_times_transpose(const real a[9], const real b[9], real product[9])
{
    UNROLL
    for (int k = 0; k < 9; k++)
        product[k] = vector_dot(a + k / 3 * 3, b + k % 3 * 3);
}

/* The transpose of a times b. */
PORTABLE void tensor_transpose_times(const real a[9], const real b[9], real product[9])
{
    UNROLL
    for (int k = 0; k < 9; k++)
        product[k] = a[k / 3] * b[k % 3] + a[3 + k / 3] * b[3 + k % 3] + a[6 + k / 3] * b[6 + k % 3];
}

#endif
