/* Adds inertia where elements are too small for the analysis's time step. */
#ifndef SOLVER_PROCEDURES_EXPLICIT_MASS_SCALING_H
#define SOLVER_PROCEDURES_EXPLICIT_MASS_SCALING_H

#include "solver/procedures/explicit/dynamics.h"

/* As dynamics_open, with that inertia where the analysis asks for it. */
Status dynamics_open_scaled(const Problem *problem, Dynamics *dynamics, Error *err);

#endif
