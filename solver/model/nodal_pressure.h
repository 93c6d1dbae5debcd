/* The averaged nodal pressure of `mixed` tet4, on the host and in the mesh's order. */
#ifndef SOLVER_MODEL_NODAL_PRESSURE_H
#define SOLVER_MODEL_NODAL_PRESSURE_H

#include "solver/model/model.h"

bool element_has_nodal_pressure(const Model *model, int32_t element);
bool model_has_nodal_pressure(const Model *model);

/* Gives each element's hydrostatic stress, which is 0 for other elements, and adds the energy. */
Status nodal_pressure_find(const Model *model, const double displacement[][3], double hydrostatics[], double *energy,
                           Error *err);

#endif
