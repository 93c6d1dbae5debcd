/* The mechanics of one element, plainly and in double precision. */
#ifndef SOLVER_MODEL_MECHANICS_H
#define SOLVER_MODEL_MECHANICS_H

#include "mesh/elements/element.h"
#include "solver/model/material.h"

/* Stresses are xx, yy, zz, xy, yz, xz. */
enum { STRESS_COMPONENTS = 6 };

/* Returns whether the element is still the right way out. */
bool element_forces(ElementKind kind, const Material *material, const double coords[][3],
                    const double displacement[][3], double forces[][3]);

/* Gives the Cauchy stress, extrapolated to the nodes. Returns the strain energy. */
double element_stresses(ElementKind kind, const Material *material, const double coords[][3],
                        const double displacement[][3], double stresses[][STRESS_COMPONENTS]);

/* At small strain. Block a * node_count + b couples nodes a and b. */
void element_stiffness(ElementKind kind, const Material *material, const double coords[][3], double blocks[][9]);

/* Each node's share of the volume, for masses and body loads. The consistent shares are negative at the
 * corners of quadratic elements; the lumped ones never are. */
void element_volume_shares(ElementKind kind, const double coords[][3], bool lumped, double shares[]);

double von_mises(const double stress[STRESS_COMPONENTS]);

#endif
