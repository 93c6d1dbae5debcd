/* Hooke's law at small strain with any symmetric stiffness, whose lower triangle follows PARAMETER_OWN. It takes
 * the strains xx, yy, zz, 2 xy, 2 yz and 2 xz to the stresses. Its inverse follows it. */
#ifndef SOLVER_PHYSICS_LAWS_ORTHOTROPIC_H
#define SOLVER_PHYSICS_LAWS_ORTHOTROPIC_H

#include "solver/physics/laws/linear_elastic.h"

enum { PARAMETER_COMPLIANCE = PARAMETER_OWN + 21 };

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

/* The strain (a b) that a unit stress (c d) causes, each the symmetric product of two vectors. */
BULKY real orthotropic_compliance(const real parameters[], const real a[3], const real b[3], const real c[3],
                                  const real d[3])
{
    real stresses[2][6] = {{0}};
    real sum = 0;
    UNROLL
    for (int k = 0; k < 9; k++) {
        stresses[0][symmetric_place(k)] += (k % 4 == 0 ? 1 : (real)0.5) * a[k / 3] * b[k % 3];
        stresses[1][symmetric_place(k)] += (k % 4 == 0 ? 1 : (real)0.5) * c[k / 3] * d[k % 3];
    }
    UNROLL
    for (int row = 0; row < 6; row++) {
        UNROLL
        for (int column = 0; column < 6; column++)
            sum +=
                stresses[0][row] * parameters[PARAMETER_COMPLIANCE + triangle_place(row, column)] * stresses[1][column];
    }
    return sum;
}

#endif
