/* The forces of several elements at once, one in each lane of the vector registers. */
#ifndef SOLVER_CPU_LANES_BATCH_H
#define SOLVER_CPU_LANES_BATCH_H

#include "solver/cpu/lanes/lanes.h"

/* Two of the widest registers: two independent chains of arithmetic hide each other's latency. */
enum { LANES = 128 / sizeof(real), FIELDS = 6 };

typedef struct {
    /* Position, then displacement, relative to node 0. */
    _Alignas(64) real nodal[MAX_NODES][FIELDS][LANES];
    real forces[MAX_NODES][3][LANES];
    real derivatives[3][FIELDS][LANES];
    real flux[9][LANES];
    real faults[LANES];
} Batch;

PORTABLE void batch_differentiate(Batch *batch, int node_count, const double gradient[][3])
{
    for (int c = 0; c < FIELDS; c++) {
        real sum[3][LANES] = {{0}};
        for (int a = 1; a < node_count; a++) {
            UNROLL
            for (int j = 0; j < 3; j++) {
                const real slope = (real)gradient[a][j];
#pragma omp simd
                for (int lane = 0; lane < LANES; lane++)
                    sum[j][lane] += slope * batch->nodal[a][c][lane];
            }
        }
        UNROLL
        for (int j = 0; j < 3; j++) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                batch->derivatives[j][c][lane] = sum[j][lane];
        }
    }
}

PORTABLE void lane_flux(Batch *batch, int lane, Law law, const real parameters[], real weight)
{
    real dx[9];
    real du[9];
    real flux[9];
    UNROLL
    for (int k = 0; k < 9; k++) {
        dx[k] = batch->derivatives[k / 3][k % 3][lane];
        du[k] = batch->derivatives[k / 3][3 + k % 3][lane];
    }
    batch->faults[lane] += point_flux(law, parameters, dx, du, weight, flux) ? 0 : 1;
    UNROLL
    for (int k = 0; k < 9; k++)
        batch->flux[k][lane] = flux[k];
}

PORTABLE void batch_flux(Batch *batch, Law law, const real parameters[], real weight)
{
    /* The law is chosen outside the loop, which could not be vectorised otherwise. */
#define LANES_OF_LAW(name, enumerator, finite_strain) \
    if (law == (enumerator)) { \
        _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++) \
            lane_flux(batch, lane, enumerator, parameters, weight); \
    }
    EACH_LAW(LANES_OF_LAW)
}

PORTABLE void batch_spread(Batch *batch, int node_count, const double gradient[][3], bool first)
{
    for (int a = 0; a < node_count; a++) {
        const real slope[3] = {(real)gradient[a][0], (real)gradient[a][1], (real)gradient[a][2]};
        UNROLL
        for (int i = 0; i < 3; i++) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                batch->forces[a][i][lane] = (first ? 0 : batch->forces[a][i][lane]) + slope[0] * batch->flux[i][lane] +
                                            slope[1] * batch->flux[3 + i][lane] + slope[2] * batch->flux[6 + i][lane];
        }
    }
}

/* From `nodal` to `forces` and `faults`. */
static inline void batch_forces(Batch *batch, ElementKind kind, const Material *material)
{
    const int node_count = element_type(kind)->node_count;
    const PointTable *table = &element_table(kind)->stress;
    real parameters[PARAMETER_COUNT];
    for (int k = 0; k < PARAMETER_COUNT; k++)
        parameters[k] = (real)material->parameters[k];
    for (int lane = 0; lane < LANES; lane++)
        batch->faults[lane] = 0;
    for (int q = 0; q < table->rule.count; q++) {
        batch_differentiate(batch, node_count, table->gradient[q]);
        batch_flux(batch, material->law, parameters, (real)table->rule.weight[q]);
        if (q == 0)
            batch_spread(batch, node_count, table->gradient[q], true);
        else
            batch_spread(batch, node_count, table->gradient[q], false);
    }
}

#endif
