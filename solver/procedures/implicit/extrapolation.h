/* Guesses the displacement of a static increment from those before it, by Newton's divided differences:
 *
 *   u(t + h) - u(t) = h u[t, t1] + h (h + t - t1) u[t, t1, t2] + ...
 *
 * Only an elastic body without contact or couplings has a path that is smooth enough. */
#ifndef SOLVER_PROCEDURES_IMPLICIT_EXTRAPOLATION_H
#define SOLVER_PROCEDURES_IMPLICIT_EXTRAPOLATION_H

#include "solver/discrete/equations.h"

enum { EXTRAPOLATION_DEGREE = 4 };

/* Its arrays are fields of the state. */
typedef struct {
    Equations *equations; /* NULL where it is not in use */
    double *differences[EXTRAPOLATION_DEGREE];
    double *spans; /* t - t1, t - t2 and so on; 0 where there has been no such increment */
} Extrapolation;

void extrapolation_open(Equations *equations, Extrapolation *extrapolation);

/* After an increment of this duration from `start`. */
void extrapolation_record(const Extrapolation *extrapolation, const double *start, double duration);

/* Returns whether there is a guess. */
bool extrapolation_guess(const Extrapolation *extrapolation, double duration, double *increment);

#endif
