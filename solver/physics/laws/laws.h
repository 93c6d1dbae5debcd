/* The material laws. Each is a header of pure functions of the displacement gradient H at one point:
 *
 *   real NAME_stress(parameters, H, scale, P)  first Piola-Kirchhoff stress times `scale`; returns J, or 1
 *                                              at small strain
 *   real NAME_energy(parameters, H)            strain energy per undeformed volume
 *   void NAME_tangent(parameters, H, scale, T)  adds `scale` times dP/dH
 *
 * They work from H and J - 1, never from I + H, so that small strains keep their digits. */
#ifndef SOLVER_PHYSICS_LAWS_LAWS_H
#define SOLVER_PHYSICS_LAWS_LAWS_H

#include "solver/physics/laws/fiber_reinforced.h"
#include "solver/physics/laws/j2_plasticity.h"
#include "solver/physics/laws/mooney_rivlin.h"
#include "solver/physics/laws/ogden.h"
#include "solver/physics/laws/orthotropic.h"
#include "solver/physics/laws/st_venant_kirchhoff.h"

/* Columns: name in configs and code, enumerator, whether it holds at finite strain. */
#define EACH_LAW(ROW)                                       \
    ROW(linear_elastic, LAW_LINEAR_ELASTIC, false)          \
    ROW(neo_hookean, LAW_NEO_HOOKEAN, true)                 \
    ROW(st_venant_kirchhoff, LAW_ST_VENANT_KIRCHHOFF, true) \
    ROW(mooney_rivlin, LAW_MOONEY_RIVLIN, true)             \
    ROW(ogden, LAW_OGDEN, true)                             \
    ROW(fiber_reinforced, LAW_FIBER_REINFORCED, true)       \
    ROW(orthotropic, LAW_ORTHOTROPIC, false)                \
    ROW(j2_plasticity, LAW_J2_PLASTICITY, false)

#define LAW_ENUMERATOR(name, enumerator, finite_strain) enumerator,
typedef enum { EACH_LAW(LAW_ENUMERATOR) LAW_COUNT } Law;

PORTABLE bool law_is_finite_strain(Law law)
{
#define LAW_BIT(name, enumerator, finite_strain) | (unsigned)(finite_strain) << (enumerator)
    return (0U EACH_LAW(LAW_BIT)) >> law & 1;
}

/* Where `law` is a constant, the choice costs nothing. */
PORTABLE real law_stress(Law law, const real parameters[], const real h[9], real scale, real stress[9])
{
#define LAW_STRESS(name, enumerator, finite_strain) \
    if (law == (enumerator))                        \
        return name##_stress(parameters, h, scale, stress);
    EACH_LAW(LAW_STRESS)
    __builtin_unreachable();
}

BULKY real law_energy(Law law, const real parameters[], const real h[9])
{
#define LAW_ENERGY(name, enumerator, finite_strain) \
    if (law == (enumerator))                        \
        return name##_energy(parameters, h);
    EACH_LAW(LAW_ENERGY)
    __builtin_unreachable();
}

BULKY void law_tangent(Law law, const real parameters[], const real h[9], real scale, Tangent tangent)
{
#define LAW_TANGENT(name, enumerator, finite_strain) \
    if (law == (enumerator))                         \
        name##_tangent(parameters, h, scale, tangent);
    EACH_LAW(LAW_TANGENT)
}

#endif
