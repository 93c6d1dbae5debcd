#ifndef SOLVER_MODEL_FREEDOM_H
#define SOLVER_MODEL_FREEDOM_H

#include "solver/model/model.h"

/* Fails where the constraints leave some part or hinged piece of the mesh a motion, and names both. */
Status load_step_require_restraint(const LoadStep *load_step, Error *err);

#endif
