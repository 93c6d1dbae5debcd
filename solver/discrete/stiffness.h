/* The stiffness matrix, in the back end. */
#ifndef SOLVER_DISCRETE_STIFFNESS_H
#define SOLVER_DISCRETE_STIFFNESS_H

#include "solver/assembly/solids.h"
#include "solver/discrete/problem.h"
#include "solver/linear/solver.h"

typedef struct {
    const Problem *problem;
    Arena arena;
    StiffnessPlan plan;
    BlockMatrix matrix;
    StiffnessAssembly *assembly;
    Solids *solids; /* for forces and masses; the assembly too, where the back end's own cannot serve */
    LinearSolver solver;
} Stiffness;

/* Makes the pattern and the plan for filling it; the values are left to `assembly`. */
Status stiffness_open(const Problem *problem, Stiffness *stiffness, Error *err);
/* The same, with the solids and the solver. */
Status stiffness_open_to_solve(const Problem *problem, Stiffness *stiffness, Error *err);
void stiffness_release(Stiffness *stiffness);

/* Frees what only assembling takes. */
void stiffness_drop_assembly(Stiffness *stiffness);

/* The matrix times a displacement, both on the host in the mesh's order. */
Status stiffness_forces(const Stiffness *stiffness, const double displacement[][3], double forces[][3], Error *err);

#endif
