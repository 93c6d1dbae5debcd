/* LocalNodes a matrix into the form that the cycle reads. */
#include "solver/linear/multigrid/level.h"
#include "solver/linear/multigrid/patterns.h"

/* Teams grow until the device is full, while each lane still has a few tiles. */
static int choose_team_bits(const NodalMatrix *matrix, int lanes)
{
    enum { ENOUGH_LANES = 1 << 18, FEWEST_TILES = 3 };
    const int64_t rows = (int64_t)matrix->pattern.row_count * (matrix->height / 3);
    const int64_t tiles = (int64_t)matrix->pattern.entry_count * (matrix->height / 3) * (matrix->width / 3);
    int bits = 0;
    while (2 << bits <= lanes && rows << bits < ENOUGH_LANES && FEWEST_TILES * (2 * rows << bits) <= tiles)
        bits++;
    return bits;
}

static SlicedMatrix lay_out(Arena *arena, ScaledMatrix source)
{
    Backend *backend = arena->backend;
    const int lanes = backend_lanes(backend);
    SlicedMatrix sliced = {.row_count = source.matrix.pattern.row_count * (source.matrix.height / 3),
                           .team_bits = choose_team_bits(&source.matrix, lanes)};
    const int32_t slice_count = DIVIDE_UP(sliced.row_count << sliced.team_bits, lanes);
    sliced.lane_count = slice_count * lanes;
    NEW_ARRAY(arena, sliced.rows, sliced.row_count);
    NEW_ARRAY(arena, sliced.slice_start, slice_count + 1);
    RUN(backend, rank_row, sliced.row_count, source, sliced);
    RUN(backend, measure_slice, slice_count, source, sliced);
    sliced.tiles = arena_allocate(arena, scan_lengths(backend, sliced.slice_start, slice_count) + 1LL,
                                  sizeof(Tiles) / WARP_LANES * lanes);
    return sliced;
}

void sliced_fill(Arena *arena, ScaledMatrix source, SlicedMatrix *sliced)
{
    if (!sliced->tiles)
        *sliced = lay_out(arena, source);
    RUN(arena->backend, fill_lane, sliced->lane_count, source, *sliced);
}
