/* Each item of a distributed array has one owner, and the ranks that read it hold a ghost of it. A halo copies from the
 * owners to the ghosts. All ranks call its functions together, and a NULL halo does nothing. */
#ifndef SOLVER_RANKS_HALO_H
#define SOLVER_RANKS_HALO_H

#include "solver/ranks/collectives.h"

struct Halo {
    Backend *backend;
    Lists sent, received;                       /* by rank, on the host; both sides list them in the same order */
    const int32_t *sent_items, *received_items; /* the same, in the back end */
};

/* It borrows the lists, and goes into the arena. */
Status halo_open(Arena *arena, Lists sent, Lists received, Halo **halo, Error *err);

/* By item. An own item has a negative owner, and a ghost has the key by which its owner knows it. */
typedef struct {
    int32_t count;
    const int32_t *owners, *keys;
} Ownership;

/* Tells each owner what is wanted of it. `sent` then holds the keys, for the caller to turn into items. */
Status halo_find_lists(Backend *backend, Ownership of, Pool *pool, Lists *sent, Lists *received, Error *err);

/* The same ghosts in another array, in which each item has the place that `map` gives, or none. */
Status halo_open_mapped(Arena *arena, const Halo *base, const int32_t map[], Halo **halo, Error *err);

/* For arrays in the back end, whose items are whole words. Work that touches no ghost may be queued between the two. */
void halo_start(const Halo *halo, const void *from, size_t item_size);
void halo_finish(const Halo *halo, void *to, size_t item_size);

static inline void halo_exchange(const Halo *halo, void *array, size_t item_size)
{
    halo_start(halo, array, item_size);
    halo_finish(halo, array, item_size);
}

/* This needs no other rank. */
void halo_clear_ghosts(const Halo *halo, void *array, size_t item_size);

Status halo_exchange_on_host(const Halo *halo, int64_t values[], Error *err);

/* By item, of `count`. */
Status halo_mark_ghosts(const Halo *halo, int32_t count, Pool *pool, bool **is_ghost, Error *err);

static inline int32_t halo_ghost_count(const Halo *halo)
{
    return halo ? halo->received.start[halo->received.count] : 0;
}

#endif
