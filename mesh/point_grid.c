#include "mesh/point_grid.h"

#include "base/threads.h"

static int32_t cell_along(const PointGrid *grid, int axis, double x)
{
    const double share = (x - grid->bounds.low[axis]) / (grid->bounds.high[axis] - grid->bounds.low[axis]);
    return share > 0 ? (int32_t)fmin(share * grid->cells[axis], grid->cells[axis] - 1) : 0;
}

Status point_grid_build(const double points[][3], int32_t count, int32_t cell_count, Pool *pool, PointGrid *grid,
                        Error *err)
{
    SCRATCH(scratch);
    int32_t *keys = NULL;
    int32_t total = 1;
    *grid = (PointGrid){points, bounds_of(points, count), .cells = {1, 1, 1}};
    for (; total <= cell_count / 2; total *= 2) {
        double widths[3];
        int widest = 0;
        for (int i = 0; i < 3; i++) {
            widths[i] = (grid->bounds.high[i] - grid->bounds.low[i]) / grid->cells[i];
            widest = widths[i] > widths[widest] ? i : widest;
        }
        grid->cells[widest] *= 2;
    }
    ALLOCATE(&scratch, keys, count);
#pragma omp parallel for num_threads(team_size()) if (total > 1)
    for (int32_t p = 0; p < count; p++)
        for (int i = 2; i >= 0 && total > 1; i--)
            keys[p] = keys[p] * grid->cells[i] + cell_along(grid, i, points[p][i]);
    return group_by_key(keys, count, total, pool, &grid->members, err);
}

void point_grid_visit(const PointGrid *grid, const Bounds *box, double margin, PointVisitor visit, void *context)
{
    int32_t first[3];
    int32_t last[3];
    for (int i = 0; i < 3; i++)
        if (box->high[i] + margin < grid->bounds.low[i] || box->low[i] - margin > grid->bounds.high[i])
            return;
    for (int i = 0; i < 3; i++) {
        first[i] = cell_along(grid, i, box->low[i] - margin);
        last[i] = cell_along(grid, i, box->high[i] + margin);
    }
    for (int64_t z = first[2]; z <= last[2]; z++)
        for (int64_t y = first[1]; y <= last[1]; y++) {
            const int32_t *row = grid->members.start + (z * grid->cells[1] + y) * grid->cells[0];
            for (int32_t k = row[first[0]]; k < row[last[0] + 1]; k++)
                if (bounds_contain(box, grid->points[grid->members.items[k]], margin))
                    visit(context, grid->members.items[k]);
        }
}
