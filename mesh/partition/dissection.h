#ifndef MESH_PARTITION_DISSECTION_H
#define MESH_PARTITION_DISSECTION_H

#include "base/grouping.h"

/* Gives each vertex its place in an order of elimination that makes little fill: METIS's nested dissection. The
 * lists are each vertex's neighbours, and may hold the vertex itself. */
Status dissection_order(const Lists *graph, int32_t places[], Error *err);

#endif
