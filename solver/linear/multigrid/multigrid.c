/* Smoothed aggregation (Vanek, Mandel and Brezina, 1996) on the six rigid motions, as a preconditioner. */
#include "solver/linear/multigrid/level.h"

#include <stdlib.h>
#include <string.h>

/* Every level has at most 0.6 of the nodes of the one above, or 0.8 across ranks. */
enum { MOST_LEVELS = 100, MOST_INVERTED_UNKNOWNS = 400, PATIENCE = 500 };

typedef struct {
    Preconditioner preconditioner;
    Arena arena, tiles; /* the second has the sliced matrices */
    bool is_narrow;
    Space space;
    double *square; /* of the residual in a cycle */
    int level_count;
    Level levels[MOST_LEVELS];
} Multigrid;

static double apply(Preconditioner *preconditioner, const double *residual, double *correction)
{
    Multigrid *multigrid = (Multigrid *)preconditioner;
    Backend *backend = multigrid->arena.backend;
    const Level *finest = multigrid->levels;
    const int32_t count = level_triples(finest);
    RUN_INTO(backend, multigrid->square, measure_residual, count, finest->scales, .residual = residual);
    RUN(backend, enter_cycle, count, finest->scales, residual, multigrid->square, .triples = finest->load);
    cycle_run(backend, multigrid->levels, multigrid->level_count);
    return RUN(backend, leave_cycle, count, finest->scales, residual, multigrid->square, finest->solution, correction);
}

static void scale_level(Arena *arena, Arena *scratch, Level *level)
{
    const int32_t count = level->matrix.pattern.row_count;
    const size_t block_size = sizeof(double) * level->matrix.width * level->matrix.width;
    if (!level->scales)
        level->scales = arena_allocate(arena, count, block_size);
    level->factors = arena_allocate(scratch, count, block_size);
    RUN(arena->backend, scale_node, count, level->matrix, level->scales, level->factors);
    halo_exchange(level->halo, level->scales, block_size);
    halo_exchange(level->halo, level->factors, block_size);
}

static Status plan_coarsening(Multigrid *multigrid, Level *level, Error *err)
{
    bool has_found = true;
    TRY(level == multigrid->levels && multigrid->space.corner_count
            ? coarsening_plan_linear(&multigrid->arena, &multigrid->space, level, err)
            : coarsening_plan_aggregates(&multigrid->arena, level, &has_found, err));
    multigrid->level_count += has_found;
    return STATUS_OK;
}

/* Where a rank has few nodes, the halos cost more than the work, and aggregates within it would hardly shrink.
 * Quadratic elements first become linear ones, which only the subdomains know how to do. */
static Status plan_gathering(Multigrid *multigrid, Level *level, Error *err)
{
    enum { LEAST_NODES = 400, LEAST_NODES_OF_RANK = 25 };
    Arena *arena = &multigrid->arena;
    const Ranks *ranks = arena->backend->ranks;
    const bool is_first = level == multigrid->levels;
    const double count = ranks_sum(arena->backend, level_own_nodes(level));
    const bool has_shrunk = is_first || count <= 0.8 * ranks_sum(arena->backend, level_own_nodes(level - 1));
    const bool is_quadratic = is_first && multigrid->space.corner_count && 3 * count > MOST_INVERTED_UNKNOWNS;
    if (is_quadratic || (count > MAX(LEAST_NODES, LEAST_NODES_OF_RANK * level->halo->sent.count) && has_shrunk))
        return STATUS_OK;
    ALLOCATE(&arena->pool, level->gathering, 1);
    TRY(gathering_open(level->halo, level->matrix.pattern, &arena->pool, level->gathering, err));
    if (!ranks_leads(ranks))
        return STATUS_OK;
    level[1].matrix = (NodalMatrix){pattern_upload(arena, &level->gathering->pattern), level->matrix.height,
                                    .width = level->matrix.width};
    ALLOCATE(&arena->pool, level->gathered, level_triples(&level[1]));
    multigrid->level_count++;
    return STATUS_OK;
}

/* `whole` is NULL but on the leader. */
static Status gather_array(const Gathering *gathering, const void *own, size_t size, bool of_entries, Arena *arena,
                           void *whole, Error *err)
{
    const Lists *pattern = &gathering->pattern;
    const int64_t count = !whole ? 0 : of_entries ? pattern->start[pattern->count] : pattern->count;
    SCRATCH(scratch);
    char *values = NULL;
    ALLOCATE(&scratch, values, (count + 1) * size); /* with one block more, for SPARE_COLUMNS */
    (of_entries ? gathering_take_entries : gathering_take_nodes)(gathering, own, size, values);
    if (whole)
        memcpy(whole, &(void *){arena_upload(arena, values, count + 1, size)}, sizeof(void *));
    return STATUS_OK;
}

static Status fill_gathered(Multigrid *multigrid, Arena *lasting, Level *level, Error *err)
{
    Level *whole = level->gathered ? level + 1 : NULL;
    const size_t block_size = sizeof(double) * level->matrix.width * level->matrix.width;
    TRY(gather_array(level->gathering, level->matrix.values, block_size, true, lasting,
                     whole ? &whole->matrix.values : NULL, err));
    TRY(gather_array(level->gathering, level->positions, sizeof(double[3]), false, lasting,
                     whole ? &whole->positions : NULL, err));
    if (level->constrained)
        TRY(gather_array(level->gathering, level->constrained, 1, false, lasting, whole ? &whole->constrained : NULL,
                         err));
    if (whole)
        scale_level(&multigrid->arena, lasting, whole);
    return STATUS_OK;
}

