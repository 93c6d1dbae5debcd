/* One whole element of any kind and behaviour, from its table of shape functions: its forces, and the tangents
 * from which the rows of its matrix are made. */
#ifndef SOLVER_PHYSICS_SOLID_H
#define SOLVER_PHYSICS_SOLID_H

#include "mesh/elements/point_table.h"
#include "solver/physics/point.h"

typedef struct {
    Behaviour behaviour;
    const real *parameters;
    const PointTable *table;
    int node_count;
    Past past;        /* of point 0 */
    int history_size; /* from one point's to the next */
    /* Position and displacement relative to node 0, so that distance from the origin costs no digits. */
    real x[MAX_NODES][3], u[MAX_NODES][3];
} Solid;

PORTABLE Past solid_past(const Solid *solid, int q)
{
    Past past = solid->past;
    if (past.values)
        past.values += (int64_t)q * solid->history_size;
    return past;
}

typedef struct {
    real h[9], cofactor[9]; /* as point_gradient gives them */
    real weight, volume;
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
    SolidPoint point = {{0}, {0}, (real)solid->table->rule.weight[q], 0};
    point.volume = point.weight * point_gradient(dx, du, point.cofactor, point.h);
    return point;
}

BULKY Mean solid_mean(const Solid *solid)
{
    Mean mean = {0, 0, {0}, {0}, 0};
    if (solid->behaviour.formulation == FORMULATION_STANDARD)
        return mean;
    for (int q = 0; q < solid->table->rule.count; q++) {
        const SolidPoint point = solid_point(solid, q);
        mean_add(solid->behaviour, point.h, point.volume, &mean);
    }
    mean_finish(solid->behaviour, solid->parameters, solid->past, &mean);
    return mean;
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

/* Returns whether the element is still the right way out. */
BULKY bool solid_forces(const Solid *solid, real forces[][3])
{
    const Mean mean = solid_mean(solid);
    bool sound = true;
    solid_clear(solid, forces);
    for (int q = 0; q < solid->table->rule.count; q++) {
        const SolidPoint point = solid_point(solid, q);
        real stress[9];
        sound &=
            formulated_stress(solid->behaviour, solid->parameters, &mean, point.h, solid_past(solid, q), 1, stress) > 0;
        solid_spread(solid, q, &point, stress, forces);
    }
    return sound;
}

/* The matrix is a sum of terms, each a symmetric tangent between two nodes' vectors. At a point those are the
 * natural gradients. A formulation adds one more term, whose vectors belong to the element. */
enum { PACKED_TANGENT_SIZE = 45, MOST_TANGENT_VALUES = PACKED_TANGENT_SIZE * (MAX_POINTS + 1) + 3 * MAX_NODES };

PORTABLE int solid_tangent_size(int node_count, int point_count, bool formulated)
{
    return PACKED_TANGENT_SIZE * point_count + (formulated ? PACKED_TANGENT_SIZE + 3 * node_count : 0);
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

/* The vectors of the extra term are the forces of a unit pressure (mixed) or of a unit stress (reduced). */
BULKY void solid_tangents(const Solid *solid, real values[])
{
    const real identity[9] = TENSOR_IDENTITY;
    const Behaviour behaviour = solid->behaviour;
    const real *parameters = solid->parameters;
    const bool mixed = behaviour.formulation == FORMULATION_MIXED;
    const bool reduced = behaviour.formulation == FORMULATION_REDUCED;
    const int count = solid->table->rule.count;
    const Mean mean = solid_mean(solid);
    real(*vectors)[3] = (real(*)[3])(values + (int64_t)PACKED_TANGENT_SIZE * (count + 1));
    if (mixed || reduced)
        solid_clear(solid, vectors);
    KEEP_ROLLED
    for (int q = 0; q < count + (mixed || reduced); q++) {
        const bool extra = q == count;
        const SolidPoint point = solid_point(solid, extra ? 0 : q);
        const real scale = extra ? 1 / mean.volume : point.weight * point.weight / point.volume;
        Tangent tangent = {{0}};
        if (extra == reduced)
            material_tangent(behaviour, parameters, extra ? mean.h : point.h, solid_past(solid, extra ? 0 : q), scale,
                             tangent);
        if (reduced)
            tangent_add_unit(tangent, (extra ? -scale : scale) * hourglass_modulus(parameters));
        if (mixed && extra)
            tangent_add_outer(tangent, scale * parameters[PARAMETER_BULK_APART], identity, identity);
        if (mixed && !extra && law_is_finite_strain(behaviour.law)) {
            const Deformation of = deformation_of(point.h);
            tangent_add_cofactor(tangent, scale * parameters[PARAMETER_BULK_APART] * mean.dilation, of.f);
        }
        pack_tangent(tangent, extra ? identity : point.cofactor, values + (int64_t)PACKED_TANGENT_SIZE * q);
        if (!extra && (mixed || reduced)) {
            real slope[9];
            find_dilation_slope(mixed ? behaviour.law : LAW_LINEAR_ELASTIC, point.h, slope);
            solid_spread(solid, q, &point, slope, vectors);
        }
    }
}

/* The blocks that couple node `a` with the nodes from `first` on, `step` apart. */
BULKY void solid_row(const PointTable *table, int node_count, bool formulated, const double values[], int a, int first,
                     int step, double blocks[][9])
{
    const int count = table->rule.count;
    const int owned = step >= MAX_NODES ? first < node_count : DIVIDE_UP(node_count - first, step);
    for (int b = 0; b < owned; b++)
        for (int k = 0; k < 9; k++)
            blocks[b][k] = 0;
    for (int q = 0; q < count + formulated; q++) {
        const double *packed = values + (int64_t)PACKED_TANGENT_SIZE * q;
        const double(*vectors)[3] = q < count ? table->gradient[q] : (const double(*)[3])(packed + PACKED_TANGENT_SIZE);
        double rows[3][9] = {{0}};
        FOR_TANGENT (r, c)
            rows[r / 3][c] += vectors[a][r % 3] * packed[triangle_place(r, c)];
        for (int b = 0; b < owned; b++) {
            const double *vector = vectors[first + b * step];
            UNROLL
            for (int k = 0; k < 9; k++)
                for (int m = 0; m < 3; m++)
                    blocks[b][k] += rows[k / 3][k % 3 * 3 + m] * vector[m];
        }
    }
}

#endif
