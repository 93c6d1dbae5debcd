/* Points sorted into equal cells, so that those in a box are found without a pass over all. */
#ifndef MESH_POINT_GRID_H
#define MESH_POINT_GRID_H

#include "base/grouping.h"
#include "mesh/geometry.h"

typedef struct {
    const double (*points)[3]; /* borrowed */
    Bounds bounds;
    int32_t cells[3];
    Lists members; /* of each cell, rising; x runs fastest */
} PointGrid;

/* With about so many cells. */
Status point_grid_build(const double points[][3], int32_t count, int32_t cell_count, Pool *pool, PointGrid *grid,
                        Error *err);

typedef void (*PointVisitor)(void *context, int32_t point);
void point_grid_visit(const PointGrid *grid, const Bounds *box, double margin, PointVisitor visit, void *context);

#endif
