/* An analysis that takes steps, seen from outside: it can be paused, looked at, saved and restored.
 * Pausing never changes a bit of the displacement. */
#ifndef SOLVER_PROCEDURES_PROCEDURE_H
#define SOLVER_PROCEDURES_PROCEDURE_H

#include "base/archive.h"
#include "solver/results/solution.h"

typedef struct Stepper Stepper;

typedef struct {
    /* Takes a second's worth of steps or so, up to step `limit`. It may go back instead, to retry with shorter ones. */
    Status (*advance)(Stepper *stepper, int64_t limit, Error *err);
    /* Copies the state into a solution that has its displacement and reaction. */
    Status (*capture)(Stepper *stepper, Solution *solution, Error *err);
    /* Finishes it on the host. Any thread may do that, while the steps go on. May be NULL. */
    Status (*complete)(const Stepper *stepper, Solution *solution, Error *err);
    Status (*exchange)(Stepper *stepper, Archive *archive, Error *err);
    void (*release)(Stepper *stepper);
} StepperOperations;

struct Stepper {
    const StepperOperations *operations;
    const Problem *problem;
    const Schedule *schedule;
    const int64_t *step;
    const void *displacement; /* in the back end, in the working precision */
    const Contacts *contacts;
    bool stuck;      /* it has failed, and still holds the last sound state */
    double stuck_at; /* the time of that state */
    Seconds seconds;
};

/* On failure these may leave a half-built object to release. */
Status stepper_open(const Problem *problem, Stepper **stepper, Error *err);
Status explicit_open(const Problem *problem, Stepper **stepper, Error *err);
Status increments_open(const Problem *problem, Stepper **stepper, Error *err);
void stepper_release(Stepper **stepper);

static inline bool stepper_has_ended(const Stepper *stepper)
{
    return *stepper->step >= stepper->schedule->steps;
}

static inline double stepper_time(const Stepper *stepper)
{
    return schedule_time(stepper->schedule, *stepper->step);
}

/* Fails with STATUS_STOPPED if the log asks for a stop. */
Status stepper_log_progress(const Stepper *stepper, Error *err);

/* These take a zeroed solution. */
Status stepper_capture(Stepper *stepper, Solution *solution, Error *err);
Status stepper_complete(const Stepper *stepper, Solution *solution, Error *err);

/* Gives the solution of a run that has ended with `status` and its message in `err`, if there is one to give. */
Status stepper_conclude(Stepper *stepper, Status status, Solution *solution, Error *err);

/* Saves or restores it. */
Status stepper_exchange(Stepper *stepper, Archive *archive, Error *err);

/* Arrays of the back end. An archive has them as doubles in the mesh's order, so that any back end can restore them. */
void exchange_reals(Archive *archive, const char *name, Backend *backend, void *values, int64_t count);
Status exchange_vectors(Archive *archive, const char *name, const Problem *problem, void *values, Error *err);
Status exchange_history(Archive *archive, const char *name, const Problem *problem, void *history, Error *err);

#endif
