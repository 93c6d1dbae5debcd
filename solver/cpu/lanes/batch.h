/* The forces of several elements at once, one in each lane of the vector registers. */
#ifndef SOLVER_CPU_LANES_BATCH_H
#define SOLVER_CPU_LANES_BATCH_H

#include "solver/cpu/lanes/triples.h"

#include <string.h>

enum { FIELDS = 6 };

typedef struct {
    /* Position, then displacement, relative to node 0. */
    _Alignas(64) real nodal[MAX_NODES][FIELDS][LANES];
    real forces[MAX_NODES][3][LANES];
    real derivatives[3][FIELDS][LANES];
    real flux[3][3][LANES];
    real faults[LANES];
    /* The means of a formulation. */
    real volume[LANES], dilation[LANES], mean_h[9][LANES], mean_stress[9][LANES], volume_ratio[LANES];
} Batch;

/* As many lanes as one register holds. Sums over nodes stay in registers only when written with these. */
#if defined(__AVX512F__)
enum { REGISTER_BYTES = 64 };
#elif defined(__AVX2__)
enum { REGISTER_BYTES = 32 };
#else
enum { REGISTER_BYTES = 16 };
#endif
typedef real Register __attribute__((vector_size(REGISTER_BYTES), may_alias));
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the lane
#define FOR_REGISTERS(lane) for (int lane = 0; (lane) < LANES; (lane) += sizeof(Register) / sizeof(real))
#define REGISTER_AT(value) (*(Register *)&(value))

/* Position and displacement go one after the other, since 16 registers would not hold both. */
PORTABLE void batch_differentiate(Batch *batch, int node_count, const double gradient[][3])
{
    for (int field = 0; field < FIELDS; field += 3)
        FOR_REGISTERS (lane) {
            Register sums[9] = {0};
            for (int a = 1; a < node_count; a++) {
                UNROLL
                for (int k = 0; k < 9; k++)
                    sums[k] += (real)gradient[a][k / 3] * REGISTER_AT(batch->nodal[a][field + k % 3][lane]);
            }
            UNROLL
            for (int k = 0; k < 9; k++)
                REGISTER_AT(batch->derivatives[k / 3][field + k % 3][lane]) = sums[k];
        }
}

/* What is done in every lane. The last two are for a formulation's means. */
typedef enum { FIND_FLUX, FIND_SIMPLEX_FLUX, ADD_TO_MEAN, FINISH_MEAN } LaneTask;

PORTABLE Mean lane_mean(const Batch *batch, int lane)
{
    Mean mean = {batch->volume[lane], batch->dilation[lane], .volume_ratio = batch->volume_ratio[lane]};
    UNROLL
    for (int k = 0; k < 9; k++) {
        mean.h[k] = batch->mean_h[k][lane];
        mean.stress[k] = batch->mean_stress[k][lane];
    }
    return mean;
}

PORTABLE void save_mean(Batch *batch, int lane, const Mean *mean)
{
    batch->volume[lane] = mean->volume;
    batch->dilation[lane] = mean->dilation;
    batch->volume_ratio[lane] = mean->volume_ratio;
    UNROLL
    for (int k = 0; k < 9; k++) {
        batch->mean_h[k][lane] = mean->h[k];
        batch->mean_stress[k][lane] = mean->stress[k];
    }
}

/* The derivatives of a linear tetrahedron are its edges from node 0, and its flux is the force at their ends. */
PORTABLE void lane_work(Batch *batch, int lane, LaneTask task, Behaviour behaviour, const real parameters[],
                        real weight)
{
    const bool simplex = task == FIND_SIMPLEX_FLUX;
    const Past none = {0};
    Mean mean = lane_mean(batch, lane);
    real dx[9];
    real du[9];
    real flux[9];
    UNROLL
    for (int k = 0; k < 9; k++) {
        dx[k] = (simplex ? batch->nodal + 1 : batch->derivatives)[k / 3][k % 3][lane];
        du[k] = (simplex ? batch->nodal + 1 : batch->derivatives)[k / 3][3 + k % 3][lane];
    }
    if (task == ADD_TO_MEAN)
        point_add_to_mean(behaviour, dx, du, weight, &mean);
    if (task == FINISH_MEAN)
        mean_finish(behaviour, parameters, none, &mean);
    if (task >= ADD_TO_MEAN) {
        save_mean(batch, lane, &mean);
        return;
    }
    batch->faults[lane] += point_flux(behaviour, parameters, &mean, none, dx, du, weight, flux) ? 0 : 1;
    UNROLL
    for (int k = 0; k < 9; k++)
        (simplex ? batch->forces + 1 : batch->flux)[k / 3][k % 3][lane] = flux[k];
    UNROLL
    for (int i = 0; i < 3; i++)
        if (simplex)
            batch->forces[0][i][lane] = -(flux[i] + flux[3 + i] + flux[6 + i]);
}

