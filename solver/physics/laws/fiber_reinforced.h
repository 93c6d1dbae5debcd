/* A neo-Hookean matrix with one family of fibres, which bear tension alone (Holzapfel, Gasser and Ogden, 2000):
 * W adds k1 / (2 k2) (exp(k2 x^2) - 1), where x = max(|F a|^2 - 1, 0) and a is their unit direction. */
#ifndef SOLVER_PHYSICS_LAWS_FIBER_REINFORCED_H
#define SOLVER_PHYSICS_LAWS_FIBER_REINFORCED_H

#include "solver/physics/laws/neo_hookean.h"

enum { PARAMETER_K1 = PARAMETER_OWN, PARAMETER_K2, PARAMETER_FIBER };

typedef struct {
    real along[9];       /* F a (x) a */
    real strain, growth; /* x, and exp(k2 x^2) - 1 */
} Fiber;

PORTABLE Fiber fiber_of(const real parameters[], const real h[9])
{
    const real *direction = parameters + PARAMETER_FIBER;
    const real moved[3] = {vector_dot(h, direction), vector_dot(h + 3, direction), vector_dot(h + 6, direction)};
    const real strain = 2 * vector_dot(moved, direction) + vector_dot(moved, moved);
    Fiber fiber;
    UNROLL
    for (int k = 0; k < 9; k++)
        fiber.along[k] = (direction[k / 3] + moved[k / 3]) * direction[k % 3];
    fiber.strain = MAX(strain, 0);
    fiber.growth = real_expm1(parameters[PARAMETER_K2] * fiber.strain * fiber.strain);
    return fiber;
}

BULKY real fiber_reinforced_stress(const real parameters[], const real h[9], real scale, real stress[9])
{
    const Fiber fiber = fiber_of(parameters, h);
    const real volume = neo_hookean_stress(parameters, h, scale, stress);
    tensor_add(stress, 2 * scale * parameters[PARAMETER_K1] * fiber.strain * (1 + fiber.growth), fiber.along);
    return volume;
}

BULKY real fiber_reinforced_energy(const real parameters[], const real h[9])
{
    return neo_hookean_energy(parameters, h) +
           parameters[PARAMETER_K1] / (2 * parameters[PARAMETER_K2]) * fiber_of(parameters, h).growth;
}

BULKY void fiber_reinforced_tangent(const real parameters[], const real h[9], real scale, Tangent tangent)
{
    const Fiber fiber = fiber_of(parameters, h);
    const real factor = fiber.strain > 0 ? 2 * scale * parameters[PARAMETER_K1] * (1 + fiber.growth) : 0;
    real square[9];
    UNROLL
    for (int k = 0; k < 9; k++)
        square[k] = parameters[PARAMETER_FIBER + k / 3] * parameters[PARAMETER_FIBER + k % 3];
    neo_hookean_tangent(parameters, h, scale, tangent);
    tangent_add_carried(tangent, factor * fiber.strain, square);
    tangent_add_outer(tangent, 2 * factor * (1 + 2 * parameters[PARAMETER_K2] * fiber.strain * fiber.strain),
                      fiber.along, fiber.along);
}

#endif
