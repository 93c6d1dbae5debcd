/* Writes VTK's XML format for unstructured grids, with compressed binary arrays. */
#ifndef MESH_IO_VTK_WRITE_H
#define MESH_IO_VTK_WRITE_H

#include "mesh/mesh.h"

typedef enum { VTU_FLOAT64, VTU_INT64, VTU_INT32, VTU_UINT8 } VtuType;

typedef struct {
    const char *name; /* written as it is, so never a user's text */
    VtuType type;
    int components;
    bool per_element;
    const void *values;
} VtuField;

enum { VTU_MAX_FIELDS = 256 };

/* The first field is marked as the vectors to warp by. */
Status vtu_write(const char *path, const Mesh *mesh, const VtuField *fields, int field_count, Error *err);

#endif
