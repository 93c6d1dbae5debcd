/* W = c10 (J^(-2/3) I1 - 3) + c01 (J^(-4/3) I2 - 3) + bulk / 2 (J - 1)^2, where shear = 2 (c10 + c01). */
#ifndef SOLVER_PHYSICS_LAWS_MOONEY_RIVLIN_H
#define SOLVER_PHYSICS_LAWS_MOONEY_RIVLIN_H

#include "solver/physics/laws/neo_hookean.h"

enum { PARAMETER_C01 = PARAMETER_OWN };

#define FIRST_INVARIANT_PART(parameters)                                                              \
    {                                                                                                 \
        (parameters)[PARAMETER_SHEAR] - 2 * (parameters)[PARAMETER_C01], (parameters)[PARAMETER_BULK] \
    }

PORTABLE real second_invariant_factor(const real parameters[], real scale, real volume)
{
    const real root = inverse_cbrt(volume);
    return scale * parameters[PARAMETER_C01] * (root * root) * (root * root);
}

/* With e = F F^T - I, the second term has the Kirchhoff stress 2 c01 J^(-4/3) dev((1 + tr e) e - e^2). */
PORTABLE real mooney_rivlin_stress(const real parameters[], const real h[9], real scale, real stress[9])
{
    const real first[] = FIRST_INVARIANT_PART(parameters);
    const Deformation of = deformation_of(h);
    real e[9];
    real kirchhoff[9];
    find_metric_change(h, true, e);
    tensor_times_transpose(e, e, kirchhoff);
    UNROLL
    for (int k = 0; k < 9; k++)
        kirchhoff[k] = (1 + tensor_trace(e)) * e[k] - kirchhoff[k];
    tensor_deviate(kirchhoff);
    tensor_transpose_times(kirchhoff, of.cofactor, e);
    neo_hookean_stress(first, h, scale, stress);
    tensor_add(stress, 2 * second_invariant_factor(parameters, scale, of.volume) * reciprocal(of.volume), e);
    return of.volume;
}

BULKY real mooney_rivlin_energy(const real parameters[], const real h[9])
{
    const real first[] = FIRST_INVARIANT_PART(parameters);
    real e[9];
    find_metric_change(h, true, e);
    const real trace = tensor_trace(e);
    const real excess = 2 * trace + (trace * trace - tensor_contract(e, e)) / 2; /* I2 - 3 */
    const real distortion =
        real_expm1(real_log1p(excess / 3) - (real)(4.0 / 3) * real_log1p(deformation_of(h).dilation));
    return neo_hookean_energy(first, h) + 3 * parameters[PARAMETER_C01] * distortion;
}

/* The slope of I2 is 2 (I1 F - F F^T F). */
BULKY void mooney_rivlin_tangent(const real parameters[], const real h[9], real scale, Tangent tangent)
{
    const real identity[9] = TENSOR_IDENTITY;
    const real first[] = FIRST_INVARIANT_PART(parameters);
    const Deformation of = deformation_of(h);
    const real factor = second_invariant_factor(parameters, scale, of.volume);
    const real per_volume = factor * (real)(4.0 / 3) / of.volume;
    const real i2 = tensor_contract(of.cofactor, of.cofactor);
    real left[9];
    real right[9];
    real slope[9];
    tensor_times_transpose(of.f, of.f, left);
    tensor_transpose_times(of.f, of.f, right);
    tensor_transpose_times(left, of.f, slope);
    UNROLL
    for (int k = 0; k < 9; k++)
        slope[k] = 2 * (tensor_trace(left) * of.f[k] - slope[k]);
    neo_hookean_tangent(first, h, scale, tangent);
    tangent_add_outer(tangent, 4 * factor, of.f, of.f);
    tangent_add_unit(tangent, 2 * factor * tensor_trace(left));
    tangent_add_carried(tangent, -2 * factor, right);
    tangent_add_between(tangent, -2 * factor, left, identity);
    tangent_add_swapped(tangent, -2 * factor, of.f);
    tangent_add_outer(tangent, -per_volume, slope, of.cofactor);
    tangent_add_outer(tangent, -per_volume, of.cofactor, slope);
    tangent_add_outer(tangent, per_volume * (real)(7.0 / 3) * i2 / of.volume, of.cofactor, of.cofactor);
    tangent_add_cofactor(tangent, -per_volume * i2, of.f);
}

#endif
