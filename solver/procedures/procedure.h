/* An analysis that takes steps, seen from outside: it can be paused, looked at, saved and restored.
 * Pausing never changes a bit of the displacement. */
#ifndef SOLVER_PROCEDURES_PROCEDURE_H
#define SOLVER_PROCEDURES_PROCEDURE_H

#include "base/archive.h"
#include "solver/results/solution.h"

typedef struct Procedure Procedure;

typedef struct {
    /* Takes a second's worth of steps or so, up to step `limit`. It may go back instead, to retry with shorter ones. */
    Status (*advance)(Procedure *procedure, int64_t limit, Error *err);
    /* LocalNodes the state into a solution that has its displacement and reaction. */
    Status (*capture)(Procedure *procedure, Solution *solution, Error *err);
    /* Finishes it on the host. Any thread may do that, while the steps go on. May be NULL. */
    Status (*complete)(const Procedure *procedure, Solution *solution, Error *err);
    Status (*exchange)(Procedure *procedure, Archive *archive, Error *err);
    void (*release)(Procedure *procedure);
} ProcedureOperations;

struct Procedure {
    const ProcedureOperations *operations;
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
Status procedure_open(const Problem *problem, Procedure **procedure, Error *err);
Status explicit_open(const Problem *problem, Procedure **procedure, Error *err);
Status incrementation_open(const Problem *problem, Procedure **procedure, Error *err);
void procedure_release(Procedure **procedure);

static inline bool procedure_has_ended(const Procedure *procedure)
{
    return *procedure->step >= procedure->schedule->steps;
}

static inline double procedure_time(const Procedure *procedure)
{
    return schedule_time(procedure->schedule, *procedure->step);
}

/* Fails with STATUS_STOPPED if the log asks for a stop. */
Status procedure_log_progress(const Procedure *procedure, Error *err);

/* These take a zeroed solution. */
Status procedure_capture(Procedure *procedure, Solution *solution, Error *err);
Status procedure_complete(const Procedure *procedure, Solution *solution, Error *err);

/* Gives the solution of a run that has ended with `status` and its message in `err`, if there is one to give. */
Status procedure_conclude(Procedure *procedure, Status status, Solution *solution, Error *err);

/* Saves or restores it. */
Status procedure_exchange(Procedure *procedure, Archive *archive, Error *err);

/* Arrays of the back end. An archive has them as doubles in the mesh's order, so that any back end can restore them. */
void exchange_reals(Archive *archive, const char *name, Backend *backend, void *values, int64_t count);
Status exchange_vectors(Archive *archive, const char *name, const Problem *problem, void *values, Error *err);
Status exchange_history(Archive *archive, const char *name, const Problem *problem, void *history, Error *err);

#endif
