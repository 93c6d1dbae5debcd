#ifndef SOLVER_MODEL_SPREAD_H
#define SOLVER_MODEL_SPREAD_H

#include "solver/model/model.h"

/* Gives a force that is spread by length or by volume its nodes and their consistent shares. */
Status spread_force(Model *model, const MeshSet *set, Load *load, Error *err);

#endif
