/* The values of a prolongator, which are single whatever its level. */
#ifndef SOLVER_KERNELS_MULTIGRID_PROLONGATION_H
#define SOLVER_KERNELS_MULTIGRID_PROLONGATION_H

#include "solver/kernels/multigrid/aggregation.h"

typedef struct {
    Pattern members;
    const double *positions;
    double *centres;
    const uint8_t *solitary; /* may be NULL */
    uint8_t *coarse_solitary;
} Centring;

PORTABLE void centre_aggregate(Centring of, int64_t aggregate)
{
    double sum[3] = {0, 0, 0};
    for (int32_t e = of.members.row_start[aggregate]; e < of.members.row_start[aggregate + 1]; e++)
        for (int i = 0; i < 3; i++)
            sum[i] += of.positions[3 * (int64_t)of.members.columns[e] + i];
    for (int i = 0; i < 3; i++)
        of.centres[3 * aggregate + i] = sum[i] / pattern_length(&of.members, aggregate);
    if (of.solitary)
        of.coarse_solitary[aggregate] = pattern_length(&of.members, aggregate) == 1 &&
                                        of.solitary[of.members.columns[of.members.row_start[aggregate]]];
}

/* A row has WARP_LANES indices in these kernels. */
typedef struct {
    NodalMatrix matrix;
    uint8_t *links;
    const int32_t *aggregates;
    int32_t *targets; /* for each entry, the aggregate that its column moves with, as its row sees it */
    float *weights;   /* of each entry, against the diagonal */
    float least_weight;
    const uint8_t *solitary;
} Targeting;

/* A far neighbour is taken to move with the node's own aggregate, which keeps rigid motions exact. */
PORTABLE void find_targets(Targeting of, int64_t index)
{
    const Pattern *pattern = &of.matrix.pattern;
    FOR_LANE_ENTRIES (e, pattern, index)
        of.targets[e] = of.aggregates[of.links[e] == LINK_FAR ? index / WARP_LANES : pattern->columns[e]];
}

PORTABLE double square_of_translations(const double *block, int size)
{
    double sum = 0;
    UNROLL
    for (int64_t i = 0; i < 3; i++)
        sum += double_dot(block + i * size, block + i * size);
    return sum;
}

PORTABLE void weigh_links(Targeting of, int64_t index)
{
    const int size = of.matrix.width;
    const double *diagonal = nodal_diagonal(&of.matrix, (int32_t)(index / WARP_LANES));
    if (!diagonal)
        return;
    const double square = square_of_translations(diagonal, size);
    const double inverse = square > 0 ? 1 / square : 0;
    FOR_LANE_ENTRIES (e, &of.matrix.pattern, index)
        of.weights[e] =
            sqrtf((float)(inverse * square_of_translations((const double *)of.matrix.values + e * size * size, size)));
}

/* An aggregate that barely touches a node would cost a whole block of the prolongator, so it counts as far. */
PORTABLE void prune_links(Targeting of, int64_t index)
{
    const Pattern *pattern = &of.matrix.pattern;
    const int32_t first = pattern->row_start[index / WARP_LANES];
    const int32_t end = pattern->row_start[index / WARP_LANES + 1];
    FOR_LANE_ENTRIES (e, pattern, index) {
        if (of.targets[e] == of.aggregates[index / WARP_LANES] || is_solitary(of.solitary, pattern->columns[e]))
            continue;
        float sum = of.weights[e];
        for (int32_t k = first; k < end && sum < of.least_weight; k++)
            sum += of.weights[k] * (float)(of.targets[k] == of.targets[e] && k != e);
        if (sum < of.least_weight)
            of.links[e] = LINK_FAR;
    }
}

typedef struct {
    NodalMatrix prolongator;
    const uint8_t *constrained; /* may be NULL */
    NodalMatrix matrix;
    const int32_t *aggregates, *targets;
    const double *positions, *centres, *scales;
    double damping;
    const uint8_t *solitary; /* their rows are not smoothed */
} Prolongation;

PORTABLE bool is_constrained(const uint8_t *constrained, int64_t node, int axis)
{
    return constrained && constrained[node] >> axis & 1;
}

