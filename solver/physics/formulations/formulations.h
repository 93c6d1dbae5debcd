/* The forces and the matrix of an element, whatever its formulation. solver/model/formulation.c gives each its
 * quadrature. */
#ifndef SOLVER_PHYSICS_FORMULATIONS_FORMULATIONS_H
#define SOLVER_PHYSICS_FORMULATIONS_FORMULATIONS_H

#include "solver/physics/formulations/reduced/tangent.h"
#include "solver/physics/formulations/standard.h"

/* Returns whether the element is still the right way out. */
BULKY bool solid_forces(const Solid *solid, real forces[][3])
{
    const Behaviour behaviour = solid_behaviour(solid);
    return behaviour.formulation == FORMULATION_REDUCED
               ? reduced_forces(behaviour, solid->parameters, solid->variables, solid->x, solid->u, forces)
               : integrated_forces(solid, forces);
}

/* The values that solid_row makes the matrix from. For a reduced element they are its lower triangle itself. */
BULKY void solid_tangents(const Solid *solid, real values[])
{
    const Behaviour behaviour = solid_behaviour(solid);
    if (behaviour.formulation == FORMULATION_REDUCED)
        reduced_matrix(behaviour, solid->parameters, solid->variables, solid->x, solid->u, values);
    else
        integrated_tangents(solid, values);
}

PORTABLE int solid_tangent_size(Formulation formulation, int node_count, int point_count)
{
    return formulation == FORMULATION_REDUCED ? HEX_UNKNOWNS * (HEX_UNKNOWNS + 1) / 2
                                              : integrated_tangent_size(formulation, node_count, point_count);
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
