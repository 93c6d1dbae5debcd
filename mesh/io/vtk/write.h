/* Writes VTK's XML format for unstructured grids, with compressed binary arrays. */
#ifndef MESH_IO_VTK_WRITE_H
#define MESH_IO_VTK_WRITE_H

#include "base/file.h"
#include "mesh/mesh.h"

/* The second is given as doubles. */
typedef enum { VTU_FLOAT64, VTU_ROUNDED_FLOAT32, VTU_INT64, VTU_INT32, VTU_UINT8 } VtuType;

typedef struct {
    const char *name; /* written as it is, so never a user's text */
    VtuType type;
    int components;
    bool per_element;
    const void *values;
} VtuField;

enum { VTU_MAX_FIELDS = 256 };

typedef struct {
    VtuField field;
    int64_t block_count;
    uint64_t *header;      /* block count, block size, size of a last partial block, then each compressed size */
    unsigned char *blocks; /* each with room for its worst case */
    uint64_t size;
} PackedArray;

/* A mesh and its constant fields, compressed once for any number of files. */
typedef struct {
    Pool pool;
    const Mesh *mesh;
    LIST(PackedArray) arrays;
} VtuGrid;

Status vtu_pack_grid(const Mesh *mesh, const VtuField *fields, int field_count, VtuGrid *grid, Error *err);
void vtu_grid_release(VtuGrid *grid);

/* Makes a document that borrows the grid's arrays. The first field is marked as the vectors to warp by. */
Status vtu_pack_fields(const VtuGrid *grid, const VtuField *fields, int field_count, VtuGrid *document, Error *err);
Status vtu_stage(const VtuGrid *document, const char *path, Staging *staging, Error *err);

#endif
