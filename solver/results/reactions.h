/* The force and the moment of each reaction set. */
#ifndef SOLVER_RESULTS_REACTIONS_H
#define SOLVER_RESULTS_REACTIONS_H

#include "solver/results/solution.h"

/* The moment is about the centre: the middle of the box round the nodes that the set constrains. */
typedef struct {
    double centre[3], moment[3];
} ReactionMoment;

/* Both arrays are by reaction set, and come as zero. */
Status reactions_sum(const LoadStep *load_step, const Solution *solution, double forces[][3], ReactionMoment moments[],
                     Error *err);

#endif
