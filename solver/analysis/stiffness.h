/* The stiffness matrix at small strain, in the back end. */
#ifndef SOLVER_ANALYSIS_STIFFNESS_H
#define SOLVER_ANALYSIS_STIFFNESS_H

#include "solver/analysis/problem.h"

typedef struct {
    const Problem *problem;
    Arena arena;
    StiffnessPlan plan;
    BlockMatrix matrix;
    StiffnessAssembly *assembly;
} Stiffness;

/* Makes the pattern and the plan for filling it; the values are left to `assembly`. */
Status stiffness_open(const Problem *problem, Stiffness *stiffness, Error *err);
void stiffness_release(Stiffness *stiffness);

/* Frees all but the matrix. */
void stiffness_drop_plan(Stiffness *stiffness);

/* The matrix times a displacement, both on the host in the mesh's order. */
Status stiffness_forces(const Stiffness *stiffness, const double displacement[][3], double forces[][3], Error *err);

#endif