/* A mid-edge node takes the mean of its two corners. */
PORTABLE void interpolate_edges(Prolongation of, int64_t node)
{
    const Pattern *pattern = &of.prolongator.pattern;
    for (int64_t e = pattern->row_start[node]; e < pattern->row_start[node + 1]; e++)
        for (int64_t i = 0; i < 3; i++)
            ((float *)of.prolongator.values)[9 * e + 4 * i] =
                is_constrained(of.constrained, node, (int)i) ? 0 : 1 / (float)pattern_length(pattern, node);
}

/* Adds what a row on a node's unknowns makes of the rigid motions of an aggregate whose centre is `arm` behind. */
PORTABLE void add_rigid_motions(const double *row, int size, const double arm[3], double sum[MOST_UNKNOWNS])
{
    UNROLL
    for (int i = 0; i < 3; i++) {
        sum[i] += row[i];
        sum[3 + i] +=
            arm[(i + 1) % 3] * row[(i + 2) % 3] - arm[(i + 2) % 3] * row[(i + 1) % 3] + (size > 3 ? row[3 + i] : 0);
    }
}

PORTABLE void find_arm(const Prolongation *of, int64_t node, int64_t aggregate, double arm[3])
{
    UNROLL
    for (int i = 0; i < 3; i++)
        arm[i] = of->positions[3 * node + i] - of->centres[3 * aggregate + i];
}

/* forces = S^T S forces. S is lower triangular. */
PORTABLE void divide_by_diagonal(const double *scale, int size, double forces[MOST_UNKNOWNS][MOST_UNKNOWNS])
{
    FOR_UNKNOWNS (mode, MOST_UNKNOWNS) {
        double scaled[MOST_UNKNOWNS] = {0};
        FOR_UNKNOWNS (r, size)
            FOR_UNKNOWNS (c, size)
                scaled[r] += c <= r ? scale[r * size + c] * forces[c][mode] : 0;
        FOR_UNKNOWNS (c, size) {
            forces[c][mode] = 0;
            FOR_UNKNOWNS (r, size)
                forces[c][mode] += c <= r ? scale[r * size + c] * scaled[r] : 0;
        }
    }
}

/* One block of (I - damping D^-1 A) T, where T moves each aggregate rigidly. */
PORTABLE void smooth_block(Prolongation of, int size, int64_t entry)
{
    const int32_t node = pattern_row_of(&of.prolongator.pattern, (int32_t)entry);
    const int32_t aggregate = of.prolongator.pattern.columns[entry];
    double forces[MOST_UNKNOWNS][MOST_UNKNOWNS] = {{0}};
    double arm[3];
    const int64_t end = is_solitary(of.solitary, node) ? 0 : of.matrix.pattern.row_start[node + 1];
    for (int64_t e = of.matrix.pattern.row_start[node]; e < end; e++) {
        while (e < end && of.targets[e] != aggregate) /* so that a warp's lanes do the rest together */
            e++;
        if (e == end)
            break;
        find_arm(&of, of.matrix.pattern.columns[e], aggregate, arm);
        FOR_UNKNOWNS (r, size) {
            double row[MOST_UNKNOWNS] = {0};
            FOR_UNKNOWNS (c, size)
                row[c] = ((const double *)of.matrix.values)[(e * size + c) * size + r];
            add_rigid_motions(row, size, arm, forces[r]);
        }
    }
    divide_by_diagonal(of.scales + (int64_t)node * size * size, size, forces);
    find_arm(&of, node, aggregate, arm);
    FOR_UNKNOWNS (r, size) {
        double unit[MOST_UNKNOWNS] = {0};
        double rigid[MOST_UNKNOWNS] = {0};
        unit[r] = of.aggregates[node] == aggregate;
        add_rigid_motions(unit, MOST_UNKNOWNS, arm, rigid);
        float *values = (float *)of.prolongator.values + (entry * size + r) * MOST_UNKNOWNS;
        FOR_UNKNOWNS (mode, MOST_UNKNOWNS)
            values[mode] =
                is_constrained(of.constrained, node, r) ? 0 : (float)(rigid[mode] - of.damping * forces[r][mode]);
    }
}

/* The size is a constant in each, which leaves the kernel for nodes of three unknowns half the registers. */
PORTABLE void smooth_aggregate(Prolongation of, int64_t entry)
{
    smooth_block(of, MOST_UNKNOWNS, entry);
}

PORTABLE void smooth_aggregate_of_nodes(Prolongation of, int64_t entry)
{
    smooth_block(of, 3, entry);
}

#endif
