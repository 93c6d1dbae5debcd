/* Loads as nodal forces, in the mesh's numbering. */
#ifndef SOLVER_MODEL_LOADS_H
#define SOLVER_MODEL_LOADS_H

#include "solver/model/model.h"

/* Adds a load other than gravity, in full and on the undeformed body. */
void load_add_forces(const Mesh *mesh, const Load *load, double forces[][3]);

void load_step_gravity(const LoadStep *load_step, double time, double gravity[3]);

/* Whether a load on a set is zero, or lies wholly on constrained unknowns, so that it moves nothing. */
bool load_is_idle(const LoadStep *load_step, const Load *load);

#endif
