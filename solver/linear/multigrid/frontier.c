#include "solver/linear/multigrid/frontier.h"

#include "solver/linear/gathering.h"

#include <string.h>

void frontier_release(Frontier *frontier)
{
    pool_release(&frontier->pool);
}

static int own_rank(const Frontier *frontier)
{
    return frontier->fine->backend->ranks->of.rank;
}

static int64_t key_of(const Frontier *frontier, int32_t aggregate)
{
    return aggregate < 0                     ? NO_AGGREGATE
           : aggregate < frontier->own_count ? (int64_t)own_rank(frontier) << 32 | aggregate
                                             : frontier->ghosts.items[aggregate - frontier->own_count];
}

static Status number_of(Frontier *frontier, int64_t key, int32_t *aggregate, Error *err)
{
    const int64_t rank = key >> 32;
    *aggregate = key < 0 ? NO_AGGREGATE : (int32_t)(key & INT32_MAX);
    if (key < 0 || rank == own_rank(frontier))
        return STATUS_OK;
    if (!frontier->numbers[rank])
        ALLOCATE(&frontier->pool, frontier->numbers[rank], frontier->counts[rank]);
    int32_t *number = &frontier->numbers[rank][*aggregate];
    if (!*number) {
        APPEND(&frontier->pool, frontier->ghosts, key);
        *number = frontier_count(frontier);
    }
    *aggregate = *number - 1;
    return STATUS_OK;
}

Status frontier_open(Arena *arena, const Halo *fine, int32_t node_count, int32_t own_count, int32_t *aggregates,
                     Frontier *frontier, Error *err)
{
    Backend *backend = arena->backend;
    const int ranks = backend->ranks->of.count;
    SCRATCH(scratch);
    int32_t *numbers = NULL;
    int64_t *keys = NULL;
    *frontier = (Frontier){.arena = arena, .fine = fine, .own_count = own_count};
    ALLOCATE(&frontier->pool, frontier->counts, ranks);
    ALLOCATE(&frontier->pool, frontier->numbers, ranks);
    ALLOCATE(&scratch, numbers, node_count);
    ALLOCATE(&scratch, keys, node_count);
    TRY(ranks_share_counts(backend, own_count, frontier->counts, err));
    backend_copy(backend, numbers, aggregates, sizeof *numbers * node_count, TO_HOST);
    for (int32_t n = 0; n < node_count; n++)
        keys[n] = key_of(frontier, numbers[n] < own_count ? numbers[n] : NO_AGGREGATE);
    TRY(halo_exchange_on_host(fine, keys, err));
    for (int32_t n = 0; n < node_count; n++)
        TRY(number_of(frontier, keys[n], &numbers[n], err));
    backend_copy(backend, aggregates, numbers, sizeof *numbers * node_count, TO_BACKEND);
    return STATUS_OK;
}

/* The owners' rows as they arrive, in the order of the fine halo. */
typedef struct {
    int64_t *lengths; /* by node */
    int32_t *columns;
    int32_t *first; /* by node: of a ghost's columns */
} Arrivals;

static Status trade_rows(Frontier *frontier, const Lists *own, Pool *pool, Arrivals *arrivals, Error *err)
{
    const Halo *fine = frontier->fine;
    Parcel *sent = NULL;
    Parcel *received = NULL;
    IndexList columns = {0};
    ALLOCATE(pool, arrivals->lengths, own->count);
    ALLOCATE(pool, arrivals->first, own->count);
    ALLOCATE(pool, sent, fine->sent.count);
    for (int32_t n = 0; n < own->count; n++)
        arrivals->lengths[n] = lists_length(own, n);
    TRY(halo_exchange_on_host(fine, arrivals->lengths, err));
    for (int32_t r = 0; r < fine->sent.count; r++) {
        LIST(int64_t) keys = {0};
        for (int32_t k = fine->sent.start[r]; k < fine->sent.start[r + 1]; k++)
            for (int32_t e = own->start[fine->sent.items[k]]; e < own->start[fine->sent.items[k] + 1]; e++)
                APPEND(pool, keys, key_of(frontier, own->items[e]));
        sent[r] = (Parcel){keys.items, keys.count * (int64_t)sizeof(int64_t)};
    }
    TRY(backend_trade(fine->backend, sent, pool, &received, err));
    for (int32_t r = 0; r < fine->received.count; r++)
        for (int64_t k = 0; k < received[r].size / (int64_t)sizeof(int64_t); k++) {
            APPEND(pool, columns, 0);
            TRY(number_of(frontier, ((const int64_t *)received[r].bytes)[k], &columns.items[columns.count - 1], err));
        }
    arrivals->columns = columns.items;
    for (int32_t k = 0, first = 0; k < halo_ghost_count(fine);
         first += (int32_t)arrivals->lengths[fine->received.items[k++]])
        arrivals->first[fine->received.items[k]] = first;
    return STATUS_OK;
}

enum { ROW_INNER = 1, ROW_SENT = 2, ROW_GHOST = 4 };

