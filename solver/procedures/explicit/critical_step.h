/* Central differences are stable for steps below 2 / omega, where omega is the mesh's highest frequency. */
#ifndef SOLVER_PROCEDURES_EXPLICIT_CRITICAL_STEP_H
#define SOLVER_PROCEDURES_EXPLICIT_CRITICAL_STEP_H

#include "solver/procedures/explicit/dynamics.h"

/* What measuring the limit keeps from one time to the next. */
typedef struct {
    Arena arena;
    const Dynamics *dynamics;
    const double *scale, *noise;
} CriticalStep;

/* `masses` is by node in the mesh's order. */
Status critical_step_open(const Dynamics *dynamics, const double masses[], CriticalStep *critical, Error *err);
void critical_step_release(CriticalStep *critical);

/* Of the undeformed body; infinite if nothing can move. */
Status critical_step_at_rest(const CriticalStep *critical, double *limit, Error *err);
/* Of the body as it is. Leaves `limit` as it was if the body has moved too far for its precision to measure it. */
Status critical_step_now(const CriticalStep *critical, double *limit, Error *err);

/* The share of a limit that is safe to take. */
double stable_step_margin(const LoadStep *load_step);
/* That share, to two digits. */
double stable_step_within(const LoadStep *load_step, double limit);

/* The analysis's own step, which is refused where it is not stable, or else a stable one. */
Status stable_step_choose(const CriticalStep *critical, double *time_step, Error *err);

#endif
