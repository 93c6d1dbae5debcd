/* Hooke's law at small strain. */
#ifndef SOLVER_PHYSICS_LAWS_LINEAR_ELASTIC_H
#define SOLVER_PHYSICS_LAWS_LINEAR_ELASTIC_H

#include "solver/physics/kinematics.h"
#include "solver/physics/laws/parameters.h"
#include "solver/physics/laws/tangent.h"

PORTABLE real lame_modulus(const real parameters[])
{
    return parameters[PARAMETER_BULK] - (real)(2.0 / 3) * parameters[PARAMETER_SHEAR];
}

PORTABLE real linear_elastic_stress(const real parameters[], const real h[9], real scale, real stress[9])
{
    const real shear = scale * parameters[PARAMETER_SHEAR];
    const real diagonal = scale * lame_modulus(parameters) * tensor_trace(h);
    UNROLL
    for (int k = 0; k < 9; k++) {
        stress[k] = shear * (h[k] + h[k % 3 * 3 + k / 3]);
        if (k % 4 == 0)
            stress[k] += diagonal;
    }
    return 1;
}

BULKY real linear_elastic_energy(const real parameters[], const real h[9])
{
    real stress[9];
    linear_elastic_stress(parameters, h, (real)0.5, stress);
    return tensor_contract(stress, h);
}

BULKY void linear_elastic_tangent(const real parameters[], const real h[9], real scale, Tangent tangent)
{
    const real identity[9] = TENSOR_IDENTITY;
    (void)h;
    tangent_add_unit(tangent, scale * parameters[PARAMETER_SHEAR]);
    tangent_add_swapped(tangent, scale * parameters[PARAMETER_SHEAR], identity);
    tangent_add_outer(tangent, scale * lame_modulus(parameters), identity, identity);
}

/* The stiffness between nodes a and b, from the integral of grad N_a (x) grad N_b over the element. */
PORTABLE void linear_elastic_block(const real parameters[], const real overlap[9], real block[9])
{
    const real shear = parameters[PARAMETER_SHEAR];
    const real lame = lame_modulus(parameters);
    UNROLL
    for (int k = 0; k < 9; k++) {
        block[k] = lame * overlap[k] + shear * overlap[k % 3 * 3 + k / 3];
        if (k % 4 == 0)
            block[k] += shear * tensor_trace(overlap);
    }
}

#endif
