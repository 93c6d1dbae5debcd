/* A nodal field of a trilinear hexahedron, written in modes: 0 to 2 go with the natural coordinates, 3 to 5 with the
 * product of the other two, and 6 with all three. */
#ifndef SOLVER_PHYSICS_FORMULATIONS_REDUCED_HEX_MODES_H
#define SOLVER_PHYSICS_FORMULATIONS_REDUCED_HEX_MODES_H

#include "base/tensor.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the indices
#define FOR_MODES(mode, axis, count)           \
    UNROLL                                     \
    for (int mode = 0; mode < (count); mode++) \
        UNROLL                                 \
    for (int axis = 0; axis < 3; axis++)
// NOLINTEND(bugprone-macro-parentheses)

enum { HEX_MODES = 7, VOLUME_MODES = 6, HEX_UNKNOWNS = 24 };

/* A corner's or a mode's place in the Walsh-Hadamard transform: one bit for each axis. */
PORTABLE int corner_bits(int corner)
{
    return corner ^ (corner >> 1 & 1);
}

PORTABLE int mode_bits(int mode)
{
    return mode < 3 ? 1 << mode : mode < 6 ? 7 - (1 << (mode - 3)) : 7;
}

/* From corners to modes, or its transpose. */
PORTABLE void walsh_transform(real values[8][3], bool transposed)
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        FOR_MODES (low, i, 8) {
            const int high = low | 1 << axis;
            if (high == low)
                continue;
            const real first = values[low][i];
            const real second = values[high][i];
            values[low][i] = transposed ? first - second : first + second;
            values[high][i] = transposed ? first + second : second - first;
        }
}

/* They are eight times the coefficients. */
PORTABLE void corners_to_modes(const real corners[][3], real modes[HEX_MODES][3])
{
    real values[8][3];
    FOR_MODES (a, i, 8)
        values[corner_bits(a)][i] = corners[a][i];
    walsh_transform(values, false);
    FOR_MODES (m, i, HEX_MODES)
        modes[m][i] = values[mode_bits(m)][i];
}

PORTABLE void modes_to_corners(const real modes[HEX_MODES][3], real corners[][3])
{
    real values[8][3] = {{0}};
    FOR_MODES (m, i, HEX_MODES)
        values[mode_bits(m)][i] = modes[m][i];
    walsh_transform(values, true);
    FOR_MODES (a, i, 8)
        corners[a][i] = values[corner_bits(a)][i];
}

/* 64 times the volume is v = [X0, X1, X2] + the sum over k of [X_k, Y_k+2, Y_k+1] / 3, where Y are modes 3 to 5.
 * This is bilinear, and with both arguments X it is dv/dX. */
PORTABLE void volume_slopes(const real a[][3], const real b[][3], real slopes[VOLUME_MODES][3])
{
    UNROLL
    for (int k = 0; k < 3; k++) {
        const int next = (k + 1) % 3;
        const int last = (k + 2) % 3;
        real parts[3][3];
        vector_cross(a[next], b[last], slopes[k]);
        vector_cross(a[3 + last], b[3 + next], parts[0]);
        vector_cross(a[3 + last], b[next], parts[1]);
        vector_cross(a[last], b[3 + next], parts[2]);
        UNROLL
        for (int i = 0; i < 3; i++) {
            slopes[k][i] += (real)(1.0 / 3) * parts[0][i];
            slopes[3 + k][i] = (real)(1.0 / 3) * (parts[1][i] + parts[2][i]);
        }
    }
}

PORTABLE real modes_dot(const real a[][3], const real b[][3], int count)
{
    real sum = 0;
    FOR_MODES (m, i, count)
        sum += a[m][i] * b[m][i];
    return sum;
}

PORTABLE real modes_volume(const real x[][3])
{
    real normal[3];
    real warped = 0;
    UNROLL
    for (int k = 0; k < 3; k++) {
        vector_cross(x[3 + (k + 2) % 3], x[3 + (k + 1) % 3], normal);
        warped += vector_dot(x[k], normal);
    }
    vector_cross(x[1], x[2], normal);
    return vector_dot(x[0], normal) + (real)(1.0 / 3) * warped;
}

#endif
