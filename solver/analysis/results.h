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
    double *plastic_strain;              /* [node_count], the equivalent one; NULL where nothing can yield */
    double max_displacement, max_von_mises, max_plastic_strain;
    Energies energies;
    double (*reactions)[3]; /* for each support */
    double total_reaction[3];
    ProbeResult *probes;
    uint64_t checksum; /* of the displacement's bytes */
} Results;

/* Fails where the solution is not a body: not finite, or turned inside out. */
Status results_compute(const Problem *problem, const Solution *solution, Results *results, Error *err);
void results_release(Results *results);

/* A small-strain result that is larger than the model usually comes from mixed units. */
void results_warn_of_size(const Problem *problem, const Solution *solution, const Results *results);

/* The energy of an explicit run that nothing else accounts for: viscous loss, and the error of the time steps. */
double results_energy_remainder(const Solution *solution, const Results *results);

#endif
