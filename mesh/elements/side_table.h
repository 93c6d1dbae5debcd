/* The shape functions of one side of an element at its quadrature points. Kernels read it too. */
#ifndef MESH_ELEMENTS_SIDE_TABLE_H
#define MESH_ELEMENTS_SIDE_TABLE_H

#include "base/portable.h"

enum { MAX_SIDE_NODES = 8, MAX_SIDE_POINTS = 9 };

typedef struct {
    int32_t node_count, point_count;
    double weight[MAX_SIDE_POINTS];
    double value[MAX_SIDE_POINTS][MAX_SIDE_NODES];
    double gradient[MAX_SIDE_POINTS][MAX_SIDE_NODES][2];
} SideTable;

#endif
