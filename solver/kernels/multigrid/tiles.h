/* The tiles of 3 x 3 that the cycle's matrices are made of, stored so that neighbouring lanes read neighbouring words.
 * The cycle waits on memory, so a narrow tile has its values in 16 bits, as multiples of a unit of its own. */
#ifndef SOLVER_KERNELS_MULTIGRID_TILES_H
#define SOLVER_KERNELS_MULTIGRID_TILES_H

#include "solver/kernels/lanes.h"

typedef struct VECTOR_ALIGNED {
    float axes[4]; /* the last is 0 */
} Triple;

/* A CPU takes a row of a tile as a vector of four, and a wide tile's last row ends in the next tile's column. The tag
 * keeps those bits from reading as a denormal, which would be slow. */
enum { TRIPLE_SPAN = WARP_LANES > 1 ? 3 : 4, COLUMN_TAG = 1 << 30 };

/* These have one tile for each lane of a warp. */
typedef struct {
    int32_t columns[WARP_LANES];
    float values[9][WARP_LANES];
} WideTiles;

typedef struct {
    int32_t columns[WARP_LANES];
    uint32_t words[5][WARP_LANES];
} NarrowTiles;

/* The nine multiples, and then the upper half of the unit's bits. */
typedef union {
    uint32_t words[5];
    int16_t multiples[10];
} NarrowTile;

typedef union {
    uint32_t bits;
    float value;
} FloatBits;

PORTABLE void store_wide_tile(WideTiles *tiles, int lane, int32_t column, const double values[9])
{
    tiles->columns[lane] = COLUMN_TAG | column;
    UNROLL
    for (int k = 0; k < 9; k++)
        tiles->values[k][lane] = (float)values[k];
}

/* A tile and its transpose round alike, which keeps the cycle symmetric. */
PORTABLE void store_narrow_tile(NarrowTiles *tiles, int lane, int32_t column, const double values[9])
{
    float largest = 1e-20F; /* keeps the products with the unit normal */
    UNROLL
    for (int k = 0; k < 9; k++)
        largest = MAX(largest, fabsf((float)values[k]));
    FloatBits unit;
    unit.value = largest / 32767;
    unit.bits = (unit.bits + 0xffffU) & 0xffff0000U;
    const float inverse = 1 / unit.value;
    NarrowTile tile;
    UNROLL
    for (int k = 0; k < 9; k++)
        tile.multiples[k] = (int16_t)lrintf((float)values[k] * inverse);
    tile.multiples[9] = (int16_t)(unit.bits >> 16);
    tiles->columns[lane] = column;
    UNROLL
    for (int k = 0; k < 5; k++)
        tiles->words[k][lane] = tile.words[k];
}

PORTABLE void add_wide_tile(const WideTiles *tiles, int lane, const Triple *x, float sums[3][TRIPLE_SPAN])
{
    READ_SOON(tiles);
    const float *values = (const float *)tiles + WARP_LANES + lane;
    const Triple value = x[READ_ONCE(&tiles->columns[lane]) & (COLUMN_TAG - 1)];
    UNROLL
    for (int64_t i = 0; i < 3; i++) {
        SIDE_BY_SIDE
        for (int j = 0; j < TRIPLE_SPAN; j++)
            sums[i][j] += READ_ONCE(values + (3 * i + j) * WARP_LANES) * value.axes[j];
    }
}

/* A CPU's compiler does not find the vector instructions by itself. */
PORTABLE void widen_multiples(const int16_t *multiples, float row[TRIPLE_SPAN])
{
#ifdef __CUDACC__
    UNROLL
    for (int j = 0; j < TRIPLE_SPAN; j++)
        row[j] = multiples[j];
#else
    typedef int32_t Integers __attribute__((vector_size(16)));
    typedef float Floats __attribute__((vector_size(16)));
    const Floats wide =
        __builtin_convertvector(((Integers){multiples[0], multiples[1], multiples[2], multiples[3]}), Floats);
    __builtin_memcpy(row, &wide, sizeof wide);
#endif
}

PORTABLE void add_narrow_tile(const NarrowTiles *tiles, int lane, const Triple *x, float sums[3][TRIPLE_SPAN])
{
    READ_SOON(tiles);
    const Triple value = x[READ_ONCE(&tiles->columns[lane])];
    NarrowTile gathered;
    UNROLL
    for (int k = 0; k < 5; k++)
        gathered.words[k] = READ_ONCE(&tiles->words[k][lane]);
    const NarrowTile *tile = WARP_LANES > 1 ? &gathered : (const NarrowTile *)tiles->words;
    const FloatBits unit = {(uint32_t)(uint16_t)tile->multiples[9] << 16};
    UNROLL
    for (int64_t i = 0; i < 3; i++) {
        float row[TRIPLE_SPAN];
        widen_multiples(tile->multiples + 3 * i, row);
        SIDE_BY_SIDE
        for (int j = 0; j < TRIPLE_SPAN; j++)
            sums[i][j] += row[j] * (unit.value * value.axes[j]);
    }
}

#endif
