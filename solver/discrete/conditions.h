#ifndef SOLVER_DISCRETE_CONDITIONS_H
#define SOLVER_DISCRETE_CONDITIONS_H

#include "solver/discrete/problem.h"

/* Turns masses, loads and constraints into the back-end arrays of a request's motion and pressures.
 * The motion's displacement must have been allocated. Gravity acts on `weights`, which may be `masses` itself. */
Status conditions_upload(const Problem *problem, const double masses[], const double weights[], Arena *arena,
                         ForceRequest *request, Error *err);

#endif
