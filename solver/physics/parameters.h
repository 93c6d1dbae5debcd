#ifndef SOLVER_PHYSICS_PARAMETERS_H
#define SOLVER_PHYSICS_PARAMETERS_H

/* Places in a material's array of parameters. Every law starts with its moduli at small strain. */
enum { PARAMETER_SHEAR, PARAMETER_BULK, PARAMETER_COUNT };

#endif