/* With the rows of the kinds wanted, and the others empty. */
static Status select_rows(const Lists *own, const Arrivals *arrivals, const uint8_t kinds[], unsigned wanted,
                          Pool *pool, Lists *rows, Error *err)
{
    rows->count = own->count;
    ALLOCATE(pool, rows->start, own->count + 1);
    for (int32_t n = 0; n < own->count; n++)
        rows->start[n] = kinds[n] & wanted ? (int32_t)arrivals->lengths[n] : 0;
    ALLOCATE(pool, rows->items, starts_from_lengths(rows->start, rows->count));
    for (int32_t n = 0; n < own->count; n++) {
        const int32_t length = lists_length(rows, n);
        if (!length)
            continue;
        memcpy(rows->items + rows->start[n],
               kinds[n] == ROW_GHOST ? arrivals->columns + arrivals->first[n] : own->items + own->start[n],
               sizeof(int32_t) * length);
        if (kinds[n] == ROW_GHOST)
            sort_integers(rows->items + rows->start[n], length);
    }
    return STATUS_OK;
}

/* The entries of the rows of `nodes`. Those that arrive are listed in their owner's order. */
static Status list_entries(const Lists *nodes, const Lists *rows, const Arrivals *arrivals, Pool *pool, Lists *entries,
                           Error *err)
{
    IndexList items = {0};
    entries->count = nodes->count;
    ALLOCATE(pool, entries->start, nodes->count + 1);
    for (int32_t r = 0; r < nodes->count; entries->start[++r] = (int32_t)items.count)
        for (int32_t k = nodes->start[r]; k < nodes->start[r + 1]; k++) {
            const int32_t first = rows->start[nodes->items[k]];
            const int32_t end = rows->start[nodes->items[k] + 1];
            for (int32_t e = first; e < end; e++)
                APPEND(pool, items,
                       arrivals ? find_sorted(rows->items, first, end,
                                              arrivals->columns[arrivals->first[nodes->items[k]] + e - first])
                                : e);
        }
    entries->items = items.items;
    return STATUS_OK;
}

static Status open_entry_halo(const Frontier *frontier, const Lists *from, const Lists *to, const Arrivals *arrivals,
                              Halo **halo, Error *err)
{
    Lists sent = {0};
    Lists received = {0};
    TRY(list_entries(&frontier->fine->sent, from, NULL, &frontier->arena->pool, &sent, err));
    TRY(list_entries(&frontier->fine->received, to, arrivals, &frontier->arena->pool, &received, err));
    return halo_open(frontier->arena, sent, received, halo, err);
}

Status frontier_fetch_rows(Frontier *frontier, Pattern own, Arena *merged_arena, Pattern *merged, Halo **entries,
                           Border *border, Error *err)
{
    const Halo *fine = frontier->fine;
    SCRATCH(scratch);
    Lists rows = {0};
    Lists all = {0};
    Arrivals arrivals = {0};
    uint8_t *kinds = NULL;
    TRY(pattern_download(fine->backend, own, &scratch, &rows, err));
    TRY(trade_rows(frontier, &rows, &scratch, &arrivals, err));
    ALLOCATE(&scratch, kinds, rows.count);
    memset(kinds, ROW_INNER, (size_t)rows.count);
    for (int32_t k = 0; k < fine->sent.start[fine->sent.count]; k++)
        kinds[fine->sent.items[k]] = ROW_SENT;
    for (int32_t k = 0; k < halo_ghost_count(fine); k++)
        kinds[fine->received.items[k]] = ROW_GHOST;
    TRY(select_rows(&rows, &arrivals, kinds, ROW_INNER | ROW_SENT | ROW_GHOST, &scratch, &all, err));
    *merged = pattern_upload(merged_arena, &all);
    if (!border)
        return open_entry_halo(frontier, &all, &all, &arrivals, entries, err);
    Lists sent = {0};
    Lists fetched = {0};
    TRY(select_rows(&rows, &arrivals, kinds, ROW_SENT, &scratch, &sent, err));
    TRY(select_rows(&rows, &arrivals, kinds, ROW_GHOST, &scratch, &fetched, err));
    border->sent = pattern_upload(frontier->arena, &sent);
    border->fetched = pattern_upload(frontier->arena, &fetched);
    return open_entry_halo(frontier, &sent, &fetched, &arrivals, &border->halo, err);
}

Status frontier_open_halo(const Frontier *frontier, Halo **halo, Error *err)
{
    const int32_t count = frontier_count(frontier);
    SCRATCH(scratch);
    int32_t *owners = NULL;
    int32_t *keys = NULL;
    Lists received = {0};
    Lists sent = {0};
    ALLOCATE(&scratch, owners, count);
    ALLOCATE(&scratch, keys, count);
    for (int32_t a = 0; a < count; a++) {
        owners[a] = a < frontier->own_count ? -1 : (int32_t)(key_of(frontier, a) >> 32);
        keys[a] = (int32_t)(key_of(frontier, a) & INT32_MAX);
    }
    TRY(halo_find_lists(frontier->fine->backend, (Ownership){count, owners, keys}, &frontier->arena->pool, &sent,
                        &received, err));
    return halo_open(frontier->arena, sent, received, halo, err);
}
