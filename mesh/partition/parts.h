/* Large parts from METIS. It sees a graph of element clusters, which takes next to no time. */
#ifndef MESH_PARTITION_PARTS_H
#define MESH_PARTITION_PARTS_H

#include "mesh/mesh.h"
#include "mesh/partition/bisection.h"

enum { FEWEST_ELEMENTS_IN_PART = 64 };

/* Gives each marker's element a part. Some parts may stay empty. */
Status parts_assign(const Mesh *mesh, const Marker *markers, int32_t count, int32_t part_count, int32_t *part,
                    Error *err);

#endif
