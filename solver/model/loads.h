/* Loads as nodal forces, in the mesh's numbering. */
#ifndef SOLVER_MODEL_LOADS_H
#define SOLVER_MODEL_LOADS_H

#include "solver/model/model.h"

/* Adds a load other than gravity. With a displacement, a pressure acts on the deformed surface. */
void load_add_forces(const Model *model, const Load *load, double factor, const double displacement[][3],
                     double forces[][3]);

/* Adds every load but gravity, at a time. The displacement counts where pressures follow the surface. */
void model_add_surface_forces(const Model *model, double time, const double displacement[][3], double forces[][3]);

void model_gravity(const Model *model, double time, double gravity[3]);

/* Whether a load on a set is zero, or lies wholly on constrained unknowns, so that it moves nothing. */
bool load_is_idle(const Model *model, const Load *load);

#endif
