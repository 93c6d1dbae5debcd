#ifndef INPUT_CONFIG_MESHING_H
#define INPUT_CONFIG_MESHING_H

#include "input/config/item.h"
#include "mesh/mesh.h"

/* Reads or makes the mesh of a checked config unless there is one, transforms it and adds the config's sets.
 * `path` is that of its file. */
Status meshing_build(const Item *root, const char *path, const Log *log, Mesh *mesh, Error *err);

#endif
