/* Finds mechanisms among the pieces of a mesh. */
#ifndef SOLVER_MODEL_HINGES_H
#define SOLVER_MODEL_HINGES_H

#include "base/grouping.h"
#include "solver/model/model.h"

/* `pieces` and `first_elements` are as mesh_find_pieces gives them. */
Status load_step_refuse_hinges(const LoadStep *load_step, const Lists *pieces, const int32_t *first_elements,
                               Error *err);

#endif
