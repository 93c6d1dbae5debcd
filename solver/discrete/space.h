/* Describes a problem's unknowns to the linear solvers. */
#ifndef SOLVER_DISCRETE_SPACE_H
#define SOLVER_DISCRETE_SPACE_H

#include "solver/discrete/problem.h"
#include "solver/linear/linear.h"

Status space_upload(const Problem *problem, Arena *arena, Space *space, Error *err);

#endif
