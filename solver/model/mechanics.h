/* The mechanics of one element, plainly and in double precision. */
#ifndef SOLVER_MODEL_MECHANICS_H
#define SOLVER_MODEL_MECHANICS_H

#include "mesh/elements/element.h"
#include "solver/model/material.h"

/* Stresses are xx, yy, zz, xy, yz, xz. */
enum { STRESS_COMPONENTS = 6 };

typedef struct {
    ElementKind kind;
    const Material *material; /* as material_in_use gives it */
    const double (*coords)[3];
    const double (*displacement)[3]; /* NULL for none */
    Past past;                       /* without values, that of a new body */
} ElementState;

/* Returns whether the element is still the right way out. */
bool element_forces(const ElementState *state, double forces[][3]);

typedef struct {
    double strain, hourglass, plastic; /* the last is the work that yielding has taken */
} Energies;

/* Gives the Cauchy stress and the equivalent plastic strain, extrapolated to the nodes. */
Energies element_stresses(const ElementState *state, double stresses[][STRESS_COMPONENTS], double plastic_strains[]);

/* Block a * node_count + b couples nodes a and b. */
void element_stiffness(const ElementState *state, double blocks[][9]);

/* The consistent mass at unit density, in the same order. */
void element_mass(ElementKind kind, const double coords[][3], double masses[]);

/* Each node's share of the volume, for masses and body loads. The consistent shares are negative at the
 * corners of quadratic elements; the lumped ones never are. */
void element_volume_shares(ElementKind kind, const double coords[][3], bool lumped, double shares[]);

double von_mises(const double stress[STRESS_COMPONENTS]);

/* From the highest to the lowest. */
void principal_stresses(const double stress[STRESS_COMPONENTS], double principal[3]);

#endif