PORTABLE void batch_work(Batch *restrict batch, LaneTask task, Law law, Formulation formulation,
                         const real parameters[restrict], real weight)
{
    /* The law is chosen outside the loop, which could not be vectorised otherwise. */
#define LANES_OF_LAW(name, enumerator, finite_strain)                                                      \
    if (law == (enumerator) && (enumerator) != LAW_J2_PLASTICITY) {                                        \
        _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++)                                       \
            lane_work(batch, lane, task, (Behaviour){enumerator, formulation, false}, parameters, weight); \
    }
    EACH_LAW(LANES_OF_LAW)
}

PORTABLE void batch_spread(Batch *batch, int node_count, const double gradient[][3], bool first)
{
    FOR_REGISTERS (lane) {
        Register flux[9];
        UNROLL
        for (int k = 0; k < 9; k++)
            flux[k] = REGISTER_AT(batch->flux[k / 3][k % 3][lane]);
        for (int a = 0; a < node_count; a++) {
            const real slope[3] = {(real)gradient[a][0], (real)gradient[a][1], (real)gradient[a][2]};
            UNROLL
            for (int i = 0; i < 3; i++) {
                const Register before = first ? (Register){0} : REGISTER_AT(batch->forces[a][i][lane]);
                REGISTER_AT(batch->forces[a][i][lane]) =
                    before + slope[0] * flux[i] + slope[1] * flux[3 + i] + slope[2] * flux[6 + i];
            }
        }
    }
}

PORTABLE void batch_integrate(Batch *batch, ElementKind kind, Law law, Formulation formulation, const real parameters[])
{
    const int node_count = element_type(kind)->node_count;
    const PointTable *table = &element_table(kind)->stress;
    if (formulation != FORMULATION_STANDARD) {
        memset(batch->volume, 0, sizeof *batch - offsetof(Batch, volume));
        for (int q = 0; q < table->rule.count; q++) {
            batch_differentiate(batch, node_count, table->gradient[q]);
            batch_work(batch, ADD_TO_MEAN, law, formulation, parameters, (real)table->rule.weight[q]);
        }
        batch_work(batch, FINISH_MEAN, law, formulation, parameters, 0);
    }
    for (int q = 0; q < table->rule.count; q++) {
        batch_differentiate(batch, node_count, table->gradient[q]);
        batch_work(batch, FIND_FLUX, law, formulation, parameters, (real)table->rule.weight[q]);
        if (q == 0)
            batch_spread(batch, node_count, table->gradient[q], true);
        else
            batch_spread(batch, node_count, table->gradient[q], false);
    }
}

/* From `nodal` to `forces` and `faults`, for a material without history. */
static inline void batch_forces(Batch *batch, ElementKind kind, Behaviour behaviour, const real parameters[])
{
    const Law law = behaviour.law;
    memset(batch->faults, 0, sizeof batch->faults);
    if (kind == ELEMENT_TET4)
        batch_work(batch, FIND_SIMPLEX_FLUX, law, FORMULATION_STANDARD, parameters, (real)(1.0 / 6));
    else if (behaviour.formulation == FORMULATION_STANDARD)
        batch_integrate(batch, kind, law, FORMULATION_STANDARD, parameters);
    else if (behaviour.formulation == FORMULATION_MIXED)
        batch_integrate(batch, kind, law, FORMULATION_MIXED, parameters);
    else
        batch_integrate(batch, kind, law, FORMULATION_REDUCED, parameters);
}

#endif
