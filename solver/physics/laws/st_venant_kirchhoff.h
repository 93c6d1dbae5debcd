/* Hooke's law on the Green strain E: P = F (lame tr E I + 2 shear E). */
#ifndef SOLVER_PHYSICS_LAWS_ST_VENANT_KIRCHHOFF_H
#define SOLVER_PHYSICS_LAWS_ST_VENANT_KIRCHHOFF_H

#include "solver/physics/laws/linear_elastic.h"

/* Gives the second Piola-Kirchhoff stress, and returns its energy. */
PORTABLE real green_stress(const real parameters[], const real h[9], real scale, real stress[9])
{
    real change[9];
    find_metric_change(h, false, change);
    linear_elastic_stress(parameters, change, scale / 2, stress);
    return tensor_contract(stress, change) / 4;
}

PORTABLE real st_venant_kirchhoff_stress(const real parameters[], const real h[9], real scale, real stress[9])
{
    const Deformation of = deformation_of(h);
    real second[9];
    green_stress(parameters, h, scale, second);
    tensor_times_transpose(of.f, second, stress);
    return of.volume;
}

BULKY real st_venant_kirchhoff_energy(const real parameters[], const real h[9])
{
    real second[9];
    return green_stress(parameters, h, 1, second);
}

BULKY void st_venant_kirchhoff_tangent(const real parameters[], const real h[9], real scale, Tangent tangent)
{
    const real identity[9] = TENSOR_IDENTITY;
    const Deformation of = deformation_of(h);
    real second[9];
    real left[9];
    green_stress(parameters, h, scale, second);
    tensor_times_transpose(of.f, of.f, left);
    tangent_add_carried(tangent, 1, second);
    tangent_add_outer(tangent, scale * lame_modulus(parameters), of.f, of.f);
    tangent_add_between(tangent, scale * parameters[PARAMETER_SHEAR], left, identity);
    tangent_add_swapped(tangent, scale * parameters[PARAMETER_SHEAR], of.f);
}

#endif
