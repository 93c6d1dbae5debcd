/* The course of an explicit run: it is checked now and then, its step follows the stable one, and after a failure it
 * goes back to the last check with a shorter step. When the checks fall does not depend on who pauses it. */
#ifndef SOLVER_PROCEDURES_EXPLICIT_STEP_CONTROL_H
#define SOLVER_PROCEDURES_EXPLICIT_STEP_CONTROL_H

#include "base/archive.h"
#include "solver/procedures/explicit/critical_step.h"

enum { SAVED_ARRAYS = 3 };

typedef struct {
    Pool pool;
    Dynamics *dynamics;
    Seconds *seconds;
    CriticalStep critical;
    bool adapts, came_to_rest;
    int64_t interval; /* steps to the next check */
    double first_step, limit;
    double supplied; /* the most energy that the body has been given */
    int cutbacks;
    double failed_at;
    bool from_even_steps; /* restored from a checkpoint without corners, so it plans anew at the next check */
    /* At the last check. */
    int64_t step;
    EnergyBalance energy_balance;
    double *peaks;             /* of the force on each obstacle */
    void *saved[SAVED_ARRAYS]; /* displacement, velocity and history */
} StepController;

/* Chooses the time step and puts the body at time 0, where it holds the strain energy given. */
Status controller_open(Dynamics *dynamics, double strain_energy, Seconds *seconds, StepController *controller,
                       Error *err);
void controller_release(StepController *controller);

/* As those of a Procedure. */
Status controller_advance(StepController *controller, int64_t limit, Error *err);
Status controller_exchange(StepController *controller, Archive *archive, Error *err);

#endif
