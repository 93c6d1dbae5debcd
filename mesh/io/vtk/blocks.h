/* The binary arrays of VTK's XML format: a header of sizes and then the data, raw or in base64, plain or in blocks
 * that zlib has compressed. */
#ifndef MESH_IO_VTK_BLOCKS_H
#define MESH_IO_VTK_BLOCKS_H

#include "mesh/io/vtk/grid.h"

typedef struct {
    int header_size; /* of each number in a header */
    bool swapped, compressed;
} Packing;

typedef struct {
    const char *at, *end;
    bool base64;
    uint32_t bits; /* decoded, and not yet taken */
    int bit_count;
} ByteStream;

/* Fills an array that has its type and count. Sizes are checked before memory is taken for them. */
Status blocks_unpack(const Packing *packing, ByteStream stream, Pool *pool, VtkArray *array, Error *err);

#endif
