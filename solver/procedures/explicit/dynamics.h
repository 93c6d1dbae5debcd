/* A body that moves by central differences. Its state stays in the back end. */
#ifndef SOLVER_PROCEDURES_EXPLICIT_DYNAMICS_H
#define SOLVER_PROCEDURES_EXPLICIT_DYNAMICS_H

#include "mesh/geometry.h"
#include "solver/results/solution.h"

typedef struct {
    const Problem *problem;
    Pool pool;
    Arena arena;
    double *masses;      /* by node, in the mesh's order */
    double *inertias;    /* the same with what mass scaling adds */
    double *weights;     /* the masses that gravity acts on */
    Thickness thickness; /* of the elements */
    ForceRequest request;
    ForceAssembly *assembly;
    void *batch;       /* [STEP_BATCH] of request.step_size */
    Schedule schedule; /* its segments are borrowed */
    int64_t step;      /* how many have been queued */
} Dynamics;

Status dynamics_open(const Problem *problem, Dynamics *dynamics, Error *err);
void dynamics_release(Dynamics *dynamics);

/* Puts the body in its state at time 0. */
Status dynamics_start(Dynamics *dynamics, Schedule schedule, Error *err);

/* A copy of all that the steps change. Its arrays belong to the body. */
typedef struct {
    int64_t step;
    void *arrays[7];
} DynamicsState;

void dynamics_keep(Dynamics *dynamics, DynamicsState *state);
void dynamics_restore(Dynamics *dynamics, DynamicsState *state);

/* Queues steps, without waiting for them. */
void dynamics_advance(Dynamics *dynamics, int64_t count);

/* Waits, and fails if elements have turned inside out; `step` is then the first in which any did. */
Status dynamics_check(Dynamics *dynamics, int64_t *step, Error *err);

/* Adds the work and the losses since the account was last taken. */
void dynamics_read_energy_balance(const Dynamics *dynamics, EnergyBalance *energy_balance);
/* The same, and starts it anew. Returns the kinetic energy of the last half step. */
double dynamics_take_energy_balance(const Dynamics *dynamics, EnergyBalance *energy_balance);

/* Raises each obstacle's entry to the largest force that it has had since they were last cleared. */
Status dynamics_raise_peaks(const Dynamics *dynamics, double peaks[], Error *err);
void dynamics_clear_peaks(const Dynamics *dynamics);

/* Internal forces, for arrays in the back end. */
void dynamics_evaluate(const Dynamics *dynamics, const void *displacement, void *forces);
/* Internal forces for a displacement, both on the host in the mesh's order. */
Status dynamics_forces(const Dynamics *dynamics, const double displacement[][3], double forces[][3], Error *err);

#endif
