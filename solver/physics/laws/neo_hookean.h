/* W = shear / 2 (J^(-2/3) I1 - 3) + bulk / 2 (J - 1)^2 */
#ifndef SOLVER_PHYSICS_LAWS_NEO_HOOKEAN_H
#define SOLVER_PHYSICS_LAWS_NEO_HOOKEAN_H

#include "solver/physics/kinematics.h"
#include "solver/physics/laws/parameters.h"
#include "solver/physics/laws/tangent.h"

/* P = a F + b cof F, where cof F = (1 + tr H) I - H^T + cof H. The parts along I nearly cancel, so their
 * sum is written out in small quantities. */
PORTABLE real neo_hookean_stress(const real parameters[], const real h[9], real scale, real stress[9])
{
    Invariants of;
    find_invariants(h, &of);
    const real root = inverse_cbrt(1 + of.dilation);
    const real a = scale * parameters[PARAMETER_SHEAR] * (root * root);
    const real a_over_j = a * root * (root * root);
    const real hydrostatic = scale * parameters[PARAMETER_BULK] * of.dilation;
    const real b = hydrostatic - a_over_j * (1 + of.stretch);
    const real diagonal = hydrostatic * (1 + of.trace) + a_over_j * (of.higher - of.stretch * (1 + of.trace));
    UNROLL
    for (int k = 0; k < 9; k++) {
        const real along_h = k % 4 == 0 ? a * h[k] + diagonal : a * h[k];
        stress[k] = along_h + b * (of.cofactor[k] - h[k % 3 * 3 + k / 3]);
    }
    return 1 + of.dilation;
}

BULKY real neo_hookean_energy(const real parameters[], const real h[9])
{
    Invariants of;
    find_invariants(h, &of);
    const double distortion = expm1(log1p((double)of.stretch) - 2.0 / 3 * log1p((double)of.dilation));
    return parameters[PARAMETER_SHEAR] * (real)(1.5 * distortion) +
           parameters[PARAMETER_BULK] / 2 * of.dilation * of.dilation;
}

/* That of bulk / 2 (J - 1)^2. */
BULKY void volume_tangent(const Deformation *of, real bulk, Tangent tangent)
{
    tangent_add_outer(tangent, bulk, of->cofactor, of->cofactor);
    tangent_add_cofactor(tangent, bulk * of->dilation, of->f);
}

BULKY void neo_hookean_tangent(const real parameters[], const real h[9], real scale, Tangent tangent)
{
    const Deformation of = deformation_of(h);
    const real root = inverse_cbrt(of.volume);
    const real a = scale * parameters[PARAMETER_SHEAR] * (root * root);
    const real per_volume = a / (3 * of.volume);
    const real i1 = tensor_contract(of.f, of.f);
    tangent_add_unit(tangent, a);
    tangent_add_outer(tangent, -2 * per_volume, of.f, of.cofactor);
    tangent_add_outer(tangent, -2 * per_volume, of.cofactor, of.f);
    tangent_add_outer(tangent, per_volume * (real)(5.0 / 3) * i1 / of.volume, of.cofactor, of.cofactor);
    tangent_add_cofactor(tangent, -per_volume * i1, of.f);
    volume_tangent(&of, scale * parameters[PARAMETER_BULK], tangent);
}

#endif
