/* The matrices of the cycle, in tiles. A slice is the rows of one warp, padded to the longest. Where rows are few, a
 * team of lanes shares each. A row far longer than the rest, as a coupling makes, has a whole warp. */
#ifndef SOLVER_KERNELS_MULTIGRID_SLICED_H
#define SOLVER_KERNELS_MULTIGRID_SLICED_H

#include "solver/kernels/multigrid/nodal_matrix.h"
#include "solver/kernels/multigrid/tiles.h"

typedef struct {
    int32_t row_count, long_count, lane_count;
    int team_bits;
    /* The long rows, and then a place for every row, which a long one leaves empty. These are sorted by length within
     * windows, so that a slice needs little padding. */
    int32_t *rows;
    int32_t *slice_start; /* into `tiles` */
    bool is_narrow;
    void *tiles;
} SlicedMatrix;

/* What one lane has of a row. */
typedef struct {
    int32_t row; /* may be NO_ENTRY */
    int team, member;
} RowShare;

PORTABLE RowShare find_row_share(const SlicedMatrix *matrix, int32_t lane)
{
    const int32_t past_long = lane - matrix->long_count * WARP_LANES;
    const int32_t place = past_long < 0 ? lane / WARP_LANES : matrix->long_count + (past_long >> matrix->team_bits);
    const int team = past_long < 0 ? WARP_LANES : 1 << matrix->team_bits;
    const RowShare share = {place < matrix->long_count + matrix->row_count ? matrix->rows[place] : NO_ENTRY, team,
                            lane & (team - 1)};
    return share;
}

enum { SORTING_WINDOW = WARP_LANES > 1 ? 8 * WARP_LANES : 1 };

typedef struct {
    ScaledMatrix source;
    SlicedMatrix sliced;
    int32_t most_tiles;   /* of a row that is not long */
    int32_t *long_before; /* [row_count + 1] */
} Slicing;

PORTABLE void flag_long_row(Slicing of, int64_t row)
{
    of.long_before[row] = tile_row_length(&of.source.matrix, (int32_t)row) > of.most_tiles;
}

/* A long row counts as the shortest. */
PORTABLE int32_t sorting_length(const Slicing *of, int32_t row)
{
    const int32_t length = tile_row_length(&of->source.matrix, row);
    return length > of->most_tiles ? -1 : length;
}

PORTABLE void rank_row(Slicing of, int64_t row)
{
    const int32_t first = (int32_t)(row - row % SORTING_WINDOW);
    const int32_t length = sorting_length(&of, (int32_t)row);
    int32_t rank = first;
    for (int32_t other = first; other < MIN(first + SORTING_WINDOW, of.sliced.row_count); other++)
        rank += sorting_length(&of, other) + (other < row) > length;
    of.sliced.rows[of.sliced.long_count + rank] = length < 0 ? NO_ENTRY : (int32_t)row;
    if (length < 0)
        of.sliced.rows[of.long_before[row]] = (int32_t)row;
}

PORTABLE void measure_slice(Slicing of, int64_t slice)
{
    const RowShare longest = find_row_share(&of.sliced, (int32_t)slice * WARP_LANES);
    if (longest.row != NO_ENTRY)
        of.sliced.slice_start[slice] = DIVIDE_UP(tile_row_length(&of.source.matrix, longest.row), longest.team);
}

PORTABLE void fill_tiles(Slicing of, int64_t lane)
{
    const RowShare share = find_row_share(&of.sliced, (int32_t)lane);
    if (share.row == NO_ENTRY)
        return;
    TileRow row;
    tile_row_open(&of.source, share.row, &row);
    int32_t k = of.sliced.slice_start[lane / WARP_LANES];
    for (int32_t index = share.member; index < row.tile_count; index += share.team, k++) {
        double tile[9];
        const int32_t column = tile_row_read(&of.source, &row, index, tile);
        if (of.sliced.is_narrow)
            store_narrow_tile((NarrowTiles *)of.sliced.tiles + k, (int)(lane % WARP_LANES), column, tile);
        else
            store_wide_tile((WideTiles *)of.sliced.tiles + k, (int)(lane % WARP_LANES), column, tile);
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

PORTABLE void multiply_lane(SlicedProduct of, int64_t index)
{
    const uint32_t lane = (uint32_t)index;
    const int32_t first = of.matrix.slice_start[lane / WARP_LANES];
    const int32_t end = of.matrix.slice_start[lane / WARP_LANES + 1];
    const RowShare share = find_row_share(&of.matrix, (int32_t)lane);
    const int32_t row = share.row;
    float sums[3][TRIPLE_SPAN] = {{0}};
    if (of.matrix.is_narrow) {
        UNROLL_BY_3
        for (int32_t k = first; k < end; k++)
            add_narrow_tile((const NarrowTiles *)of.matrix.tiles + k, (int)(lane % WARP_LANES), of.x, sums);
    } else {
        UNROLL_BY_3
        for (int32_t k = first; k < end; k++)
            add_wide_tile((const WideTiles *)of.matrix.tiles + k, (int)(lane % WARP_LANES), of.x, sums);
    }
    Triple result = {{0}};
    UNROLL
    for (int i = 0; i < 3; i++)
        result.axes[i] = of.factor * sum_over_team(sums[i][0] + sums[i][1] + sums[i][2], share.team);
    if (row == NO_ENTRY || share.member)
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
