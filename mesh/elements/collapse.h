/* Meshers that know only hexahedra write a wedge as one with two parallel edges of a side shrunk to points. */
#ifndef MESH_ELEMENTS_COLLAPSE_H
#define MESH_ELEMENTS_COLLAPSE_H

#include "mesh/elements/element.h"

/* Gives the kind that an element with these nodes really is, and for each node of that kind its place in `nodes`. */
ElementKind element_uncollapse(ElementKind kind, const int64_t nodes[], int places[MAX_NODES]);

#endif
