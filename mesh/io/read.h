#ifndef MESH_IO_READ_H
#define MESH_IO_READ_H

#include "mesh/mesh.h"

/* Reads a file of any format that valence knows. */
Status mesh_read(const char *path, const Log *log, Mesh *mesh, Error *err);

#endif
