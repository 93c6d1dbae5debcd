/* The matrices of the cycle: single-precision tiles of 3 x 3, stored so that neighbouring lanes read neighbouring
 * words. A slice is the rows of one warp, padded to the longest. Where rows are few, a team of lanes shares each. */
#ifndef SOLVER_KERNELS_MULTIGRID_SLICED_H
#define SOLVER_KERNELS_MULTIGRID_SLICED_H

#include "solver/kernels/multigrid/nodal_matrix.h"

typedef struct __attribute__((aligned(16))) {
    float axes[4]; /* the last is 0 */
} Triple;

/* A CPU takes a row of a tile as a vector of four, which ends in the next tile's column. The tag keeps those bits
 * from reading as a denormal, which would be slow. */
enum { TRIPLE_SPAN = WARP_LANES > 1 ? 3 : 4, COLUMN_TAG = 1 << 30 };

/* One tile for each lane of a slice. */
typedef struct {
    int32_t columns[WARP_LANES];
    float values[9][WARP_LANES];
} Tiles;

typedef struct {
    int32_t row_count, lane_count;
    int team_bits;
    int32_t *rows;        /* [row_count], sorted by length within windows, so that a slice needs little padding */
    int32_t *slice_start; /* into `tiles` */
    void *tiles;
} SlicedMatrix;

enum { SORTING_WINDOW = WARP_LANES > 1 ? 8 * WARP_LANES : 1 };

typedef struct {
    ScaledMatrix source;
    SlicedMatrix sliced;
} Slicing;

PORTABLE void rank_row(Slicing of, int64_t row)
{
    const int32_t first = (int32_t)(row - row % SORTING_WINDOW);
    const int32_t length = tile_row_length(&of.source.matrix, (int32_t)row);
    int32_t rank = first;
    for (int32_t other = first; other < MIN(first + SORTING_WINDOW, of.sliced.row_count); other++)
        rank += tile_row_length(&of.source.matrix, other) + (other < row) > length;
    of.sliced.rows[rank] = (int32_t)row;
}

PORTABLE void measure_slice(Slicing of, int64_t slice)
{
    const int32_t longest = of.sliced.rows[slice * WARP_LANES >> of.sliced.team_bits];
    of.sliced.slice_start[slice] = DIVIDE_UP(tile_row_length(&of.source.matrix, longest), 1 << of.sliced.team_bits);
}

PORTABLE void fill_tiles(Slicing of, int64_t lane)
{
    const int team = 1 << of.sliced.team_bits;
    if (lane >> of.sliced.team_bits >= of.sliced.row_count)
        return;
    TileRow row;
    tile_row_open(&of.source, of.sliced.rows[lane >> of.sliced.team_bits], &row);
    Tiles *tiles = (Tiles *)of.sliced.tiles + of.sliced.slice_start[lane / WARP_LANES];
    for (int32_t index = (int32_t)lane & (team - 1); index < row.tile_count; index += team, tiles++) {
        double tile[9];
        tiles->columns[lane % WARP_LANES] = COLUMN_TAG | tile_row_read(&of.source, &row, index, tile);
        UNROLL
        for (int k = 0; k < 9; k++)
            tiles->values[k][lane % WARP_LANES] = (float)tile[k];
    }
}

/* Most tiles are the finest matrix's, and with its form known the loops unroll. */
PORTABLE void fill_lane(Slicing of, int64_t lane)
{
    const NodalMatrix *matrix = &of.source.matrix;
    const NodalMatrix finest = {matrix->pattern, 3, 3, false, matrix->values, 0};
    if (matrix->height + matrix->width == 6 && !matrix->single) {
        of.source.matrix = finest;
        fill_tiles(of, lane);
    } else {
        fill_tiles(of, lane);
    }
}

typedef struct {
    float factor;
    const Triple *vector; /* NULL for none */
} Share;

/* y = factor M x + the shares. `y` may be one of the shares, but not `x`. */
typedef struct {
    SlicedMatrix matrix;
    Triple *y;
    float factor;
    const Triple *x;
    Share shares[2];
} SlicedProduct;

PORTABLE void add_tile(const Tiles *tiles, int lane, const Triple *x, float sums[3][TRIPLE_SPAN])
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

PORTABLE void multiply_lane(SlicedProduct of, int64_t index)
{
    const uint32_t lane = (uint32_t)index;
    const int32_t place = (int32_t)(lane >> of.matrix.team_bits);
    const int32_t end = of.matrix.slice_start[lane / WARP_LANES + 1];
    const int32_t row = place < of.matrix.row_count ? of.matrix.rows[place] : NO_ENTRY;
    float sums[3][TRIPLE_SPAN] = {{0}};
    UNROLL_BY_3
    for (int32_t k = of.matrix.slice_start[lane / WARP_LANES]; k < end; k++)
        add_tile((const Tiles *)of.matrix.tiles + k, (int)(lane % WARP_LANES), of.x, sums);
    Triple result = {{0}};
    UNROLL
    for (int i = 0; i < 3; i++)
        result.axes[i] = of.factor * sum_over_team(sums[i][0] + sums[i][1] + sums[i][2], 1 << of.matrix.team_bits);
    if (row == NO_ENTRY || lane != (uint32_t)place << of.matrix.team_bits)
        return;
    UNROLL
    for (int s = 0; s < 2; s++) {
        if (!of.shares[s].vector)
            continue;
        const Triple value = of.shares[s].vector[row];
        UNROLL
        for (int i = 0; i < 3; i++)
            result.axes[i] += of.shares[s].factor * value.axes[i];
    }
    of.y[row] = result;
}

#endif