static void slice(Multigrid *multigrid, ScaledMatrix source, SlicedMatrix *sliced)
{
    sliced_fill(&multigrid->tiles, source, multigrid->is_narrow, sliced);
}

/* `lasting` holds the coarse level's values until it has been made into the next. */
static void fill_transfers(Multigrid *multigrid, Arena *lasting, Level *level)
{
    Arena *arena = &multigrid->arena;
    ARENA(scratch, arena->backend);
    Level *coarse = level + 1;
    coarsening_fill(&scratch, lasting, level, coarse);
    scale_level(arena, lasting, coarse);
    slice(multigrid, (ScaledMatrix){level->coarsening.prolongator, level->factors, coarse->scales}, &level->up);
    slice(multigrid, (ScaledMatrix){level->coarsening.restrictor, coarse->scales, level->factors}, &level->down);
}

/* Makes the next level, if there is one. `next` holds what that needs only until it has made its own. */
static Status fill_level(Multigrid *multigrid, int depth, bool planning, Arena *next, Error *err)
{
    Level *level = &multigrid->levels[depth];
    if (planning && level->halo)
        TRY(plan_gathering(multigrid, level, err));
    if (level->gathering)
        return fill_gathered(multigrid, next, level, err);
    if (!level->halo && 3 * level_triples(level) <= MOST_INVERTED_UNKNOWNS) {
        level_invert(&multigrid->arena, level);
        return STATUS_OK;
    }
    slice(multigrid, (ScaledMatrix){level->matrix, level->scales, level->scales}, &level->scaled);
    level_prepare_smoother(multigrid->arena.backend, depth - (multigrid->space.halo && !level->halo), level);
    if (planning)
        TRY(plan_coarsening(multigrid, level, err));
    if (depth + 1 < multigrid->level_count)
        fill_transfers(multigrid, next, level);
    return STATUS_OK;
}

static Status fill_level_alone(Multigrid *multigrid, int depth, bool planning, Arena *next, Error *err)
{
    ALONE(multigrid->arena.backend);
    return fill_level(multigrid, depth, planning, next, err);
}

static Status fill_levels(Multigrid *multigrid, bool planning, Error *err)
{
    Arena *arena = &multigrid->arena;
    Backend *backend = arena->backend;
    ARENA(current, backend);
    scale_level(arena, &current, multigrid->levels);
    for (int depth = 0; depth < multigrid->level_count && backend->status == STATUS_OK; depth++) {
        Arena next = {.backend = backend};
        const Status status =
            (multigrid->levels[depth].halo ? fill_level : fill_level_alone)(multigrid, depth, planning, &next, err);
        arena_release(&current);
        current = next;
        TRY(status);
    }
    return backend_finish(backend, err);
}

Level *multigrid_finest_level(Preconditioner *multigrid)
{
    return ((Multigrid *)multigrid)->levels;
}

static Status refresh(Preconditioner *preconditioner, Error *err)
{
    return fill_levels((Multigrid *)preconditioner, false, err);
}

static void release(Preconditioner *preconditioner)
{
    arena_release(&((Multigrid *)preconditioner)->arena);
    arena_release(&((Multigrid *)preconditioner)->tiles);
    free(preconditioner);
}

/* Narrow tiles turn a smooth motion into noise of a few millionths of its size. The cycle suffers once that has the
 * energy of the softest motion, as in slender parts. */
static Status widen_if_soft(Multigrid *multigrid, Error *err)
{
    static const double most_softness = 3e8;
    if (cycle_estimate_softness(multigrid->arena.backend, multigrid->levels, multigrid->level_count) <= most_softness)
        return backend_finish(multigrid->arena.backend, err);
    arena_release(&multigrid->tiles);
    multigrid->tiles = (Arena){.backend = multigrid->arena.backend};
    multigrid->is_narrow = false;
    for (Level *level = multigrid->levels; level < multigrid->levels + multigrid->level_count; level++)
        level->scaled = level->up = level->down = (SlicedMatrix){0};
    return fill_levels(multigrid, false, err);
}

Status multigrid_create(Backend *backend, const BlockMatrix *matrix, const Space *space,
                        Preconditioner **preconditioner, Error *err)
{
    Multigrid *multigrid = NULL;
    CREATE(multigrid, .preconditioner = {apply, refresh, release, PATIENCE}, .arena.backend = backend,
           .tiles.backend = backend, .is_narrow = true, .space = *space, .level_count = 1);
    *preconditioner = &multigrid->preconditioner;
    const Pattern pattern = {matrix->row_count, matrix->block_count, matrix->row_start, matrix->columns};
    multigrid->levels[0] = (Level){.matrix = {pattern, 3, 3, .values = matrix->values},
                                   .positions = space->positions,
                                   .solitary = space->solitary,
                                   .constrained = space->constrained,
                                   .halo = space->halo};
    NEW_ARRAY(&multigrid->arena, multigrid->square, 1);
    TRY(fill_levels(multigrid, true, err));
    for (Level *level = multigrid->levels; level < multigrid->levels + multigrid->level_count; level++) {
        NEW_ARRAY(&multigrid->arena, level->load, level_triples(level));
        NEW_ARRAY(&multigrid->arena, level->solution, level_triples(level));
        NEW_ARRAY(&multigrid->arena, level->spare, level_triples(level));
    }
    return widen_if_soft(multigrid, err);
}
