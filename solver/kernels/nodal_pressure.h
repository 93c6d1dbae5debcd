/* The pressure of `mixed` tet4, averaged at the nodes. A cell is one node's share of one material. */
#ifndef SOLVER_KERNELS_NODAL_PRESSURE_H
#define SOLVER_KERNELS_NODAL_PRESSURE_H

#include "solver/kernels/vectors.h"
#include "solver/physics/formulations/tetrahedron.h"
#include "solver/physics/motion.h"

typedef struct {
    double stiffness; /* the bulk modulus over the volume of its elements */
    int32_t node;
    bool finite_strain;
} PressureCell;

typedef struct {
    int32_t element_count, cell_count;
    const int32_t *element_cells;          /* [element_count][4] */
    const int32_t *first_corner, *corners; /* for each cell, its places in element_cells */
    const PressureCell *cells;
    const double *coords;
    bool single;
    const void *displacement;
    double *growths, *hydrostatics; /* of each element and each cell */
    NodalCondition *conditions;     /* [cell_count]; they get the forces, as loads */
    void *forces;
} NodalPressure;

PORTABLE Tetrahedron load_tetrahedron(const NodalPressure *of, int64_t element)
{
    Tetrahedron edges;
    const int64_t origin = 3 * (int64_t)of->cells[of->element_cells[4 * element]].node;
    UNROLL
    for (int k = 0; k < 9; k++) {
        const int64_t end = 3 * (int64_t)of->cells[of->element_cells[4 * element + 1 + k / 3]].node + k % 3;
        edges.x[k / 3][k % 3] = of->coords[end] - of->coords[origin + k % 3];
        edges.u[k / 3][k % 3] =
            load_real(of->displacement, of->single, end) - load_real(of->displacement, of->single, origin + k % 3);
    }
    return edges;
}

PORTABLE void measure_growth(NodalPressure of, int64_t element)
{
    const Tetrahedron edges = load_tetrahedron(&of, element);
    of.growths[element] = tetrahedron_growth(&edges, of.cells[of.element_cells[4 * element]].finite_strain);
}

PORTABLE void average_nodal_pressure(NodalPressure of, int64_t cell)
{
    double growth = 0;
    for (int32_t k = of.first_corner[cell]; k < of.first_corner[cell + 1]; k++)
        growth += of.growths[of.corners[k] / 4];
    of.hydrostatics[cell] = of.cells[cell].stiffness * growth;
}

PORTABLE void find_pressure_forces(NodalPressure of, int64_t cell)
{
    double force[3] = {0, 0, 0};
    for (int32_t k = of.first_corner[cell]; k < of.first_corner[cell + 1]; k++) {
        const int64_t element = of.corners[k] / 4;
        const Tetrahedron edges = load_tetrahedron(&of, element);
        double slope[3];
        double hydrostatic = 0;
        tetrahedron_slope(&edges, of.cells[cell].finite_strain, of.corners[k] % 4, slope);
        for (int a = 0; a < 4; a++)
            hydrostatic += of.hydrostatics[of.element_cells[4 * element + a]] / 4;
        for (int i = 0; i < 3; i++)
            force[i] -= hydrostatic * slope[i];
    }
    for (int i = 0; i < 3; i++)
        of.conditions[cell].value[i] = force[i];
}

/* Adds them to the internal forces instead. Cells are in order of node, and a node's first takes them all. */
PORTABLE void collect_pressure_forces(NodalPressure of, int64_t cell)
{
    const int64_t node = of.cells[cell].node;
    if (cell > 0 && of.cells[cell - 1].node == node)
        return;
    for (; cell < of.cell_count && of.cells[cell].node == node; cell++)
        for (int i = 0; i < 3; i++)
            store_real(of.forces, of.single, 3 * node + i,
                       load_real(of.forces, of.single, 3 * node + i) - of.conditions[cell].value[i]);
}

#endif
