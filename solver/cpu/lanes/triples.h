/* Moves vectors of three components between one register for each vector and one lane for each vector. */
#ifndef SOLVER_CPU_LANES_TRIPLES_H
#define SOLVER_CPU_LANES_TRIPLES_H

#include "solver/cpu/lanes/lanes.h"

/* Four lanes, or x, y, z and a spare. It may lie wherever a `real` does. */
enum { QUAD = 4 };
typedef real Quad __attribute__((vector_size(QUAD * sizeof(real)), aligned(sizeof(real)), may_alias));

PORTABLE void transpose(Quad rows[QUAD])
{
    const Quad even_low = __builtin_shufflevector(rows[0], rows[1], 0, 4, 2, 6);
    const Quad odd_low = __builtin_shufflevector(rows[0], rows[1], 1, 5, 3, 7);
    const Quad even_high = __builtin_shufflevector(rows[2], rows[3], 0, 4, 2, 6);
    const Quad odd_high = __builtin_shufflevector(rows[2], rows[3], 1, 5, 3, 7);
    rows[0] = __builtin_shufflevector(even_low, even_high, 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(odd_low, odd_high, 0, 1, 4, 5);
    rows[2] = __builtin_shufflevector(even_low, even_high, 2, 3, 6, 7);
    rows[3] = __builtin_shufflevector(odd_low, odd_high, 2, 3, 6, 7);
}

/* Enough that what is stored four lanes at a time has reached the cache before it is loaded a whole register at a
 * time; the load would stall otherwise. */
enum { LANES = 32 };

/* Both work on four lanes from `lane` on. */
PORTABLE void triples_to_lanes(Quad triples[QUAD], real components[3][LANES], int lane)
{
    transpose(triples);
    UNROLL
    for (int i = 0; i < 3; i++)
        *(Quad *)&components[i][lane] = triples[i];
}

PORTABLE void triples_from_lanes(const real components[3][LANES], int lane, Quad triples[QUAD])
{
    UNROLL
    for (int i = 0; i < QUAD; i++)
        triples[i] = *(const Quad *)&components[MIN(i, 2)][lane];
    transpose(triples);
}

#endif
