/* Hooke's law at small strain with any symmetric stiffness, whose lower triangle follows PARAMETER_OWN. It takes
 * the strains xx, yy, zz, 2 xy, 2 yz and 2 xz to the stresses. */
#ifndef SOLVER_PHYSICS_ORTHOTROPIC_H
#define SOLVER_PHYSICS_ORTHOTROPIC_H

#include "solver/physics/linear_elastic.h"

PORTABLE real stiffness_entry(const real parameters[], int row, int column)
{
    return parameters[PARAMETER_OWN + triangle_place(symmetric_place(row), symmetric_place(column))];
}

PORTABLE real orthotropic_stress(const real parameters[], const real h[9], real scale, real stress[9])
{
    FOR_TANGENT (r, c)
        stress[r] = (c ? stress[r] : 0) + stiffness_entry(parameters, r, c) * (scale * h[c]);
    return 1;
}

BULKY real orthotropic_energy(const real parameters[], const real h[9])
{
    real stress[9];
    orthotropic_stress(parameters, h, (real)0.5, stress);
    return tensor_contract(stress, h);
}

BULKY void orthotropic_tangent(const real parameters[], const real h[9], real scale, Tangent tangent)
{
    (void)h;
    FOR_TANGENT (r, c)
        tangent[r][c] += scale * stiffness_entry(parameters, r, c);
}

#endif
