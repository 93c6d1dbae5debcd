/* The time integration of Hilber, Hughes and Taylor (1977). With B = loads - internal forces - damping M v, a step
 * solves M a1 = (1 + alpha) B1 - alpha B0, where u1 and v1 follow from a1 by Newmark's formulas. */
#ifndef SOLVER_ANALYSIS_HHT_H
#define SOLVER_ANALYSIS_HHT_H

#include "solver/analysis/balance.h"

typedef struct {
    Balance *balance;
    double alpha, beta, gamma, damping;
    double *velocity, *acceleration;
    double *coasting; /* where the step would end were a1 zero */
} Hht;

/* Sets the state at time 0. Its vectors belong to the balance's arena. */
Status hht_open(Balance *balance, Hht *hht, Error *err);

/* Gives the balance its inertia for a step from its displacement. */
void hht_start_step(const Hht *hht, double duration);
/* After the balance has converged, and before its history is committed. */
Status hht_end_step(const Hht *hht, double duration, Error *err);

/* Gives the velocity and its energy, and takes the forces of inertia and damping from the imbalance. */
Status hht_download(const Hht *hht, Solution *solution, double imbalance[][3], Error *err);

#endif
