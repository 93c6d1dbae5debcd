/* The `mixed` formulation. The law has no bulk modulus, and the pressure comes from the element's dilation, projected
 * on to constants in a linear element and on to linear functions in a quadratic one. With constants alone a
 * quadratic element would have three modes without energy: those that dilate linearly and distort nothing.
 *
 * The projection has the basis 1 and L^-1 (xi - centre), where L L^T is the covariance of the natural coordinates over
 * the volume, so that it is orthonormal. Mixed tet4 has its pressure at the nodes, and is found elsewhere. */
#ifndef SOLVER_PHYSICS_FORMULATIONS_MIXED_H
#define SOLVER_PHYSICS_FORMULATIONS_MIXED_H

#include "solver/physics/kinematics.h"
#include "solver/physics/laws/parameters.h"

PORTABLE int pressure_count(int node_count)
{
    return node_count > 8 ? 4 : 1;
}

/* First sums over the points, and then means. */
typedef struct {
    real volume;
    real dilations[4]; /* in the basis */
    real centre[3];
    real spread[6]; /* a lower triangle: the second moments, and then L with its diagonal inverted */
} Projection;

PORTABLE void projection_add(int count, const real natural[3], real volume, real dilation, Projection *sum)
{
    sum->volume += volume;
    sum->dilations[0] += volume * dilation;
    UNROLL
    for (int k = 0; k < 9; k++) {
        if (count > 1 && k % 3 <= k / 3)
            sum->spread[triangle_place(k / 3, k % 3)] += volume * natural[k / 3] * natural[k % 3];
        if (count > 1 && k < 3) {
            sum->centre[k] += volume * natural[k];
            sum->dilations[1 + k] += volume * natural[k] * dilation;
        }
    }
}

/* x = L^-1 x */
PORTABLE void projection_whiten(const Projection *of, real x[3])
{
    x[0] *= of->spread[0];
    x[1] = (x[1] - of->spread[1] * x[0]) * of->spread[2];
    x[2] = (x[2] - of->spread[3] * x[0] - of->spread[4] * x[1]) * of->spread[5];
}

PORTABLE void projection_finish(int count, Projection *of)
{
    const real inverse = reciprocal(of->volume);
    real *l = of->spread;
    of->dilations[0] *= inverse;
    if (count == 1)
        return;
    UNROLL
    for (int k = 0; k < 3; k++) {
        of->centre[k] *= inverse;
        of->dilations[1 + k] = of->dilations[1 + k] * inverse - of->centre[k] * of->dilations[0];
    }
    UNROLL
    for (int k = 0; k < 9; k++)
        if (k % 3 <= k / 3)
            l[triangle_place(k / 3, k % 3)] =
                l[triangle_place(k / 3, k % 3)] * inverse - of->centre[k / 3] * of->centre[k % 3];
    l[0] = reciprocal(square_root(l[0]));
    l[1] *= l[0];
    l[3] *= l[0];
    l[2] = reciprocal(square_root(l[2] - l[1] * l[1]));
    l[4] = (l[4] - l[3] * l[1]) * l[2];
    l[5] = reciprocal(square_root(l[5] - l[3] * l[3] - l[4] * l[4]));
    projection_whiten(of, of->dilations + 1);
}

PORTABLE void projection_basis(const Projection *of, const real natural[3], real basis[4])
{
    basis[0] = 1;
    UNROLL
    for (int k = 0; k < 3; k++)
        basis[1 + k] = natural[k] - of->centre[k];
    projection_whiten(of, basis + 1);
}

PORTABLE real pressure_modulus(const real parameters[], int index)
{
    return parameters[index ? PARAMETER_BULK_SLOPE : PARAMETER_BULK_APART];
}

/* The mean stress at a point, positive in tension. */
PORTABLE real projected_hydrostatic_stress(int count, const real parameters[], const Projection *of,
                                           const real natural[3])
{
    real basis[4];
    if (count == 1)
        return pressure_modulus(parameters, 0) * of->dilations[0];
    projection_basis(of, natural, basis);
    return pressure_modulus(parameters, 0) * of->dilations[0] +
           pressure_modulus(parameters, 1) * vector_dot(of->dilations + 1, basis + 1);
}

#endif
