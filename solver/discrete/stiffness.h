/* The stiffness matrix, in the back end. */
#ifndef SOLVER_DISCRETE_STIFFNESS_H
#define SOLVER_DISCRETE_STIFFNESS_H

#include "solver/assembly/solids.h"
#include "solver/discrete/problem.h"

typedef struct {
    const Problem *problem;
    Arena arena;
    StiffnessPlan plan;
    BlockMatrix matrix;
    StiffnessAssembly *assembly;
    Solids *solids; /* the same object, where the model needs them */
} Stiffness;

/* Makes the pattern and the plan for filling it; the values are left to `assembly`. */
Status stiffness_open(const Problem *problem, Stiffness *stiffness, Error *err);
void stiffness_release(Stiffness *stiffness);

StiffnessRequest stiffness_request(const Stiffness *stiffness);

/* Frees all but the matrix. */
void stiffness_drop_plan(Stiffness *stiffness);

/* The matrix times a displacement, both on the host in the mesh's order. */
Status stiffness_forces(const Stiffness *stiffness, const double displacement[][3], double forces[][3], Error *err);

#endif
