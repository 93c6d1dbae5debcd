/* Watches the path of a nonlinear static analysis for an unstable equilibrium and for a limit load. */
#ifndef SOLVER_PROCEDURES_IMPLICIT_LOAD_PATH_H
#define SOLVER_PROCEDURES_IMPLICIT_LOAD_PATH_H

#include "base/archive.h"
#include "solver/procedures/implicit/newton.h"

typedef struct {
    /* The displacement that a step took for its load: the least of any step, and that of the last. */
    double least_compliance, compliance;
    bool suspect;  /* a balance has been turned down as unstable, so those near it are checked too */
    bool unstable; /* no stable one was found, and the user has been told */
} LoadPath;

typedef struct {
    double time;
    const double *start; /* the displacement that it began from */
    bool may_shorten, is_last;
} PathStep;

/* After Newton's method has converged. Fails with STATUS_FAILED where a shorter step should be taken instead. */
Status path_judge(LoadPath *path, Newton *newton, const PathStep *step, Error *err);

/* After the shortest step has failed: whether the body has met its limit load. */
bool path_ends_at_limit(const LoadPath *path, const Newton *newton);

void path_exchange(LoadPath *path, Archive *archive);

#endif
