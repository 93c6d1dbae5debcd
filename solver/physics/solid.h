/* One whole element of any kind and behaviour, from its table of shape functions: its forces, and the tangents
 * from which the rows of its matrix are made. */
#ifndef SOLVER_PHYSICS_SOLID_H
#define SOLVER_PHYSICS_SOLID_H

#include "mesh/elements/point_table.h"
#include "solver/physics/formulations/reduced/tangent.h"
#include "solver/physics/point.h"

typedef struct {
    Behaviour behaviour;
    const real *parameters;
    const PointTable *table;
    int node_count;
    StateVariables variables; /* of point 0 */
    int history_size;         /* from one point's to the next */
    /* Position and displacement relative to node 0, so that distance from the origin costs no digits. */
    real x[MAX_NODES][3], u[MAX_NODES][3];
} Solid;

PORTABLE StateVariables solid_variables(const Solid *solid, int q)
{
    StateVariables variables = solid->variables;
    if (variables.values)
        variables.values += (int64_t)q * solid->history_size;
    return variables;
}

typedef struct {
    real h[9], cofactor[9]; /* as point_gradient gives them */
    real weight, volume, natural[3];
} SolidPoint;

PORTABLE SolidPoint solid_point(const Solid *solid, int q)
{
    real dx[9] = {0};
    real du[9] = {0};
    for (int a = 1; a < solid->node_count; a++) {
        UNROLL
        for (int k = 0; k < 9; k++) {
            dx[k] += (real)solid->table->gradient[q][a][k / 3] * solid->x[a][k % 3];
            du[k] += (real)solid->table->gradient[q][a][k / 3] * solid->u[a][k % 3];
        }
    }
    const double *at = solid->table->rule.position[q];
    SolidPoint point = {{0}, {0}, (real)solid->table->rule.weight[q], 0, {(real)at[0], (real)at[1], (real)at[2]}};
    point.volume = point.weight * point_gradient(dx, du, point.cofactor, point.h);
    return point;
}

/* The pressures that it has. */
PORTABLE int solid_pressure_count(Formulation formulation, int node_count)
{
    return formulation == FORMULATION_MIXED ? pressure_count(node_count) : 0;
}

BULKY Projection solid_projection(const Solid *solid)
{
    const int count = solid_pressure_count(solid->behaviour.formulation, solid->node_count);
    Projection projection = {0, {0}, {0}, {0}};
    if (!count)
        return projection;
    for (int q = 0; q < solid->table->rule.count; q++) {
        const SolidPoint point = solid_point(solid, q);
        projection_add(count, point.natural, point.volume, dilation_of(solid->behaviour.law, point.h), &projection);
    }
    projection_finish(count, &projection);
    return projection;
}

PORTABLE real solid_hydrostatic_stress(const Solid *solid, const Projection *projection, const SolidPoint *point)
{
    const int count = solid_pressure_count(solid->behaviour.formulation, solid->node_count);
    return count ? projected_hydrostatic_stress(count, solid->parameters, projection, point->natural) : 0;
}

/* Adds to each node the forces of a stress at one point. */
PORTABLE void solid_spread(const Solid *solid, int q, const SolidPoint *point, const real stress[9], real forces[][3])
{
    real flux[9];
    tensor_times_transpose(point->cofactor, stress, flux);
    for (int a = 0; a < solid->node_count; a++) {
        const double *slope = solid->table->gradient[q][a];
        const real natural[3] = {(real)slope[0], (real)slope[1], (real)slope[2]};
        real force[3];
        point_transform(flux, natural, force);
        UNROLL
        for (int i = 0; i < 3; i++)
            forces[a][i] += point->weight * force[i];
    }
}

PORTABLE void solid_clear(const Solid *solid, real vectors[][3])
{
    for (int a = 0; a < solid->node_count; a++)
        vectors[a][0] = vectors[a][1] = vectors[a][2] = 0;
}

/* Of an element that is not reduced. Returns whether it is still the right way out. */
BULKY bool integrated_forces(const Solid *solid, real forces[][3])
{
    const Projection projection = solid_projection(solid);
    bool sound = true;
    solid_clear(solid, forces);
    for (int q = 0; q < solid->table->rule.count; q++) {
        const SolidPoint point = solid_point(solid, q);
        const real hydrostatic = solid_hydrostatic_stress(solid, &projection, &point);
        real stress[9];
        sound &= point_stress(solid->behaviour, solid->parameters, hydrostatic, point.h, solid_variables(solid, q), 1,
                              stress) > 0;
        solid_spread(solid, q, &point, stress, forces);
    }
    return sound;
}

BULKY bool solid_forces(const Solid *solid, real forces[][3])
{
    return solid->behaviour.formulation == FORMULATION_REDUCED
               ? reduced_forces(solid->behaviour, solid->parameters, solid->variables, solid->x, solid->u, forces)
               : integrated_forces(solid, forces);
}

/* The matrix is kept as a symmetric tangent between natural gradients at each point, and then for each pressure a nodal
 * vector, whose outer product it adds. A reduced element keeps the lower triangle itself, which takes less room. */
enum { PACKED_TANGENT_SIZE = 45, MOST_TANGENT_VALUES = PACKED_TANGENT_SIZE * MAX_POINTS + 4 * 3 * MAX_NODES };

PORTABLE int solid_tangent_size(Formulation formulation, int node_count, int point_count)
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
    find_dilation_slope(solid->behaviour.law, point->h, slope);
    KEEP_ROLLED
    for (int p = 0; p < count; p++) {
        real stress[9] = {0};
        tensor_add(stress, basis[p] * square_root(pressure_modulus(solid->parameters, p) / projection->volume), slope);
        solid_spread(solid, q, point, stress, vectors + (int64_t)p * solid->node_count);
    }
}

BULKY void integrated_tangents(const Solid *solid, real values[])
{
    const Behaviour behaviour = solid->behaviour;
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

/* The blocks that couple node `a` with the nodes from `first` on, `step` apart. */
BULKY void solid_row(const PointTable *table, int node_count, Formulation formulation, const double values[], int a,
                     int first, int step, double blocks[][9])
{
    const bool reduced = formulation == FORMULATION_REDUCED;
    const int count = reduced ? 0 : table->rule.count;
    const int owned = step >= MAX_NODES ? first < node_count : DIVIDE_UP(node_count - first, step);
    const double(*vectors)[3] = (const double(*)[3])(values + (int64_t)PACKED_TANGENT_SIZE * count);
    for (int b = 0; b < owned; b++)
        for (int k = 0; k < 9; k++)
            blocks[b][k] = reduced ? values[triangle_place(3 * a + k / 3, 3 * (first + b * step) + k % 3)] : 0;
    for (int p = 0; p < solid_pressure_count(formulation, node_count); p++, vectors += node_count)
        for (int b = 0; b < owned; b++)
            for (int k = 0; k < 9; k++)
                blocks[b][k] += vectors[a][k / 3] * vectors[first + b * step][k % 3];
    for (int q = 0; q < count; q++) {
        const double *packed = values + (int64_t)PACKED_TANGENT_SIZE * q;
        double rows[3][9] = {{0}};
        FOR_TANGENT (r, c)
            rows[r / 3][c] += table->gradient[q][a][r % 3] * packed[triangle_place(r, c)];
        for (int b = 0; b < owned; b++) {
            const double *gradient = table->gradient[q][first + b * step];
            UNROLL
            for (int k = 0; k < 9; k++)
                for (int m = 0; m < 3; m++)
                    blocks[b][k] += rows[k / 3][k % 3 * 3 + m] * gradient[m];
        }
    }
}

#endif
