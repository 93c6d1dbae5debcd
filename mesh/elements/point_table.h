/* The shape functions of an element at the points of a rule. Kernels read it too. */
#ifndef MESH_ELEMENTS_POINT_TABLE_H
#define MESH_ELEMENTS_POINT_TABLE_H

enum { MAX_NODES = 20, MAX_POINTS = 27 };

typedef struct {
    int count;
    double position[MAX_POINTS][3], weight[MAX_POINTS];
} Quadrature;

typedef struct {
    Quadrature rule;
    double value[MAX_POINTS][MAX_NODES];
    double gradient[MAX_POINTS][MAX_NODES][3];
    double extrapolation[MAX_NODES][MAX_POINTS]; /* from the points to the nodes */
} PointTable;

#endif
