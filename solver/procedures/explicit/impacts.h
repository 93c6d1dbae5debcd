/* Contact between surfaces in explicit steps. The back end decides by itself when to pair them anew. */
#ifndef SOLVER_PROCEDURES_EXPLICIT_IMPACTS_H
#define SOLVER_PROCEDURES_EXPLICIT_IMPACTS_H

#include "solver/discrete/contact/search.h"

typedef struct {
    ContactSearch search;
    Impulses kernel;
    Pose *poses;
    double *has_begun; /* a field of the state, so that a checkpoint from before there were surfaces shows as such */
    bool is_paired;    /* the points are those of the state */
    Snapshot before;   /* the steps that are under way */
} Impacts;

/* `bodies` has a node for each row of the surfaces' copies. On failure this may leave a half-built object to release.
 */
Status impacts_open(const Problem *problem, const KinematicContact *bodies, Impacts **impacts, Error *err);
void impacts_release(Impacts **impacts);

/* Once the state has its initial conditions. */
Status impacts_start(Impacts *impacts, Error *err);

/* Before some steps, from this time. */
Status impacts_prepare(Impacts *impacts, double time, Error *err);
/* Queues the contact after a step, which has ended at `time`. Only after the last are the records complete. */
void impacts_follow_step(const Impacts *impacts, const TimeStep *step, double time, bool is_last);
/* Now and then among the steps, and after them, it makes room for more points. If they have not fitted it also restores
 * the state, and all the steps must be taken again. */
Status impacts_confirm(Impacts *impacts, bool *must_repeat, Error *err);

/* Fails where the surfaces could not be followed. */
Status impacts_check(const Impacts *impacts, Error *err);

#endif
