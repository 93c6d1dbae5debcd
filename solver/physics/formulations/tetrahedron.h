/* The volume of a linear tetrahedron, for the averaged nodal pressure (Bonet and Burton, 1998). */
#ifndef SOLVER_PHYSICS_FORMULATIONS_TETRAHEDRON_H
#define SOLVER_PHYSICS_FORMULATIONS_TETRAHEDRON_H

#include "base/tensor.h"

/* Rows 0 to 2 are the edges from corner 0, before the body moved and as their displacements. */
typedef struct {
    double x[3][3], u[3][3];
} Tetrahedron;

PORTABLE double tetrahedron_growth(const Tetrahedron *of, bool finite_strain)
{
    double growth = finite_strain ? triple_product(of->u[0], of->u[1], of->u[2]) : 0;
    UNROLL
    for (int k = 0; k < 3; k++) {
        growth += triple_product(of->u[k], of->x[(k + 1) % 3], of->x[(k + 2) % 3]);
        growth += finite_strain ? triple_product(of->x[k], of->u[(k + 1) % 3], of->u[(k + 2) % 3]) : 0;
    }
    return growth / 6;
}

/* The derivative of the growth by a corner's displacement. */
PORTABLE void tetrahedron_slope(const Tetrahedron *of, bool finite_strain, int corner, double slope[3])
{
    double edges[3][3];
    UNROLL
    for (int k = 0; k < 9; k++)
        edges[k / 3][k % 3] = of->x[k / 3][k % 3] + (finite_strain ? of->u[k / 3][k % 3] : 0);
    slope[0] = slope[1] = slope[2] = 0;
    UNROLL
    for (int k = 0; k < 9; k++) {
        const double *a = edges[(k / 3 + 1) % 3];
        const double *b = edges[(k / 3 + 2) % 3];
        const double share = corner == 0 ? -1.0 / 6 : corner == k / 3 + 1 ? 1.0 / 6 : 0;
        slope[k % 3] += share * (a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3]);
    }
}

#endif
