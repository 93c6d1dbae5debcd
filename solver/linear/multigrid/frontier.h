/* Coarsening across ranks. An aggregate belongs to the rank that owns its nodes, and the smoothed prolongator reaches
 * into those of other ranks. The rows of ghosts, in the prolongator and in its image, are fetched from their owners.
 * Then each rank can make the whole coarse rows of its own aggregates. */
#ifndef SOLVER_LINEAR_MULTIGRID_FRONTIER_H
#define SOLVER_LINEAR_MULTIGRID_FRONTIER_H

#include "solver/ranks/halo.h"

/* Numbers the aggregates that a rank meets: its own, and then the others as they come. */
typedef struct {
    Pool pool;
    Arena *arena; /* for what it makes */
    const Halo *fine;
    int32_t own_count;
    LIST(int64_t) ghosts; /* each is its rank times 2^32 and its number there */
    int32_t *counts;      /* by rank */
    int32_t **numbers;    /* by rank and its aggregate: the number here and 1, or 0 */
} Frontier;

/* `aggregates` is by node, in the back end. It comes with those of the owned nodes, and gets those of the ghosts. */
Status frontier_open(Arena *arena, const Halo *fine, int32_t node_count, int32_t own_count, int32_t *aggregates,
                     Frontier *frontier, Error *err);
void frontier_release(Frontier *frontier);

static inline int32_t frontier_count(const Frontier *frontier)
{
    return frontier->own_count + (int32_t)frontier->ghosts.count;
}

/* The rows that cross between ranks, of a matrix from nodes to aggregates. */
typedef struct {
    Pattern sent, fetched; /* each has a row for every node, and most are empty */
    Halo *halo;            /* from the entries of the first to those of the second */
} Border;

/* `merged` is `own` with the owners' rows for the ghosts. It goes into `merged_arena`. Without a border, `entries` is
 * the halo within it. */
Status frontier_fetch_rows(Frontier *frontier, Pattern own, Arena *merged_arena, Pattern *merged, Halo **entries,
                           Border *border, Error *err);

/* Once all aggregates have been met. */
Status frontier_open_halo(const Frontier *frontier, Halo **halo, Error *err);

#endif
