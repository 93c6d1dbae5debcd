/* The forces of several elements at once, one in each lane of the vector registers. */
#ifndef SOLVER_CPU_LANES_BATCH_H
#define SOLVER_CPU_LANES_BATCH_H

#include "solver/cpu/lanes/triples.h"

enum { FIELDS = 6 };

typedef struct {
    /* Position, then displacement, relative to node 0. */
    _Alignas(64) real nodal[MAX_NODES][FIELDS][LANES];
    real forces[MAX_NODES][3][LANES];
    real derivatives[3][FIELDS][LANES];
    real flux[3][3][LANES];
    real faults[LANES];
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

/* The derivatives of a linear tetrahedron are its edges from node 0, and its flux is the force at their ends. */
PORTABLE void lane_flux(Batch *batch, int lane, bool simplex, Law law, const real parameters[], real weight)
{
    real dx[9];
    real du[9];
    real flux[9];
    UNROLL
    for (int k = 0; k < 9; k++) {
        dx[k] = (simplex ? batch->nodal + 1 : batch->derivatives)[k / 3][k % 3][lane];
        du[k] = (simplex ? batch->nodal + 1 : batch->derivatives)[k / 3][3 + k % 3][lane];
    }
    batch->faults[lane] += point_flux(law, parameters, dx, du, weight, flux) ? 0 : 1;
    UNROLL
    for (int k = 0; k < 9; k++)
        (simplex ? batch->forces + 1 : batch->flux)[k / 3][k % 3][lane] = flux[k];
    UNROLL
    for (int i = 0; i < 3; i++)
        if (simplex)
            batch->forces[0][i][lane] = -(flux[i] + flux[3 + i] + flux[6 + i]);
}

PORTABLE void batch_flux(Batch *batch, bool simplex, Law law, const real parameters[], real weight)
{
    /* The law is chosen outside the loop, which could not be vectorised otherwise. */
#define LANES_OF_LAW(name, enumerator, finite_strain)                        \
    if (law == (enumerator)) {                                               \
        _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++)         \
            lane_flux(batch, lane, simplex, enumerator, parameters, weight); \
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
    if (kind == ELEMENT_TET4) {
        batch_flux(batch, true, material->law, parameters, (real)table->rule.weight[0]);
        return;
    }
    for (int q = 0; q < table->rule.count; q++) {
        batch_differentiate(batch, node_count, table->gradient[q]);
        batch_flux(batch, false, material->law, parameters, (real)table->rule.weight[q]);
        if (q == 0)
            batch_spread(batch, node_count, table->gradient[q], true);
        else
            batch_spread(batch, node_count, table->gradient[q], false);
    }
}

#endif
