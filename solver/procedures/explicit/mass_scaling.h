/* Adds inertia where elements are too small for the analysis's time step. */
#ifndef SOLVER_PROCEDURES_EXPLICIT_MASS_SCALING_H
#define SOLVER_PROCEDURES_EXPLICIT_MASS_SCALING_H

#include "solver/procedures/explicit/dynamics.h"

/* Gives the mass to add to each node, in the mesh's order. `added` comes as zero. */
Status mass_scaling_find(const Dynamics *dynamics, double added[], Error *err);

#endif
