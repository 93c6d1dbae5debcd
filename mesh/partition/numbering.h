#ifndef MESH_PARTITION_NUMBERING_H
#define MESH_PARTITION_NUMBERING_H

#include "mesh/partition/layout.h"

/* Fills in the nodes, local nodes and corners of a layout whose patches know their elements. */
Status layout_number_nodes(const Mesh *mesh, Layout *layout, Error *err);

/* Moves each local node to `places[local]`, within its patch and its sort, inner or shared. It spoils `places`. */
void layout_move_locals(Layout *layout, int32_t places[]);

#endif
