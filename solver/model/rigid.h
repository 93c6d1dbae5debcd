/* How far constraints stop the rigid motions of a body. */
#ifndef SOLVER_MODEL_RIGID_H
#define SOLVER_MODEL_RIGID_H

#include "solver/model/model.h"

/* Three translations, then three rotations. */
enum { RIGID_MODES = 6 };

typedef struct {
    Bounds bounds;
    double overlap[RIGID_MODES * RIGID_MODES]; /* of the rigid modes, over the stopped unknowns */
} RigidBody;

/* A body of these nodes, stopped where the load step constrains them. */
RigidBody rigid_body_of(const LoadStep *load_step, const int32_t *nodes, int32_t count);

/* How far each mode moves a point along an axis. */
void rigid_modes(const RigidBody *body, const double position[3], int axis, double modes[RIGID_MODES]);
void rigid_body_stop(RigidBody *body, const double position[3], int axis);

/* Factors the overlap of the modes of `count` bodies in place. Returns -1 if none can move; otherwise one that
 * can, with its motion in words, as in "move along x". */
int rigid_find_motion(double *overlap, int count, Error *motion);

#endif
