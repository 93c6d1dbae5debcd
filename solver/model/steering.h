/* Moving holds and obstacles while a run goes on. The back ends take the factors of the curves anew at each step, so
 * each hold and obstacle gets a curve of its own, and that is rewritten. */
#ifndef SOLVER_MODEL_STEERING_H
#define SOLVER_MODEL_STEERING_H

#include "solver/model/model.h"

/* Leaves what the model prescribes as it is. Call it before an analysis starts. */
Status model_make_steerable(Model *model, Error *err);

/* From where it is at time `now`, evenly to the target at time `then`. */
void model_steer_dirichlet(Model *model, int32_t dirichlet, double target, double now, double then);
/* The back end must be given the obstacles again. */
void model_steer_obstacle(Model *model, int32_t index, const double home[3], const double displacement[3], double now,
                          double then);

#endif
