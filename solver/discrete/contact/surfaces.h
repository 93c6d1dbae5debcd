/* A model's contact surfaces and the trees over their masters, on the host and in the back end. They are built once. */
#ifndef SOLVER_DISCRETE_CONTACT_SURFACES_H
#define SOLVER_DISCRETE_CONTACT_SURFACES_H

#include "solver/backend.h"

typedef struct {
    /* Whether the nodes alone meet every obstacle well, and there are no pairs. Explicit steps then need no surfaces.
     */
    bool is_nodal;
    Surfaces host, device; /* without faces where no load step needs them */
    int32_t *mesh_nodes;   /* by node of the bodies */
    int32_t fork_count;
    Lists levels;               /* of forks, from the leaves up */
    const int32_t *level_forks; /* their items, in the back end */
} ContactSurfaces;

Status contact_surfaces_build(const Model *model, const Layout *layout, Pool *pool, Arena *arena,
                              ContactSurfaces *surfaces, Error *err);

#endif
