/* The reactions of an explicit analysis. A real-time loop reads them after every few steps, so only the values of the
 * constrained nodes travel to the host. */
#ifndef SOLVER_PROCEDURES_EXPLICIT_CONSTRAINED_NODES_H
#define SOLVER_PROCEDURES_EXPLICIT_CONSTRAINED_NODES_H

#include "solver/procedures/explicit/dynamics.h"

typedef struct {
    Pool pool;
    Arena arena;
    IndexList nodes;         /* in the mesh's numbering */
    Imbalance *imbalances;   /* three for each */
    double *accelerations;   /* by Dirichlet condition */
    ListedImbalances listed; /* in the back end */
} ConstrainedNodes;

void constrained_nodes_release(ConstrainedNodes *constrained);

/* As procedure_find_reactions, for a body without added forces. The first call takes a zeroed `constrained`. */
Status constrained_nodes_find_reactions(ConstrainedNodes *constrained, Dynamics *dynamics, double forces[][3],
                                        Error *err);

/* Of a Dirichlet condition at a time, between steps of these lengths. */
double dirichlet_acceleration(const LoadStep *load_step, int32_t index, double time, double before, double after);

/* r = m (a + damping v) - f */
static inline double dirichlet_reaction(const LoadStep *load_step, double mass, double acceleration, double velocity,
                                        double net_force)
{
    return mass * (acceleration + load_step->analysis.damping * velocity) - net_force;
}

#endif
