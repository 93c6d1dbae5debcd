#ifndef MESH_BOX_H
#define MESH_BOX_H

#include "mesh/mesh.h"

typedef struct {
    double size[3];
    int32_t cells[3];
    ElementKind kind;
    double jitter; /* inner corners move by up to this share of a cell along each axis */
    bool shuffle;  /* number nodes and elements at random */
} BoxSpec;

/* A box from the origin with the face sets xmin, xmax, ymin, ymax, zmin and zmax. Always the same. */
Status mesh_make_box(const BoxSpec *spec, Mesh *mesh, Error *err);

#endif
