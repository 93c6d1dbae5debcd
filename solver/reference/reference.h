/* The solution that the back ends are checked against: serial, in double precision and in the mesh file's
 * order. It shares the element and material laws with them, but no ordering, scatter, matrix or time loop. */
#ifndef SOLVER_REFERENCE_REFERENCE_H
#define SOLVER_REFERENCE_REFERENCE_H

#include "solver/model/model.h"

/* Internal forces. Returns whether every element is the right way out. */
bool reference_forces(const Model *model, const double displacement[][3], double forces[][3]);

void reference_add_masses(const Model *model, bool lumped, double masses[]);

typedef struct {
    Pool pool;
    const Model *model;
    double time_step;
    int64_t step;
    double *masses;
    double (*displacement)[3], (*velocity)[3], (*internal)[3], (*external)[3];
} ReferenceMotion;

Status reference_motion_start(const Model *model, double time_step, ReferenceMotion *motion, Error *err);
Status reference_motion_step(ReferenceMotion *motion, Error *err);
void reference_motion_release(ReferenceMotion *motion);

/* The static solution. `displacement` comes as zero. */
Status reference_equilibrium(const Model *model, double tolerance, double displacement[][3], Error *err);

#endif
