/* Newton's method, K du = r and u += s du with a line search for s, for one step of a nonlinear static or an implicit
 * analysis. */
#ifndef SOLVER_PROCEDURES_IMPLICIT_NEWTON_H
#define SOLVER_PROCEDURES_IMPLICIT_NEWTON_H

#include "solver/discrete/equations.h"
#include "solver/results/solution.h"

typedef struct {
    Equations *equations;
    LinearSolver *solver; /* theirs */
    Seconds *seconds;
    double *correction, *prescribed_increment, *load;
    bool has_guess;                      /* the caller has put one at the whole increment into `correction` */
    bool linear;                         /* the matrix depends on nothing but the inertia's factor */
    double matrix_factor;                /* with which it was last made; NaN before that */
    int32_t last_effort;                 /* the iterations of the last solve */
    double largest_scale, largest_reach; /* of force and displacement, over the steps that have converged */
    bool warned;
    int32_t iterations, linear_iterations; /* over all steps */
    double residual, error;                /* relative, of the last that converged */
    /* Of the last call. */
    bool met_indefinite;
    bool is_neutral, warned_neutral; /* a pull has left a mode without stiffness */
    double load_step;                /* the norm of its first residual; 0 where it moved constrained unknowns */
} Newton;

/* Its vectors belong to the equations. The multigrid keeps the coarsening of the matrix at this call. */
Status newton_open(Equations *equations, Seconds *seconds, Newton *newton, Error *err);

/* Moves the equations' displacement to equilibrium at its time. STATUS_FAILED names the cause; a shorter step may mend
 * it. */
Status newton_solve(Newton *newton, Error *err);

/* Its equilibrium is kept, so the errors of later ones are measured against it too. */
void newton_accept(Newton *newton);

/* After a solve: whether the tangent at its equilibrium is positive definite. */
Status newton_check_stability(Newton *newton, bool *stable, Error *err);

/* Makes the matrix at the equations' state ready to solve with. */
Status newton_refresh(Newton *newton, Error *err);

#endif
