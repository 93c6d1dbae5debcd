/* The solution that the back ends are checked against: serial, in double precision and in the mesh file's
 * order. It shares the element and material laws with them, but no ordering, scatter, matrix or time loop. */
#ifndef SOLVER_REFERENCE_REFERENCE_H
#define SOLVER_REFERENCE_REFERENCE_H

#include "solver/model/model.h"

/* body.c */

/* Internal forces. `past` is that of element 0, and may be empty. Fails if an element is inside out. */
Status reference_forces(const Model *model, const double displacement[][3], Past past, double forces[][3], Error *err);
/* The stiffness of the undeformed body times a displacement. */
void reference_linear_forces(const Model *model, const double displacement[][3], double forces[][3]);
void reference_add_masses(const Model *model, bool lumped, double masses[]);
/* y += factor M x, with the consistent mass. */
void reference_add_inertia(const Model *model, double factor, const double x[][3], double y[][3]);
/* `masses` is what gravity acts on. The displacement may be NULL. */
void reference_loads(const Model *model, const double masses[], double time, const double displacement[][3],
                     double loads[][3]);

/* equilibrium.c */

/* Solves (stiffness K + mass M) u = loads at the free unknowns, for the undeformed body. `displacement` comes with
 * the held values and zero elsewhere, and `loads` is overwritten. */
Status reference_solve(const Model *model, double stiffness, double mass, double tolerance, double loads[][3],
                       double displacement[][3], Error *err);
/* The static solution. `displacement` comes as zero. */
Status reference_equilibrium(const Model *model, double tolerance, double displacement[][3], Error *err);

/* motion.c */

typedef struct {
    Pool pool;
    const Model *model;
    int64_t step;
    double time, step_before;
    double *masses, *inertias, *history;
    double (*displacement)[3], (*velocity)[3], (*internal)[3], (*external)[3];
} ReferenceMotion;

/* `added_masses` may be NULL. */
Status reference_motion_start(const Model *model, const double added_masses[], ReferenceMotion *motion, Error *err);
/* One explicit step, which ends at `time`. */
Status reference_motion_step(ReferenceMotion *motion, double time_step, double time, Error *err);
void reference_motion_release(ReferenceMotion *motion);

/* replay.c */

/* Follows the states of a nonlinear static or an implicit analysis with a history and a time integration of its own,
 * and finds how far each is from balance. */
typedef struct {
    Pool pool;
    const Model *model;
    double time, mass_factor;
    double *masses, *history;
    double (*displacement)[3], (*velocity)[3], (*acceleration)[3], (*drive)[3], (*internal)[3];
    double (*residual)[3]; /* of the last state; zero where held */
    double scale;          /* the largest norm of the forces so far */
    double trespass;       /* the furthest that a node has been inside an obstacle or off its constraint */
} Replay;

Status replay_start(const Model *model, Replay *replay, Error *err);
/* The first state is that at time 0. */
Status replay_state(Replay *replay, double time, const double displacement[][3], Error *err);
void replay_release(Replay *replay);

#endif
