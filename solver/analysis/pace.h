/* Takes an explicit run to its end. From time to time it checks the energy and the stable step; a step that is ours
 * to choose follows the limit, and after a failure the run goes back to the last check with a shorter one. */
#ifndef SOLVER_ANALYSIS_PACE_H
#define SOLVER_ANALYSIS_PACE_H

#include "solver/analysis/dynamics.h"

/* Fills the solution's schedules and account. The account comes with the initial strain energy. */
Status pace_run(Dynamics *dynamics, Solution *solution, Error *err);

#endif
