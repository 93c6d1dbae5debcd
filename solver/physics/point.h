/* What happens at one quadrature point, whatever the element.
 * Row j of `dx` and of `du` is the derivative of position and of displacement along natural coordinate j. */
#ifndef SOLVER_PHYSICS_POINT_H
#define SOLVER_PHYSICS_POINT_H

#include "solver/physics/formulations/mixed.h"
#include "solver/physics/laws/response.h"

/* Gives H and the cofactor of dx. Returns the determinant of dx. */
PORTABLE real point_gradient(const real dx[9], const real du[9], real cofactor[9], real h[9])
{
    const real determinant = tensor_cofactor(dx, cofactor);
    const real inverse = reciprocal(determinant);
    tensor_transpose_times(du, cofactor, h);
    UNROLL
    for (int k = 0; k < 9; k++)
        h[k] *= inverse;
    return determinant;
}

/* As material_stress, with the hydrostatic stress of a mixed element. */
PORTABLE real point_stress(Behaviour behaviour, const real parameters[], real hydrostatic, const real h[9],
                           StateVariables variables, real scale, real stress[9])
{
    const real volume_ratio = material_stress(behaviour, parameters, h, variables, scale, stress);
    if (behaviour.formulation == FORMULATION_MIXED) {
        real slope[9];
        find_dilation_slope(behaviour.law, h, slope);
        tensor_add(stress, scale * hydrostatic, slope);
    }
    return volume_ratio;
}

PORTABLE void point_project(Law law, int pressure_count, const real natural[3], const real dx[9], const real du[9],
                            real weight, Projection *sum)
{
    real cofactor[9];
    real h[9];
    const real determinant = point_gradient(dx, du, cofactor, h);
    projection_add(pressure_count, natural, weight * determinant, dilation_of(law, h), sum);
}

/* The point adds to node a the internal force sum over j of dN_a/dj times row j of `flux`.
 * Returns whether the point is still the right way out. */
PORTABLE bool point_flux(Behaviour behaviour, const real parameters[], real hydrostatic, StateVariables variables,
                         const real dx[9], const real du[9], real weight, real flux[9])
{
    real cofactor[9];
    real h[9];
    real stress[9];
    point_gradient(dx, du, cofactor, h);
    const real volume_ratio = point_stress(behaviour, parameters, hydrostatic, h, variables, weight, stress);
    tensor_times_transpose(cofactor, stress, flux);
    return volume_ratio > 0;
}

/* The matrix that turns natural gradients into spatial ones, times the root of the point's volume: the
 * product of two such gradients is then the point's share of their integral. */
PORTABLE void point_metric(const real dx[9], real weight, real metric[9])
{
    const real determinant = tensor_cofactor(dx, metric);
    const real scale = square_root(weight * reciprocal(determinant));
    UNROLL
    for (int k = 0; k < 9; k++)
        metric[k] *= scale;
}

/* The rows of a flux or a metric, weighted by a node's natural gradient: its force or spatial gradient. */
PORTABLE void point_transform(const real rows[9], const real natural[3], real result[3])
{
    UNROLL
    for (int i = 0; i < 3; i++)
        result[i] = natural[0] * rows[i] + natural[1] * rows[3 + i] + natural[2] * rows[6 + i];
}

#endif
