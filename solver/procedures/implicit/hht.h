/* The time integration of Hilber, Hughes and Taylor (1977). With B = loads - internal forces - damping M v, a step
 * solves M a1 = (1 + alpha) B1 - alpha B0, where u1 and v1 follow from a1 by Newmark's formulas. Constrained unknowns
 * take theirs from their curves: Newmark's formulas would make them ring. */
#ifndef SOLVER_PROCEDURES_IMPLICIT_HHT_H
#define SOLVER_PROCEDURES_IMPLICIT_HHT_H

#include "base/archive.h"
#include "solver/discrete/equations.h"

typedef struct {
    Equations *equations;
    double alpha, beta, gamma, damping;
    double *velocity, *acceleration;
    double *balanced; /* M^-1 B, which the acceleration lags behind by alpha of a step */
    double last_duration;
    /* Of the step under way. */
    double duration;
    double *start_velocity, *start_acceleration;
    double *coasting;  /* where it would end were a1 zero */
    Rates *rates;      /* of each curve, at its end */
    TimeStep *factors; /* on the host, and then in the back end */
    const TimeStep *uploaded_factors;
} Hht;

/* Sets the state at time 0. Its arrays belong to the balance. */
Status hht_open(Equations *equations, Hht *hht, Error *err);

/* Gives the balance its inertia for a step from its displacement to `time`. `next_step` is as for model_rates. */
void hht_start_step(Hht *hht, double time, double duration, double next_step);
/* After the balance has converged, and before its history is committed. */
Status hht_end_step(Hht *hht, Error *err);

Status hht_exchange(Hht *hht, Archive *archive, Error *err);

/* Gives the velocity and its energy, and takes the forces of inertia and damping from the imbalance. */
Status hht_download(const Hht *hht, Solution *solution, double net_force[][3], Error *err);

#endif
