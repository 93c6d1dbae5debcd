#ifndef SOLVER_MODEL_MATERIAL_H
#define SOLVER_MODEL_MATERIAL_H

#include "solver/physics/laws.h"

typedef struct {
    Law law;
    double parameters[PARAMETER_COUNT];
    double density; /* 0 where none was given */
} Material;

extern const char *const law_names[LAW_COUNT];

bool law_is_finite_strain(Law law);

/* Sets the shear and bulk moduli. */
void material_set_young(Material *material, double young, double poisson);

#endif
