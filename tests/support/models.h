/* Small models that several tests use. */
#ifndef TESTS_SUPPORT_MODELS_H
#define TESTS_SUPPORT_MODELS_H

#include "solver/model/mechanics.h"

/* A distorted, shuffled box with every kind of load and hold. Explicit unless overridden. */
extern const char loaded_box[];

/* A unit cube on three rollers, so that uniform loads give uniform strain. Explicit unless overridden. */
extern const char cube_on_rollers[];

/* The override that makes a model static. */
#define STATIC "analysis={type=\"static\";}"
#define NONLINEAR "analysis={type=\"nonlinear_static\";increments=4;}"

/* The overrides that choose the elements of a box, and the whole body's material at unit density. */
const char *box_of(int kind);
const char *material_of(const char *settings);

/* The override that selects a mesh of the project. */
const char *mesh_file(const char *path);

/* These write a mesh and return the override that selects it. */

/* Tetrahedra round one edge, all of which meet at its two nodes. */
const char *fan_mesh(int count);

/* Two layers of hexahedra round one line, each of whose nodes so has many neighbours. */
const char *star_mesh(int count);

/* Unit cubes at the given corners; those that touch share nodes. Each is one hex8, or six tet4 if its fourth
 * number is 1. */
const char *cubes_mesh(const int cubes[][4], int count);

/* Block a * node_count + b couples nodes a and b. */
void element_stiffness(const ElementState *state, double blocks[][9]);

#endif
