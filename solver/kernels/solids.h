/* Kernels over the elements of one kind, whatever their materials, in double precision. */
#ifndef SOLVER_KERNELS_SOLIDS_H
#define SOLVER_KERNELS_SOLIDS_H

#include "solver/kernels/block_matrix.h"
#include "solver/kernels/lanes.h"
#include "solver/physics/solid.h"

typedef struct {
    Behaviour behaviour;
    int history_size;
    double density, parameters[PARAMETER_COUNT];
} SolidMaterial;

/* What all kinds share. */
typedef struct {
    BlockMatrix matrix;
    const double *coords, *displacement;
    double *history; /* [element_count][history_stride] */
    int history_stride;
    double elapsed;
    bool commits;
    double *sums; /* the nodal forces, or the mass for each block of the matrix */
} SolidState;

typedef struct {
    SolidState state;
    int32_t count, node_count;
    const PointTable *table, *mass_table;
    const SolidMaterial *catalog;
    const int32_t *nodes, *materials, *elements; /* the last is each one's number in the layout */
    const int32_t *first_corner, *corners;       /* for each node, its places in `nodes` */
    double *forces;                              /* [count][node_count][3] */
    double *tangents;                            /* [count][tangent_size] */
    int tangent_size;
    const int32_t *listed; /* the elements of one colour; NULL for all */
    double *store;         /* `gather`: the matrix of every element */
} SolidBlock;

PORTABLE void load_relative(const SolidBlock *of, int64_t element, const double *field, double values[][3])
{
    const int32_t *nodes = of->nodes + element * of->node_count;
    for (int a = 0; a < of->node_count; a++)
        for (int i = 0; i < 3; i++)
            values[a][i] = field[3 * (int64_t)nodes[a] + i] - field[3 * (int64_t)nodes[0] + i];
}

PORTABLE void load_solid(const SolidBlock *of, int64_t element, bool commits, Solid *solid)
{
    const SolidMaterial *material = &of->catalog[of->materials[element]];
    const StateVariables variables = {of->state.history + (int64_t)of->elements[element] * of->state.history_stride,
                                      of->state.elapsed, commits};
    solid->behaviour = material->behaviour;
    solid->parameters = material->parameters;
    solid->table = of->table;
    solid->node_count = of->node_count;
    solid->variables = variables;
    solid->history_size = material->history_size;
    load_relative(of, element, of->state.coords, solid->x);
    load_relative(of, element, of->state.displacement, solid->u);
}

PORTABLE bool is_reduced(const SolidBlock *of, int64_t element)
{
    return of->catalog[of->materials[element]].behaviour.formulation == FORMULATION_REDUCED;
}

/* Returns 1 more than the element's number if it is inside out. */
PORTABLE double find_forces_if(const SolidBlock *of, int64_t element, bool reduced)
{
    if (is_reduced(of, element) != reduced)
        return 0;
    Solid solid;
    double forces[MAX_NODES][3];
    load_solid(of, element, of->state.commits, &solid);
    const bool sound =
        reduced ? reduced_forces(solid.behaviour, solid.parameters, solid.variables, solid.x, solid.u, forces)
                : integrated_forces(&solid, forces);
    for (int a = 0; a < solid.node_count; a++)
        for (int i = 0; i < 3; i++)
            of->forces[3 * (element * solid.node_count + a) + i] = forces[a][i];
    return sound ? 0 : of->elements[element] + 1;
}

/* Reduced elements have kernels of their own, which a GPU compiles only for a model that has some. */
PORTABLE double find_solid_forces(SolidBlock of, int64_t element)
{
    return find_forces_if(&of, element, false);
}

PORTABLE double find_reduced_forces(SolidBlock of, int64_t element)
{
    return find_forces_if(&of, element, true);
}

PORTABLE void gather_solid_forces(SolidBlock of, int64_t unknown)
{
    double sum = of.state.sums[unknown];
    for (int32_t k = of.first_corner[unknown / 3]; k < of.first_corner[unknown / 3 + 1]; k++)
        sum += of.forces[3 * (int64_t)of.corners[k] + unknown % 3];
    of.state.sums[unknown] = sum;
}

PORTABLE void find_solid_tangents(SolidBlock of, int64_t element)
{
    Solid solid;
    load_solid(&of, element, false, &solid);
    if (!is_reduced(&of, element))
        integrated_tangents(&solid, of.tangents + element * of.tangent_size);
}

