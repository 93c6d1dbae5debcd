#ifndef MESH_IO_READ_H
#define MESH_IO_READ_H

#include "mesh/io/builder.h"
#include "mesh/io/scanner.h"

Status mesh_read(const char *path, Mesh *mesh, Error *err);

/* Gmsh 2.2 and 4.1, as text or binary. Physical groups become sets. */
Status gmsh_read(Scanner *scanner, MeshBuilder *builder, Error *err);

#endif
