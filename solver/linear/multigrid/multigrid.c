/* Smoothed aggregation (Vanek, Mandel and Brezina, 1996) on the six rigid motions, as a preconditioner. */
#include "solver/linear/multigrid/level.h"

#include <stdlib.h>

/* Every level has at most 0.6 of the nodes of the one above. */
enum { MOST_LEVELS = 48, MOST_INVERTED_UNKNOWNS = 400, PATIENCE = 500 };

typedef struct {
    Preconditioner preconditioner;
    Arena arena, tiles; /* the second has the sliced matrices */
    bool is_narrow;
    Space space;
    int level_count;
    Level levels[MOST_LEVELS];
} Multigrid;

static double apply(Preconditioner *preconditioner, const double *residual, double *correction)
{
    Multigrid *multigrid = (Multigrid *)preconditioner;
    Backend *backend = multigrid->arena.backend;
    const Level *finest = multigrid->levels;
    const int32_t count = level_triples(finest);
    const double size = sqrt(RUN(backend, measure_residual, count, finest->scales, .residual = residual));
    RUN(backend, enter_cycle, count, finest->scales, residual, size > 0 ? size : 1, .triples = finest->load);
    cycle_run(backend, multigrid->levels, multigrid->level_count);
    return RUN(backend, leave_cycle, count, finest->scales, residual, size, finest->solution, correction);
}

static void scale_level(Arena *arena, Arena *scratch, Level *level)
{
    const int32_t count = level->matrix.pattern.row_count;
    const size_t block_size = sizeof(double) * level->matrix.width * level->matrix.width;
    if (!level->scales)
        level->scales = arena_allocate(arena, count, block_size);
    level->factors = arena_allocate(scratch, count, block_size);
    RUN(arena->backend, scale_node, count, level->matrix, level->scales, level->factors);
}

static void plan_coarsening(Multigrid *multigrid, Level *level)
{
    if (level == multigrid->levels && multigrid->space.corner_count)
        coarsening_plan_linear(&multigrid->arena, &multigrid->space, level);
    else
        coarsening_plan_aggregates(&multigrid->arena, level);
    multigrid->level_count += level->coarsening.coarse.pattern.row_count > 0;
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

static Status fill_levels(Multigrid *multigrid, bool planning, Error *err)
{
    Arena *arena = &multigrid->arena;
    Backend *backend = arena->backend;
    ARENA(current, backend);
    scale_level(arena, &current, multigrid->levels);
    for (int depth = 0; depth < multigrid->level_count && backend->status == STATUS_OK; depth++) {
        Level *level = &multigrid->levels[depth];
        if (3 * level_triples(level) <= MOST_INVERTED_UNKNOWNS) {
            level_invert(arena, level);
            break;
        }
        slice(multigrid, (ScaledMatrix){level->matrix, level->scales, level->scales}, &level->scaled);
        level_prepare_smoother(backend, depth, level);
        if (planning)
            plan_coarsening(multigrid, level);
        Arena next = {.backend = backend};
        if (depth + 1 < multigrid->level_count)
            fill_transfers(multigrid, &next, level);
        arena_release(&current);
        current = next;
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
    if (multigrid->level_count == 1 ||
        cycle_estimate_softness(multigrid->arena.backend, multigrid->levels, multigrid->level_count) <= most_softness)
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
                                   .constrained = space->constrained};
    TRY(fill_levels(multigrid, true, err));
    for (Level *level = multigrid->levels; level < multigrid->levels + multigrid->level_count; level++) {
        NEW_ARRAY(&multigrid->arena, level->load, level_triples(level));
        NEW_ARRAY(&multigrid->arena, level->solution, level_triples(level));
        NEW_ARRAY(&multigrid->arena, level->spare, level_triples(level));
    }
    return widen_if_soft(multigrid, err);
}
