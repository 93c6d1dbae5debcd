/* What the procedures that solve Equations share. */
#ifndef SOLVER_PROCEDURES_EQUILIBRIUM_H
#define SOLVER_PROCEDURES_EQUILIBRIUM_H

#include "solver/discrete/equations.h"
#include "solver/procedures/procedure.h"

/* Copies the state into a solution. The equations' residual holds the net force, and their spare vector the loads. */
Status equilibrium_capture(const Equations *equations, Solution *solution, Error *err);

/* Whether a geometrically linear balance may have needed more. Their internal forces must be those of the state. */
Status equilibrium_screen_second_order(const Equations *equations, bool *may_matter, double *work, Error *err);
/* Warns if it did. Their solver must be ready to solve with the elastic stiffness. */
Status equilibrium_warn_of_second_order(Procedure *procedure, Equations *equations, double work, Error *err);

/* A body in static equilibrium has none. */
void equilibrium_clear_velocity(const Equations *equations);

#endif
