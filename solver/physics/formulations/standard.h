/* The `standard` formulation: f_a = sum over the points of P grad N_a dV. The `mixed` one is the same sum, with the
 * pressure of mixed.h added to P. */
#ifndef SOLVER_PHYSICS_FORMULATIONS_STANDARD_H
#define SOLVER_PHYSICS_FORMULATIONS_STANDARD_H

#include "solver/physics/solid.h"

/* The pressures that it has. */
PORTABLE int solid_pressure_count(Formulation formulation, int node_count)
{
    return formulation == FORMULATION_MIXED ? pressure_count(node_count) : 0;
}

BULKY Projection solid_projection(const Solid *solid)
{
    const int count = solid_pressure_count(solid_behaviour(solid).formulation, solid->node_count);
    Projection projection = {0, {0}, {0}, {0}};
    if (!count)
        return projection;
    for (int q = 0; q < solid->table->rule.count; q++) {
        const SolidPoint point = solid_point(solid, q);
        projection_add(count, point.natural, point.volume, dilation_of(solid_behaviour(solid).law, point.h),
                       &projection);
    }
    projection_finish(count, &projection);
    return projection;
}

PORTABLE real solid_hydrostatic_stress(const Solid *solid, const Projection *projection, const SolidPoint *point)
{
    const int count = solid_pressure_count(solid_behaviour(solid).formulation, solid->node_count);
    return count ? projected_hydrostatic_stress(count, solid->parameters, projection, point->natural) : 0;
}

/* Returns whether it is still the right way out. */
BULKY bool integrated_forces(const Solid *solid, real forces[][3])
{
    const Projection projection = solid_projection(solid);
    bool sound = true;
    solid_clear(solid, forces);
    for (int q = 0; q < solid->table->rule.count; q++) {
        const SolidPoint point = solid_point(solid, q);
        const real hydrostatic = solid_hydrostatic_stress(solid, &projection, &point);
        real stress[9];
        sound &= point_stress(solid_behaviour(solid), solid->parameters, hydrostatic, point.h,
                              solid_variables(solid, q), 1, stress) > 0;
        solid_spread(solid, q, &point, stress, forces);
    }
    return sound;
}

/* The matrix is kept as a symmetric tangent between natural gradients at each point, and then for each pressure a nodal
 * vector, whose outer product it adds. */
enum { PACKED_TANGENT_SIZE = 45, MOST_TANGENT_VALUES = PACKED_TANGENT_SIZE * MAX_POINTS + 4 * 3 * MAX_NODES };

PORTABLE int integrated_tangent_size(Formulation formulation, int node_count, int point_count)
{
    return PACKED_TANGENT_SIZE * point_count + 3 * node_count * solid_pressure_count(formulation, node_count);
}

BULKY void pack_tangent(Tangent tangent, const real metric[9], real packed[])
{
    UNROLL
    for (int i = 0; i < 9; i += 3) {
        UNROLL
        for (int k = 0; k <= i; k += 3) {
            real part[9];
            real half[9];
            UNROLL
            for (int m = 0; m < 9; m++)
                part[m] = tangent[i + m / 3][k + m % 3];
            tensor_times(metric, part, half);
            tensor_times_transpose(half, metric, part);
            UNROLL
            for (int m = 0; m < 9; m++)
                if (k + m % 3 <= i + m / 3)
                    packed[triangle_place(i + m / 3, k + m % 3)] = part[m];
        }
    }
}

/* Each is the derivative of one coefficient of the dilation, times the root of its modulus and the volume. */
PORTABLE void add_pressure_vectors(const Solid *solid, const Projection *projection, int q, const SolidPoint *point,
                                   real vectors[][3])
{
    const int count = pressure_count(solid->node_count);
    real basis[4] = {1, 0, 0, 0};
    real slope[9];
    if (count > 1)
        projection_basis(projection, point->natural, basis);
    find_dilation_slope(solid_behaviour(solid).law, point->h, slope);
    KEEP_ROLLED
    for (int p = 0; p < count; p++) {
        real stress[9] = {0};
        tensor_add(stress, basis[p] * square_root(pressure_modulus(solid->parameters, p) / projection->volume), slope);
        solid_spread(solid, q, point, stress, vectors + (int64_t)p * solid->node_count);
    }
}

BULKY void integrated_tangents(const Solid *solid, real values[])
{
    const Behaviour behaviour = solid_behaviour(solid);
    const int count = solid->table->rule.count;
    const int pressures = solid_pressure_count(behaviour.formulation, solid->node_count);
    const Projection projection = solid_projection(solid);
    real(*vectors)[3] = (real(*)[3])(values + (int64_t)PACKED_TANGENT_SIZE * count);
    for (int p = 0; p < pressures; p++)
        solid_clear(solid, vectors + (int64_t)p * solid->node_count);
    KEEP_ROLLED
    for (int q = 0; q < count; q++) {
        const SolidPoint point = solid_point(solid, q);
        const real scale = point.weight * point.weight / point.volume;
        Tangent tangent = {{0}};
        material_tangent(behaviour, solid->parameters, point.h, solid_variables(solid, q), scale, tangent);
        if (pressures && law_is_finite_strain(behaviour.law)) {
            const Deformation of = deformation_of(point.h);
            tangent_add_cofactor(tangent, scale * solid_hydrostatic_stress(solid, &projection, &point), of.f);
        }
        pack_tangent(tangent, point.cofactor, values + (int64_t)PACKED_TANGENT_SIZE * q);
        if (pressures)
            add_pressure_vectors(solid, &projection, q, &point, vectors);
    }
}

#endif
