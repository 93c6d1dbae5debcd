/* Whether a geometrically linear balance needed geometric nonlinearity after all. A slender body can need it at
 * rotations far too small to notice: it buckles, its axial force bends it further, or it stretches as it deflects. */
#ifndef SOLVER_RESULTS_SECOND_ORDER_H
#define SOLVER_RESULTS_SECOND_ORDER_H

#include "solver/linear/solver.h"
#include "solver/results/solution.h"

/* A cheap test that rules out most models. `displacement` is in the back end, and `work` is its product with the
 * internal forces. */
bool second_order_may_matter(const Problem *problem, const double *displacement, double work);

/* Estimates those effects by a few more solves, and warns of one that is large. The solver must hold the elastic
 * stiffness, ready to solve. */
Status second_order_warn(const Problem *problem, LinearSolver *solver, const Solution *solution, double work,
                         Error *err);

#endif
