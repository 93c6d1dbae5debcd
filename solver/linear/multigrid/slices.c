/* Brings a matrix into the form that the cycle reads. */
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

/* A lane that has many times the tiles of the others would keep the device waiting. */
static int32_t most_tiles_for_team(const NodalMatrix *matrix, int team_bits, int lanes)
{
    enum { LEAST_LIMIT = 24 };
    const int64_t mean = (int64_t)matrix->pattern.entry_count * (matrix->width / 3) / MAX(matrix->pattern.row_count, 1);
    return 1 << team_bits == lanes ? INT32_MAX : (int32_t)MAX(4 * mean, LEAST_LIMIT << team_bits);
}

static SlicedMatrix lay_out(Arena *arena, ScaledMatrix source, bool is_narrow)
{
    Backend *backend = arena->backend;
    const int lanes = backend_lanes(backend);
    const int team_bits = choose_team_bits(&source.matrix, lanes);
    const int32_t row_count = source.matrix.pattern.row_count * (source.matrix.height / 3);
    ARENA(scratch, backend);
    Slicing work = {source,
                    {row_count, .team_bits = team_bits, .is_narrow = is_narrow},
                    .most_tiles = most_tiles_for_team(&source.matrix, team_bits, lanes)};
    SlicedMatrix *sliced = &work.sliced;
    NEW_ARRAY(&scratch, work.long_before, row_count + 1);
    backend_run(backend, KERNEL_flag_long_row, row_count, &work);
    sliced->long_count = scan_lengths(backend, work.long_before, row_count);
    const int32_t slice_count = sliced->long_count + DIVIDE_UP(row_count << team_bits, lanes);
    sliced->lane_count = slice_count * lanes;
    NEW_ARRAY(arena, sliced->rows, sliced->long_count + row_count);
    NEW_ARRAY(arena, sliced->slice_start, slice_count + 1);
    backend_run(backend, KERNEL_rank_row, row_count, &work);
    backend_run(backend, KERNEL_measure_slice, slice_count, &work);
    sliced->tiles = arena_allocate(arena, scan_lengths(backend, sliced->slice_start, slice_count) + 1LL,
                                   (is_narrow ? sizeof(NarrowTiles) : sizeof(WideTiles)) / WARP_LANES * lanes);
    return *sliced;
}

void sliced_fill(Arena *arena, ScaledMatrix source, bool is_narrow, SlicedMatrix *sliced)
{
    if (!sliced->tiles)
        *sliced = lay_out(arena, source, is_narrow);
    RUN(arena->backend, fill_lane, sliced->lane_count, source, .sliced = *sliced);
}
