/* What the state remembers of contact, seen from the host. It has the forces of nodal contact and the records of
 * surface contact, of which one is always zero. */
#ifndef SOLVER_DISCRETE_CONTACT_RECORDS_H
#define SOLVER_DISCRETE_CONTACT_RECORDS_H

#include "solver/discrete/problem.h"

typedef struct {
    double force[3]; /* on its slave */
    double max_pressure, max_slip, least_gap;
} PairResult;

/* Any array may be NULL; the others come as zero. Those by node are in the mesh's order. */
typedef struct {
    double (*on_nodes)[3], (*on_obstacles)[3];
    PairResult *pairs;
    double *pressure, *gap, *slip; /* by node: the largest, the least and the largest of its pairs' */
} ContactResults;

/* Whether the load step's contact is between surfaces, and not at nodes. */
static inline bool contact_has_records(const Problem *problem)
{
    return problem->state->contact_nodes &&
           !(problem->discretization->contact.is_nodal && problem->load_step->analysis.type == ANALYSIS_EXPLICIT);
}

Status contact_records_read(const Problem *problem, const ContactResults *results, Error *err);

/* Where the back end has the forces that make up `on_nodes`, each with its node of the mesh. */
typedef struct {
    IndexList nodes;
    LIST(const double *) forces;
} ContactPlaces;

Status contact_records_list_places(const Problem *problem, Pool *pool, ContactPlaces *places, Error *err);

/* Turns any forces of nodal contact into records. */
Status contact_records_take_nodal_forces(const Problem *problem, Error *err);
void contact_records_clear(const Problem *problem);

/* `share` is as contact_search_allow_overlaps returns it. */
void contact_records_warn_of_overlap(const Problem *problem, double share);

#endif
