/* The lowest eigenpairs of A x = value M x, by LOBPCG (Knyazev, 2001). */
#ifndef SOLVER_LINEAR_LOBPCG_H
#define SOLVER_LINEAR_LOBPCG_H

#include "solver/linear/linear.h"

enum { DIRECT_MODAL_ITERATIONS = 8 }; /* about as many as it takes with the exact inverse */

typedef struct {
    LinearSystem *system; /* A, which must be definite; it counts the iterations */
    MassProduct mass;     /* its matrix and masses */
    const uint8_t *constrained;
    int count;
    int64_t free_count;    /* of unknowns; at least `count` */
    double tolerance;      /* of the estimated relative error in a value */
    double rounding_floor; /* an error that has ceased to fall is accepted up to this */
    int32_t most_iterations;
} Eigenproblem;

/* `values` rise. `vectors` belongs to the arena; they lie one after another, each of unit mass. */
Status lobpcg(const Eigenproblem *problem, Arena *arena, double values[], const double **vectors, double *error,
              Error *err);

#endif
