/* The material laws. Each is a header of pure functions of the displacement gradient H at one point:
 *
 *   real NAME_stress(parameters, H, scale, P)  first Piola-Kirchhoff stress times `scale`; returns J, or 1
 *                                              at small strain
 *   real NAME_energy(parameters, H)            strain energy per undeformed volume
 *
 * They work from H and J - 1, never from I + H, so that small strains keep their digits. */
#ifndef SOLVER_PHYSICS_LAWS_H
#define SOLVER_PHYSICS_LAWS_H

#include "solver/physics/linear_elastic.h"
#include "solver/physics/neo_hookean.h"

/* Columns: name in configs and code, enumerator, whether it holds at finite strain. */
#define EACH_LAW(ROW)                              \
    ROW(linear_elastic, LAW_LINEAR_ELASTIC, false) \
    ROW(neo_hookean, LAW_NEO_HOOKEAN, true)

#define LAW_ENUMERATOR(name, enumerator, finite_strain) enumerator,
typedef enum { EACH_LAW(LAW_ENUMERATOR) LAW_COUNT } Law;

/* Where `law` is a constant, the choice costs nothing. */
PORTABLE real law_stress(Law law, const real parameters[], const real h[9], real scale, real stress[9])
{
#define LAW_STRESS(name, enumerator, finite_strain) \
    if (law == (enumerator))                        \
        return name##_stress(parameters, h, scale, stress);
    EACH_LAW(LAW_STRESS)
    __builtin_unreachable();
}

PORTABLE real law_energy(Law law, const real parameters[], const real h[9])
{
#define LAW_ENERGY(name, enumerator, finite_strain) \
    if (law == (enumerator))                        \
        return name##_energy(parameters, h);
    EACH_LAW(LAW_ENERGY)
    __builtin_unreachable();
}

#endif
