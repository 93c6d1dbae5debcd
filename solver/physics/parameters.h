/* Places in a material's array of parameters. Every law starts with its moduli at small strain. */
#ifndef SOLVER_PHYSICS_PARAMETERS_H
#define SOLVER_PHYSICS_PARAMETERS_H

enum { MOST_OGDEN_TERMS = 6, MOST_PRONY_TERMS = 4 };

enum {
    PARAMETER_SHEAR,
    PARAMETER_BULK,
    PARAMETER_BULK_APART, /* takes the place of the bulk modulus where the pressure is found outside the law */
    PARAMETER_OWN,        /* from here on, each law has its own */

    /* The hyperelastic laws leave room for these: a count, then a share and a time for each. */
    PARAMETER_PRONY = PARAMETER_OWN + 1 + 2 * MOST_OGDEN_TERMS,
    PARAMETER_COUNT = PARAMETER_PRONY + 1 + 2 * MOST_PRONY_TERMS,
};

#endif
