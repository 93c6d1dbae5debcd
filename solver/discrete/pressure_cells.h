/* The cells over which the pressure of `mixed` tet4 is averaged. */
#ifndef SOLVER_DISCRETE_PRESSURE_CELLS_H
#define SOLVER_DISCRETE_PRESSURE_CELLS_H

#include "solver/discrete/problem.h"

/* Fills all but the conditions and the displacement, and lists each cell's node in the mesh's numbering. */
Status pressure_cells_upload(const Problem *problem, Arena *arena, NodalPressure *pressure, Pool *pool,
                             IndexList *cell_nodes, Error *err);

#endif
