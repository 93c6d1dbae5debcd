/* The stiffness matrix. A team of lanes shares an element: lane q finds the metric at point q, and then lane b
 * the block that couples node b with the node whose row is wanted. Whole warps call every function here. */
#include "gpu/kernels/device.cuh"
#include "gpu/kernels/shapes.cuh"
#include "solver/physics/point.h"

__device__ PointShapes shapes[POINTS];

enum { TEAMS = BLOCK_SIZE / TEAM_SIZE };

typedef struct __align__(2 * sizeof(real))
{
    real points[POINTS][12]; /* the metric, then the spatial gradient of the row's node */
    real coords[NODES][3];
    real row[NODES * 9];
    real padding[2];
}
TeamMemory;

typedef struct {
    TeamMemory *shared;
    int member;
    bool working; /* has an element, and this lane one of its nodes */
    int32_t node;
    real parameters[PARAMETER_COUNT];
} Team;

PORTABLE Team join_team()
{
    Team team = {(TeamMemory *)shared_memory + thread_index() / TEAM_SIZE, thread_index() % TEAM_SIZE};
    return team;
}

/* A team without an element of its own goes through the motions on element 0. */
PORTABLE void take_element(const StiffnessArguments *of, Team *team, bool exists, int32_t element)
{
    team->working = exists && team->member < NODES;
    team->node = of->nodes[(int64_t)element * NODES + MIN(team->member, NODES - 1)];
}

PORTABLE void find_metrics(const StiffnessArguments *of, Team *team, int32_t element)
{
    UNROLL
    for (int k = 0; k < PARAMETER_COUNT; k++)
        team->parameters[k] = (real)of->parameters[of->materials[element] * PARAMETER_COUNT + k];
    UNROLL
    for (int i = 0; i < 3; i++) {
        const double position = of->coords[3 * team->node + i];
        const double origin = __shfl_sync(ALL_LANES, position, 0, TEAM_SIZE);
        if (team->member < NODES)
            team->shared->coords[team->member][i] = (real)(position - origin);
    }
    __syncwarp();
    if (team->member < POINTS) {
        const PointShapes *point = &shapes[team->member];
        real dx[9] = {};
        UNROLL
        for (int k = 9; k < 9 * NODES; k++)
            dx[k % 9] += point->gradient[k / 9][k % 9 / 3] * team->shared->coords[k / 9][k % 3];
        point_metric(dx, point->weight, team->shared->points[team->member]);
    }
}

PORTABLE void find_block(const Team *team, int row, real block[9])
{
    real(*points)[12] = team->shared->points;
    if (team->member < POINTS)
        point_transform(points[team->member], shapes[team->member].gradient[row], points[team->member] + 9);
    __syncwarp();
    real overlap[9] = {};
    UNROLL
    for (int q = 0; q < POINTS; q++) {
        real gradient[3];
        point_transform(points[q], shapes[q].gradient[MIN(team->member, NODES - 1)], gradient);
        UNROLL
        for (int k = 0; k < 9; k++)
            overlap[k] += points[q][9 + k / 3] * gradient[k % 3];
    }
    real by_rows[9];
    linear_elastic_block(team->parameters, overlap, by_rows);
    UNROLL
    for (int k = 0; k < 9; k++)
        block[block_place_of(k)] = by_rows[k];
    __syncwarp();
}

typedef enum { ADD_ATOMICALLY, ADD_PLAINLY, STORE_APART } Delivery;

