/* What a model knows of each formulation. */
#ifndef SOLVER_MODEL_FORMULATION_H
#define SOLVER_MODEL_FORMULATION_H

#include "mesh/elements/element.h"
#include "solver/physics/laws/response.h"

extern const char *const formulation_names[FORMULATION_COUNT];

bool formulation_suits(Formulation formulation, ElementKind kind);
/* The points at which it evaluates the law. */
const PointTable *formulation_points(Formulation formulation, ElementKind kind);

/* Whether its pressure is averaged at the nodes, and not within each element. */
static inline bool formulation_has_nodal_pressure(Formulation formulation, ElementKind kind)
{
    return formulation == FORMULATION_MIXED && kind == ELEMENT_TET4;
}

#endif
