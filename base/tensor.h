/* Vectors of three and row-major 3 x 3 matrices. */
#ifndef BASE_TENSOR_H
#define BASE_TENSOR_H

#include "base/real.h"

PORTABLE real vector_dot(const real a[3], const real b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* These two are for what is double whatever the working precision. */
PORTABLE double double_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

PORTABLE double triple_product(const double a[3], const double b[3], const double c[3])
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

PORTABLE void vector_cross(const real a[3], const real b[3], real product[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

/* Returns its length before. A zero vector stays as it is. */
PORTABLE real vector_normalize(real a[3])
{
    const real length = square_root(vector_dot(a, a));
    UNROLL
    for (int i = 0; i < 3; i++)
        a[i] = length > 0 ? a[i] / length : 0;
    return length;
}

// clang-format off
#define TENSOR_IDENTITY {1, 0, 0, 0, 1, 0, 0, 0, 1}
// clang-format on

PORTABLE void tensor_add(real sum[9], real factor, const real a[9])
{
    UNROLL
    for (int k = 0; k < 9; k++)
        sum[k] += factor * a[k];
}

PORTABLE real tensor_trace(const real a[9])
{
    return a[0] + a[4] + a[8];
}

PORTABLE void tensor_deviate(real a[9])
{
    const real mean = (real)(1.0 / 3) * tensor_trace(a);
    a[0] -= mean;
    a[4] -= mean;
    a[8] -= mean;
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

PORTABLE void tensor_times(const real a[9], const real b[9], real product[9])
{
    UNROLL
    for (int k = 0; k < 9; k++)
        product[k] = a[k - k % 3] * b[k % 3] + a[k - k % 3 + 1] * b[3 + k % 3] + a[k - k % 3 + 2] * b[6 + k % 3];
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

/* The tangent of the Jacobi rotation that clears an entry between two diagonal ones. */
PORTABLE real jacobi_tangent(real first, real second, real between)
{
    const real gap = second - first;
    const real size = (gap < 0 ? -gap : gap) + square_root(gap * gap + 4 * between * between);
    return size > 0 ? (gap < 0 ? -2 : 2) * between / size : 0;
}

/* Turns a symmetric tensor to its principal directions, which become the rows of `axes`. Only its diagonal is
 * then of use. Jacobi's method does not mind equal eigenvalues. */
PORTABLE void tensor_diagonalize(real a[9], real axes[9])
{
    real between[3] = {a[5], a[2], a[1]}; /* each is between the two other axes */
    UNROLL
    for (int k = 0; k < 9; k++)
        axes[k] = (real)(k % 4 == 0);
    KEEP_ROLLED
    for (int sweep = 0; sweep < (sizeof(real) == sizeof(float) ? 4 : 5); sweep++) {
        UNROLL
        for (int64_t r = 0; r < 3; r++) {
            const int64_t p = (r + 1) % 3;
            const int64_t q = (r + 2) % 3;
            const real t = jacobi_tangent(a[4 * p], a[4 * q], between[r]);
            const real c = reciprocal(square_root(1 + t * t));
            const real with_p = between[q];
            a[4 * p] -= t * between[r];
            a[4 * q] += t * between[r];
            between[r] = 0;
            between[q] = c * (with_p - t * between[p]);
            between[p] = c * (between[p] + t * with_p);
            UNROLL
            for (int i = 0; i < 3; i++) {
                const real along_p = axes[3 * p + i];
                axes[3 * p + i] = c * (along_p - t * axes[3 * q + i]);
                axes[3 * q + i] = c * (axes[3 * q + i] + t * along_p);
            }
        }
    }
}

#endif
