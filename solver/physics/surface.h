#ifndef SOLVER_PHYSICS_SURFACE_H
#define SOLVER_PHYSICS_SURFACE_H

#include "mesh/elements/side_table.h"

/* `tangent` comes as zero. */
PORTABLE void surface_tangents(const SideTable *table, int q, const double positions[][3], double tangent[2][3])
{
    for (int a = 1; a < table->node_count; a++)
        for (int k = 0; k < 6; k++)
            tangent[k / 3][k % 3] += table->gradient[q][a][k / 3] * (positions[a][k % 3] - positions[0][k % 3]);
}

/* The outward normal at point q of a face, as long as the area that the point stands for. */
PORTABLE void surface_normal(const SideTable *table, int q, const double positions[][3], double normal[3])
{
    double tangent[2][3] = {{0}};
    surface_tangents(table, q, positions, tangent);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        normal[i] = table->weight[q] * (tangent[0][j] * tangent[1][k] - tangent[0][k] * tangent[1][j]);
    }
}

/* Adds the force that a pressure on a face puts on its node a. */
PORTABLE void surface_add_pressure(const SideTable *table, const double positions[][3], int a, double pressure,
                                   double force[3])
{
    for (int q = 0; q < table->point_count; q++) {
        double normal[3];
        surface_normal(table, q, positions, normal);
        for (int i = 0; i < 3; i++)
            force[i] -= pressure * table->value[q][a] * normal[i];
    }
}

/* Adds the symmetric part of its stiffness between nodes a and b, which is a cross product. */
PORTABLE void surface_add_pressure_stiffness(const SideTable *table, const double positions[][3], int a, int b,
                                             double pressure, double block[9])
{
    for (int q = 0; q < table->point_count; q++) {
        const double *value = table->value[q];
        const double(*slope)[2] = table->gradient[q];
        double tangent[2][3] = {{0}};
        surface_tangents(table, q, positions, tangent);
        for (int i = 0; i < 3; i++) {
            const double axis = pressure * table->weight[q] / 2 *
                                ((value[a] * slope[b][1] - value[b] * slope[a][1]) * tangent[0][i] -
                                 (value[a] * slope[b][0] - value[b] * slope[a][0]) * tangent[1][i]);
            block[(i + 2) % 3 * 3 + (i + 1) % 3] += axis;
            block[(i + 1) % 3 * 3 + (i + 2) % 3] -= axis;
        }
    }
}

#endif
