#include "solver/discrete/pressure_cells.h"

#include "base/threads.h"
#include "mesh/elements/point_volumes.h"

/* The tetrahedra in the layout's order, where those of one material are together. */
typedef struct {
    const Problem *problem;
    int32_t count;
    int32_t group;  /* that is being listed */
    int32_t offset; /* from its indices in the layout to those here */
    int32_t *groups;
    double *volumes;
    int32_t *places; /* [count][4]: first the node at each corner, then its cell */
    Lists corners;   /* at each node */
} Tetrahedra;

static void add_tetrahedron(void *context, const ElementView *view)
{
    const Tetrahedra *of = context;
    const int64_t element = of->offset + view->index;
    of->groups[element] = of->group;
    of->volumes[element] = tet4_volume(view->coords);
    for (int a = 0; a < 4; a++)
        of->places[4 * element + a] = view->layout_nodes[a];
}

static Status list_tetrahedra(Pool *pool, Tetrahedra *of, Error *err)
{
    const Layout *layout = of->problem->layout;
    int32_t listed = 0;
    ALLOCATE(pool, of->groups, of->count);
    ALLOCATE(pool, of->volumes, of->count);
    ALLOCATE(pool, of->places, 4 * of->count);
    for (of->group = 0; of->group < layout->groups.count; of->group++) {
        const Group *group = &layout->groups.items[of->group];
        if (!problem_block(of->problem, group)->nodal_bulk)
            continue;
        of->offset = listed - group->first_element;
        layout_visit(layout, group, add_tetrahedron, of);
        listed += group->element_count;
    }
    return group_by_key(of->places, 4 * of->count, layout->node_count, pool, &of->corners, err);
}

/* The corners at a node make one cell for as long as they are of one material. */
static int32_t end_of_cell(const Tetrahedra *of, int32_t node, int32_t first)
{
    const int32_t *corners = of->corners.items;
    int32_t end = first + 1;
    while (end < of->corners.start[node + 1] && of->groups[corners[end] / 4] == of->groups[corners[first] / 4])
        end++;
    return end;
}

static PressureCell form_cell(const Tetrahedra *of, int32_t node, int32_t first, int32_t cell)
{
    const int32_t *corners = of->corners.items;
    const Block *block = &of->problem->blocks[of->groups[corners[first] / 4]];
    double volume = 0;
    for (int32_t k = first, end = end_of_cell(of, node, first); k < end; k++) {
        volume += of->volumes[corners[k] / 4];
        of->places[corners[k]] = cell;
    }
    return (PressureCell){block->nodal_bulk / volume, node, law_is_finite_strain(block->material.behaviour.law)};
}

Status pressure_cells_upload(const Problem *problem, Arena *arena, NodalPressure *pressure, Pool *pool,
                             IndexList *cell_nodes, Error *err)
{
    const Layout *layout = problem->layout;
    Tetrahedra of = {.problem = problem};
    FOR_EACH (const Group, group, layout->groups)
        of.count += problem_block(problem, group)->nodal_bulk ? group->element_count : 0;
    if (!of.count)
        return STATUS_OK;
    SCRATCH(scratch);
    int32_t *first_cell = NULL;
    TRY(list_tetrahedra(&scratch, &of, err));
    const int32_t *start = of.corners.start;
    ALLOCATE(&scratch, first_cell, layout->node_count + 1);
#pragma omp parallel for num_threads(team_size())
    for (int32_t node = 0; node < layout->node_count; node++)
        for (int32_t k = start[node]; k < start[node + 1]; k = end_of_cell(&of, node, k))
            first_cell[node]++;
    const int32_t count = (int32_t)starts_from_lengths(first_cell, layout->node_count);

    PressureCell *cells = NULL;
    int32_t *first_corner = NULL;
    ALLOCATE(&scratch, cells, count);
    ALLOCATE(&scratch, first_corner, count + 1);
    ALLOCATE(pool, cell_nodes->items, count);
    cell_nodes->count = count;
    first_corner[count] = 4 * of.count;
#pragma omp parallel for num_threads(team_size())
    for (int32_t node = 0; node < layout->node_count; node++)
        for (int32_t k = start[node], cell = first_cell[node]; k < start[node + 1]; k = end_of_cell(&of, node, k)) {
            cells[cell] = form_cell(&of, node, k, cell);
            first_corner[cell] = k;
            cell_nodes->items[cell++] = layout->mesh_node[node];
        }
    *pressure = (NodalPressure){of.count,
                                count,
                                UPLOAD(arena, of.places, 4 * (int64_t)of.count),
                                UPLOAD(arena, first_corner, count + 1),
                                UPLOAD(arena, of.corners.items, 4 * (int64_t)of.count),
                                UPLOAD(arena, cells, count),
                                .coords = SHARE(arena, layout->coords, layout->node_count)};
    NEW_ARRAY(arena, pressure->growths, of.count);
    NEW_ARRAY(arena, pressure->hydrostatics, count);
    return STATUS_OK;
}