/* A row passes through shared memory so that neighbouring lanes write neighbouring values. */
PORTABLE void deliver_element(const StiffnessArguments *of, Delivery delivery)
{
    Team team = join_team();
    const int32_t index = (int32_t)blockIdx.x * TEAMS + thread_index() / TEAM_SIZE;
    const bool exists = index < of->element_count;
    const int32_t element = !exists ? 0 : of->elements ? of->elements[index] : index;
    take_element(of, &team, exists, element);
    find_metrics(of, &team, element);
#pragma unroll 1
    for (int a = 0; a < NODES; a++) {
        real block[9];
        find_block(&team, a, block);
        const int32_t row = __shfl_sync(ALL_LANES, team.node, a, TEAM_SIZE);
        const int32_t place = delivery == STORE_APART ? 0 : matrix_find(&of->matrix, row, team.node);
        for (int k = 0; k < 9 && team.working; k++)
            team.shared->row[9 * team.member + k] = block[k];
        __syncwarp();
        UNROLL
        for (int base = 0; base < 9 * NODES; base += TEAM_SIZE) {
            const int k = base + team.member;
            double *entry = matrix_block(&of->matrix, __shfl_sync(ALL_LANES, place, k / 9, TEAM_SIZE)) + k % 9;
            if (!exists || k >= 9 * NODES)
                continue;
            if (delivery == ADD_ATOMICALLY)
                atomicAdd(entry, (double)team.shared->row[k]);
            else if (delivery == ADD_PLAINLY)
                *entry += (double)team.shared->row[k];
            else
                ((real *)of->store)[((int64_t)element * NODES + a) * (9 * NODES) + k] = team.shared->row[k];
        }
    }
}

KERNEL add_elements_atomically(const __grid_constant__ StiffnessArguments of)
{
    deliver_element(&of, ADD_ATOMICALLY);
}

KERNEL add_elements_of_color(const __grid_constant__ StiffnessArguments of)
{
    deliver_element(&of, ADD_PLAINLY);
}

KERNEL store_elements(const __grid_constant__ StiffnessArguments of)
{
    deliver_element(&of, STORE_APART);
}

/* Adds to the team's row what each element at its node gives it. The tile starts with `first_block`. */
PORTABLE void sum_row(const StiffnessArguments *of, bool stored, int32_t row, double *tile, int32_t first_block)
{
    Team team = join_team();
    const bool has_row = row < of->matrix.row_count;
    const int32_t end = has_row ? of->first_corner[row + 1] : 0;
    for (int32_t k = has_row ? of->first_corner[row] : 0; __any_sync(ALL_LANES, k < end); k++) {
        const int32_t corner = k < end ? of->corners[k] : 0;
        real block[9];
        take_element(of, &team, k < end, corner / NODES);
        if (!stored) {
            find_metrics(of, &team, corner / NODES);
            find_block(&team, corner % NODES, block);
        }
        if (team.working) {
            double *sum = tile + 9 * (int64_t)(matrix_find(&of->matrix, row, team.node) - first_block);
            const real *source = (const real *)of->store + ((int64_t)corner * NODES + team.member) * 9;
            UNROLL
            for (int i = 0; i < 9; i++)
                sum[i] += (double)(stored ? source[i] : block[i]);
        }
        __syncwarp();
    }
}

/* A block owns one row for each team, sums them in shared memory and writes them once. Rows too long for that
 * are summed where they lie. */
PORTABLE void sum_rows(const StiffnessArguments *of, bool stored)
{
    const int32_t first_row = (int32_t)blockIdx.x * TEAMS;
    const int32_t first_block = of->matrix.row_start[first_row];
    const int32_t block_count = of->matrix.row_start[MIN(first_row + TEAMS, of->matrix.row_count)] - first_block;
    const bool fits = block_count <= of->tile_capacity;
    double *values = matrix_block(&of->matrix, first_block);
    double *tile = fits ? (double *)((TeamMemory *)shared_memory + TEAMS) : values;
    for (int64_t k = thread_index(); k < 9 * (int64_t)block_count; k += BLOCK_SIZE)
        tile[k] = of->overwrites ? 0 : values[k];
    __syncthreads();
    sum_row(of, stored, first_row + thread_index() / TEAM_SIZE, tile, first_block);
    __syncthreads();
    for (int k = thread_index(); fits && k < 9 * block_count; k += BLOCK_SIZE)
        values[k] = tile[k];
}

KERNEL compute_rows(const __grid_constant__ StiffnessArguments of)
{
    sum_rows(&of, false);
}

KERNEL gather_rows(const __grid_constant__ StiffnessArguments of)
{
    sum_rows(&of, true);
}
