/* The fields that the points of a varying material keep in the history: temperatures, axes and initial stresses. */
#ifndef SOLVER_DISCRETE_POINT_FIELDS_H
#define SOLVER_DISCRETE_POINT_FIELDS_H

#include "solver/discrete/state.h"

/* Gives a block its material's tables in the back end, and what the kernel of its temperatures needs. */
Status point_fields_prepare(Discretization *discretization, const Group *group, Block *block, Error *err);

/* Gives the state its start temperatures, and the history of a new body. */
Status point_fields_open(State *state, Error *err);
/* Sets the temperatures at the start of a load step. */
Status point_fields_enter_step(State *state, const LoadStep *load_step, Error *err);
/* Makes the history that of a new body, at those temperatures. */
void point_fields_reset(const State *state);
/* Moves the start temperatures on to the end of a load step. */
void point_fields_leave_step(State *state, const LoadStep *load_step, double duration);

/* That of a node, in the mesh's order, at a time in the load step under way. */
double state_temperature(const State *state, const LoadStep *load_step, int32_t node, double time);

/* Roughly the most energy that thermal strains and initial stresses can put into the body in that step. It is what the
 * body would hold if no node could move. */
Status state_find_eigenstrain_energy(const State *state, const LoadStep *load_step, double *energy, Error *err);

#endif
