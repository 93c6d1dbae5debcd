/* Kernels for the balance of forces in Newton's method. */
#ifndef SOLVER_KERNELS_RESIDUAL_H
#define SOLVER_KERNELS_RESIDUAL_H

#include "solver/kernels/follower_loads.h"
#include "solver/kernels/lanes.h"
#include "solver/kernels/matrix.h"

typedef struct {
    Motion motion; /* for its terms and its displacement, in double precision */
    const Step *step;
    const double *masses, *internal;
    double *result;
    Pressures pressures;
    BlockMatrix matrix;
} Loading;

/* Loads less internal forces. Returns the sum of their squares. */
PORTABLE double find_imbalance(Loading of, int64_t unknown)
{
    const int32_t node = (int32_t)(unknown / 3);
    real load = (real)(of.masses[node] * of.step->gravity[unknown % 3]);
    real internal = (real)of.internal[unknown];
    if (((const double *)of.motion.inverse_mass)[node] < 0)
        motion_terms(&of.motion, of.step, node, (int)(unknown % 3), &load, &internal);
    of.result[unknown] = (double)(load - internal);
    return (double)(load * load + internal * internal);
}

PORTABLE const Term *find_hold(const Loading *of, int64_t unknown)
{
    const int32_t node = (int32_t)(unknown / 3);
    real ignored = 0;
    const bool has_terms = ((const double *)of->motion.inverse_mass)[node] < 0;
    return has_terms ? motion_terms(&of->motion, of->step, node, (int)(unknown % 3), &ignored, &ignored) : 0;
}

/* A held unknown gets its value times the step's factor. */
PORTABLE void prescribe(Loading of, int64_t unknown)
{
    const Term *hold = find_hold(&of, unknown);
    if (hold)
        of.result[unknown] = hold->value[unknown % 3] * step_factors(of.step)[hold->curve].end;
}

/* How far a held unknown is from its place. Returns the size of that. */
PORTABLE double find_held_step(Loading of, int64_t unknown)
{
    const Term *hold = find_hold(&of, unknown);
    const double now = ((const double *)of.motion.displacement)[unknown];
    of.result[unknown] = hold ? hold->value[unknown % 3] * step_factors(of.step)[hold->curve].end - now : 0;
    return fabs(of.result[unknown]);
}

/* The symmetric part of the stiffness of following pressures. It is the whole of it where the edges of the pressed
 * surface are held or lie in planes of symmetry; elsewhere Newton's method converges a little more slowly. */
PORTABLE void add_pressure_stiffness(Loading of, int64_t node)
{
    const Pressures *pressures = &of.pressures;
    for (int32_t t = of.motion.first_term[node]; t != NO_TERM; t = of.motion.terms[t].next) {
        const int32_t end = t < pressures->count ? pressures->first_corner[t + 1] : 0;
        for (int32_t k = t < pressures->count ? pressures->first_corner[t] : 0; k < end; k++) {
            const PressedFace *face = &pressures->faces[pressures->corners[k] / MAX_SIDE_NODES];
            const SideTable *table = &pressures->tables[face->table];
            const double pressure = face->pressure * step_factors(of.step)[of.motion.terms[t].curve].end;
            double positions[MAX_SIDE_NODES][3];
            place_face(pressures, face, positions);
            for (int b = 0; b < table->node_count; b++)
                surface_add_pressure_stiffness(
                    table, positions, pressures->corners[k] % MAX_SIDE_NODES, b, pressure,
                    matrix_block(&of.matrix, matrix_find(&of.matrix, (int32_t)node, face->nodes[b])));
        }
    }
}

typedef struct {
    const uint8_t *held;
    double *values;
} HeldVector;

/* Returns the square of what is left. */
PORTABLE double clear_held(HeldVector of, int64_t unknown)
{
    if (of.held[unknown / 3] >> unknown % 3 & 1)
        of.values[unknown] = 0;
    return of.values[unknown] * of.values[unknown];
}

/* The consistent mass has the pattern of the stiffness, and one value for each block. */
typedef struct {
    BlockMatrix matrix;
    const double *masses;
    double factor;
    const double *x;
    double *y;
} MassProduct;

/* y += factor M x. Returns the square of what is added. */
PORTABLE double multiply_mass(MassProduct of, int64_t unknown)
{
    double sum = 0;
    for (int32_t b = of.matrix.row_start[unknown / 3]; b < of.matrix.row_start[unknown / 3 + 1]; b++)
        sum += of.masses[b] * of.x[3 * (int64_t)of.matrix.columns[b] + unknown % 3];
    of.y[unknown] += of.factor * sum;
    return of.factor * sum * (of.factor * sum);
}

/* The matrix gains factor M. */
PORTABLE void add_mass(MassProduct of, int64_t block)
{
    for (int k = 0; k < 9; k += 4)
        of.matrix.values[9 * block + k] += of.factor * of.masses[block];
}

/* Stiffness over mass at one node, which is near the square of the highest frequency. */
PORTABLE double diagonal_ratio(MassProduct of, int64_t node)
{
    const int32_t place = matrix_find(&of.matrix, (int32_t)node, (int32_t)node);
    const double *block = matrix_block(&of.matrix, place);
    return (block[0] + block[4] + block[8]) / (3 * of.masses[place]);
}

#endif
