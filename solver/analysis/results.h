/* What users read off a solution: stresses, energies, reactions and probes. */
#ifndef SOLVER_ANALYSIS_RESULTS_H
#define SOLVER_ANALYSIS_RESULTS_H

#include "solver/analysis/solution.h"
#include "solver/model/mechanics.h"

typedef struct {
    double displacement[3], stress[STRESS_COMPONENTS], von_mises;
} ProbeResult;

/* Stress jumps between materials, so it is averaged at the nodes of each material by itself. A node of
 * several shows the one with the highest von Mises stress; a probe shows that of the element it is in. */
typedef struct {
    Pool pool;
    double (*stress)[STRESS_COMPONENTS]; /* [node_count] */
    double *von_mises;                   /* [node_count] */
    double max_displacement, max_von_mises, strain_energy;
    double (*reactions)[3]; /* for each support */
    ProbeResult *probes;
    uint64_t checksum; /* of the displacement's bytes */
} Results;

/* Fails where the solution is not a body: not finite, or turned inside out. */
Status results_compute(const Problem *problem, const Solution *solution, Results *results, Error *err);
void results_release(Results *results);

#endif
