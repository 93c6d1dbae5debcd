/* Meshers that know only hexahedra write a wedge as one with two parallel edges of a side shrunk to points. */
#ifndef MESH_ELEMENTS_COLLAPSE_H
#define MESH_ELEMENTS_COLLAPSE_H

#include "mesh/elements/element.h"

/* Gives the kind that a hexahedron with these nodes really is, and leaves the nodes of that kind. */
ElementKind element_uncollapse(ElementKind kind, int32_t nodes[]);

#endif
