/* A problem's matrix, with all that solving on it takes: by conjugate gradients, or by its factors. */
#ifndef SOLVER_DISCRETE_SYSTEM_H
#define SOLVER_DISCRETE_SYSTEM_H

#include "solver/discrete/stiffness.h"
#include "solver/linear/direct/direct.h"

typedef struct {
    LinearSystem linear; /* with the direct method, its preconditioner is the inverse */
    Stiffness stiffness;
    Space space;
    SolverMethod method;          /* in use, so never `auto` */
    bool may_turn;                /* to the direct method */
    int32_t cut_size;             /* in nodes; 0 until it is needed */
    Factorization *factorization; /* NULL until it is planned */
    double solves_per_matrix;     /* that the analysis expects; 1 unless it says otherwise */
} System;

/* Leaves the values of the matrix to its assembly. */
Status system_open(const Problem *problem, System *system, Error *err);
void system_release(System *system);

/* Decouples the constrained unknowns from the assembled matrix. */
void system_constrain(const System *system);
/* Makes the preconditioner or the factors, or refreshes them. */
Status system_precondition(System *system, Error *err);

/* Whether `auto` may turn to the direct method, and its factors fit the memory and take no longer than so many
 * cycles of multigrid. */
bool system_can_turn(System *system, double cycles);
/* From now on. The matrix is still to be factorised. */
void system_turn_direct(System *system);

/* Adds the solution for `residual`, which is overwritten. Conjugate gradients stop at `reduction`, and under `auto`
 * hand over to the direct method where they are slow or fail. */
Status system_solve(System *system, double reduction, double *residual, double *solution, Error *err);

/* The error of an answer is the larger of these two, each over the size of what it is an error in. The residual
 * alone would not do: a stiff part swamps it, and in a thin part rounding does. */

/* The norm of the residual, less what the rounding of the displacement explains. */
double system_force_error(const System *system, const double *residual, const double *displacement);
/* An estimate of the largest entry of K^-1 residual. `spare` gets the preconditioned residual, which with
 * the direct method is the next correction. */
double system_displacement_error(System *system, const double *residual, double *spare);

/* Where rounding stops the error short of the tolerance, this much is still an answer. */
#define WORST_ROUNDING_ERROR 1e-5
void warn_of_rounding(const Log *log, double error, double tolerance);

#endif
