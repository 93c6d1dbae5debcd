/* A problem's matrix, with all that solving on it takes. */
#ifndef SOLVER_ANALYSIS_SYSTEM_H
#define SOLVER_ANALYSIS_SYSTEM_H

#include "solver/analysis/stiffness.h"
#include "solver/linear/linear.h"

typedef struct {
    Stiffness stiffness;
    Space space;
    LinearSystem linear;
} System;

/* Leaves the values of the matrix to its assembly. */
Status system_open(const Problem *problem, System *system, Error *err);
void system_release(System *system);

/* Decouples the held unknowns from the assembled matrix. */
void system_hold(const System *system);
/* Makes the preconditioner, or refreshes it. */
Status system_precondition(System *system, Error *err);

#endif