PORTABLE void find_reduced_tangents(SolidBlock of, int64_t element)
{
    Solid solid;
    load_solid(&of, element, false, &solid);
    if (is_reduced(&of, element))
        reduced_matrix(solid.behaviour, solid.parameters, solid.variables, solid.x, solid.u,
                       of.tangents + element * of.tangent_size);
}

/* In the rest, WARP_LANES indices share the blocks of one row. */
enum { BLOCKS_OF_LANE = DIVIDE_UP(MAX_NODES, WARP_LANES) };
typedef enum { BLOCKS_ADDED, BLOCKS_ADDED_ATOMICALLY, BLOCKS_STORED, BLOCKS_FETCHED } BlockRoute;

PORTABLE void route_row(const SolidBlock *of, int32_t corner, int lane, BlockRoute route)
{
    const int64_t element = corner / of->node_count;
    const Formulation formulation = of->catalog[of->materials[element]].behaviour.formulation;
    double blocks[BLOCKS_OF_LANE][9];
    if (lane >= of->node_count)
        return;
    if (route != BLOCKS_FETCHED)
        solid_row(of->table, of->node_count, formulation, of->tangents + element * of->tangent_size,
                  corner % of->node_count, lane, WARP_LANES, blocks);
    for (int b = 0; b < BLOCKS_OF_LANE && lane + b * WARP_LANES < of->node_count; b++) {
        const int column = lane + b * WARP_LANES;
        const int64_t stored = 9 * ((int64_t)corner * of->node_count + column);
        double *sum = matrix_block(&of->state.matrix, matrix_find(&of->state.matrix, of->nodes[corner],
                                                                  of->nodes[element * of->node_count + column]));
        UNROLL
        for (int k = 0; k < 9; k++) {
            if (route == BLOCKS_STORED)
                of->store[stored + k] = blocks[b][k];
            else if (route == BLOCKS_ADDED_ATOMICALLY)
                add_atomically(&sum[k], blocks[b][k]);
            else
                sum[k] += route == BLOCKS_FETCHED ? of->store[stored + k] : blocks[b][k];
        }
    }
}

/* The indices go by corner. */
PORTABLE void scatter_solid_row(SolidBlock of, int64_t index)
{
    const int32_t place = (int32_t)(index / WARP_LANES);
    const int32_t corner = of.listed ? of.listed[place / of.node_count] * of.node_count + place % of.node_count : place;
    route_row(&of, corner, (int)(index % WARP_LANES),
              of.store    ? BLOCKS_STORED
              : of.listed ? BLOCKS_ADDED
                          : BLOCKS_ADDED_ATOMICALLY);
}

/* The indices go by node. */
PORTABLE void gather_solid_row(SolidBlock of, int64_t index)
{
    for (int32_t k = of.first_corner[index / WARP_LANES]; k < of.first_corner[index / WARP_LANES + 1]; k++) {
        route_row(&of, of.corners[k], (int)(index % WARP_LANES), of.store ? BLOCKS_FETCHED : BLOCKS_ADDED);
        await_warp();
    }
}

/* Gives each element the mass at each point of its mass rule, in `tangents`. */
PORTABLE void find_point_masses(SolidBlock of, int64_t element)
{
    Solid solid;
    load_solid(&of, element, false, &solid);
    solid.table = of.mass_table;
    for (int q = 0; q < of.mass_table->rule.count; q++)
        of.tangents[element * of.mass_table->rule.count + q] =
            of.catalog[of.materials[element]].density * solid_point(&solid, q).volume;
}

PORTABLE void gather_mass_row(SolidBlock of, int64_t index)
{
    const PointTable *table = of.mass_table;
    const int32_t node = (int32_t)(index / WARP_LANES);
    for (int32_t k = of.first_corner[node]; k < of.first_corner[node + 1]; k++) {
        const int64_t element = of.corners[k] / of.node_count;
        for (int b = (int)(index % WARP_LANES); b < of.node_count; b += WARP_LANES) {
            double mass = 0;
            for (int q = 0; q < table->rule.count; q++)
                mass += of.tangents[element * table->rule.count + q] *
                        (table->value[q][of.corners[k] % of.node_count] * table->value[q][b]);
            of.state.sums[matrix_find(&of.state.matrix, node, of.nodes[element * of.node_count + b])] += mass;
        }
        await_warp();
    }
}

#endif
