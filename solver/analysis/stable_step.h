/* Central differences are stable for steps below 2 / omega, where omega is the mesh's highest frequency. */
#ifndef SOLVER_ANALYSIS_STABLE_STEP_H
#define SOLVER_ANALYSIS_STABLE_STEP_H

#include "solver/analysis/dynamics.h"

/* The analysis's own step, which is refused where it is not stable, or else a stable one. */
Status stable_step_choose(const Dynamics *dynamics, double *time_step, Error *err);

/* Fails where deformation has stiffened the body past what its schedule's step can follow. */
Status stable_step_check(const Dynamics *dynamics, Error *err);

/* Shortens the step as needed to meet an end time. */
Status schedule_plan(const Analysis *analysis, double time_step, Schedule *schedule, Error *err);

#endif
