#ifndef MESH_PARTITION_NUMBERING_H
#define MESH_PARTITION_NUMBERING_H

#include "mesh/partition/layout.h"

/* Fills in the nodes, local nodes and corners of a layout whose patches know their elements. */
Status layout_number_nodes(const Mesh *mesh, Layout *layout, Error *err);

#endif
