/* Kernels over the single-precision vectors of the cycle. */
#ifndef SOLVER_KERNELS_MULTIGRID_TRIPLES_H
#define SOLVER_KERNELS_MULTIGRID_TRIPLES_H

#include "solver/kernels/multigrid/sliced.h"

/* Between the cycle and the solver's vectors. */
typedef struct {
    const double *scales, *residual;
    const double *square; /* of the scaled residual, which the cycle sees as 1 */
    Triple *triples;
    double *correction;
} Passage;

PORTABLE void scale_residual(const Passage *of, int64_t node, double scaled[3])
{
    UNROLL
    for (int64_t i = 0; i < 3; i++)
        scaled[i] = double_dot(of->scales + 9 * node + 3 * i, of->residual + 3 * node);
}

PORTABLE double measure_residual(Passage of, int64_t node)
{
    double scaled[3];
    scale_residual(&of, node, scaled);
    return double_dot(scaled, scaled);
}

PORTABLE void enter_cycle(Passage of, int64_t node)
{
    double scaled[3];
    scale_residual(&of, node, scaled);
    const double factor = *of.square > 0 ? 1 / sqrt(*of.square) : 1;
    const Triple triple = {{(float)(factor * scaled[0]), (float)(factor * scaled[1]), (float)(factor * scaled[2]), 0}};
    of.triples[node] = triple;
}

/* Returns the node's term of residual . correction. */
PORTABLE double leave_cycle(Passage of, int64_t node)
{
    const Triple triple = of.triples[node];
    const double size = sqrt(*of.square);
    double correction[3] = {0, 0, 0};
    UNROLL
    for (int k = 0; k < 9; k++)
        correction[k % 3] += of.scales[9 * node + k] * (size * (double)triple.axes[k / 3]);
    UNROLL
    for (int i = 0; i < 3; i++)
        of.correction[3 * node + i] = correction[i];
    return double_dot(correction, of.residual + 3 * node);
}

typedef struct {
    Triple *y;
    const Triple *x;
    float factor;
} TriplePair;

PORTABLE double dot_triples(TriplePair of, int64_t row)
{
    const Triple x = of.x[row];
    const Triple y = of.y[row];
    return (double)(x.axes[0] * y.axes[0] + x.axes[1] * y.axes[1] + x.axes[2] * y.axes[2]);
}

/* y += factor x. Returns the square of the new y. */
PORTABLE double add_triples(TriplePair of, int64_t row)
{
    const TriplePair square = {of.y, of.y, 0};
    for (int i = 0; i < 3; i++)
        of.y[row].axes[i] += of.factor * of.x[row].axes[i];
    return dot_triples(square, row);
}

/* Fills y with noise, and returns its square. */
PORTABLE double draw_triples(TriplePair of, int64_t row)
{
    const TriplePair square = {of.y, of.y, 0};
    for (int i = 0; i < 3; i++)
        of.y[row].axes[i] = (float)hash_noise((uint64_t)i, (uint64_t)row);
    return dot_triples(square, row);
}

#endif
