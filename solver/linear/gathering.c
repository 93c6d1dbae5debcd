#include "solver/linear/gathering.h"

#include <stdlib.h>
#include <string.h>

Status pattern_download(Backend *backend, Pattern pattern, Pool *pool, Lists *lists, Error *err)
{
    lists->count = pattern.row_count;
    ALLOCATE(pool, lists->start, pattern.row_count + 1);
    ALLOCATE(pool, lists->items, pattern.entry_count);
    backend_copy(backend, lists->start, pattern.row_start, sizeof(int32_t) * (pattern.row_count + 1), TO_HOST);
    backend_copy(backend, lists->items, pattern.columns, sizeof(int32_t) * pattern.entry_count, TO_HOST);
    return backend_finish(backend, err);
}

Pattern pattern_upload(Arena *arena, const Lists *lists)
{
    const int32_t count = lists->start[lists->count];
    return (Pattern){lists->count, count, UPLOAD(arena, lists->start, lists->count + 1),
                     UPLOAD(arena, lists->items, count)};
}

/* Each rank has a count, and gets the start of every rank's. */
static Status find_starts(Backend *backend, int64_t count, Pool *pool, int32_t **starts, Error *err)
{
    const int ranks = backend->ranks->of.count;
    ALLOCATE(pool, *starts, ranks + 1);
    TRY(ranks_share_counts(backend, (int32_t)count, *starts, err));
    return starts_from_lengths(*starts, ranks) <= INT32_MAX
               ? STATUS_OK
               : FAIL(err, STATUS_MACHINE, "the matrix is too large to gather on one rank");
}

/* `own` is on the host. */
static void move_pieces(const Gathering *gathering, const int32_t starts[], int64_t size, bool takes, char *own,
                        char *whole)
{
    Ranks *ranks = gathering->backend->ranks;
    const int64_t bytes = (starts[ranks->of.rank + 1] - starts[ranks->of.rank]) * size;
    for (int r = 1; r < ranks->of.count && ranks_leads(ranks); r++)
        if (takes)
            ranks_receive(ranks, r, whole + starts[r] * size, (starts[r + 1] - starts[r]) * size);
        else
            ranks_send(ranks, r, whole + starts[r] * size, (starts[r + 1] - starts[r]) * size);
    if (ranks_leads(ranks))
        memcpy(takes ? whole : own, takes ? own : whole, (size_t)bytes);
    else if (takes)
        ranks_send(ranks, 0, own, bytes);
    else
        ranks_receive(ranks, 0, own, bytes);
    backend_wait_for_ranks(gathering->backend);
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* The columns of a row rise in the numbering of the whole. */
static Status gather_pattern(const Lists *own, Pool *pool, Gathering *gathering, Error *err)
{
    Backend *backend = gathering->backend;
    const int ranks = backend->ranks->of.count;
    SCRATCH(scratch);
    int64_t *keys = NULL;
    int32_t *lengths = NULL;
    int32_t *columns = NULL;
    int32_t count = 0;
    ALLOCATE(&scratch, keys, gathering->entry_count);
    ALLOCATE(&scratch, columns, gathering->entry_count);
    ALLOCATE(&scratch, lengths, gathering->rows.count);
    for (int32_t k = 0; k < gathering->rows.count; k++) {
        const int32_t row = gathering->rows.items[k];
        for (int32_t e = own->start[row]; e < own->start[row + 1]; e++)
            keys[count++] = gathering->whole_node[own->items[e]] << 32 | e;
        lengths[k] = lists_length(own, row);
        qsort(keys + count - lengths[k], (size_t)lengths[k], sizeof *keys, compare_keys);
    }
    for (int32_t k = 0; k < count; k++) {
        columns[k] = (int32_t)(keys[k] >> 32);
        APPEND(pool, gathering->entries, (int32_t)(keys[k] & INT32_MAX));
    }
    TRY(find_starts(backend, count, pool, &gathering->first_entries, err));
    Lists *whole = &gathering->pattern;
    whole->count = gathering->first_rows[ranks];
    ALLOCATE(pool, whole->start, ranks_leads(backend->ranks) ? whole->count + 1 : 0);
    ALLOCATE(pool, whole->items, ranks_leads(backend->ranks) ? gathering->first_entries[ranks] : 0);
    move_pieces(gathering, gathering->first_rows, sizeof *lengths, true, (char *)lengths, (char *)whole->start);
    move_pieces(gathering, gathering->first_entries, sizeof *columns, true, (char *)columns, (char *)whole->items);
    if (ranks_leads(backend->ranks))
        starts_from_lengths(whole->start, whole->count);
    return backend_finish(backend, err);
}

Status gathering_open(const Halo *halo, Pattern pattern, Pool *pool, Gathering *gathering, Error *err)
{
    Backend *backend = halo->backend;
    SCRATCH(scratch);
    Lists own = {0};
    bool *is_ghost = NULL;
    *gathering = (Gathering){backend, pattern.row_count, .entry_count = pattern.entry_count};
    TRY(pattern_download(backend, pattern, &scratch, &own, err));
    TRY(halo_mark_ghosts(halo, own.count, &scratch, &is_ghost, err));
    for (int32_t n = 0; n < own.count; n++)
        if (!is_ghost[n])
            APPEND(pool, gathering->rows, n);
    TRY(find_starts(backend, gathering->rows.count, pool, &gathering->first_rows, err));
    ALLOCATE(pool, gathering->whole_node, own.count);
    for (int32_t k = 0; k < gathering->rows.count; k++)
        gathering->whole_node[gathering->rows.items[k]] = gathering->first_rows[backend->ranks->of.rank] + k;
    TRY(halo_exchange_on_host(halo, gathering->whole_node, err));
    return gather_pattern(&own, pool, gathering, err);
}

typedef struct {
    const IndexList *owned;
    int64_t count;
    const int32_t *starts;
    bool takes;
} Movement;

static Status move_items(const Gathering *gathering, Movement of, size_t size, void *own, void *whole, Error *err)
{
    Backend *backend = gathering->backend;
    SCRATCH(scratch);
    char *all = NULL;
    char *owned = NULL;
    ALLOCATE(&scratch, all, of.count * size);
    ALLOCATE(&scratch, owned, of.owned->count * size);
    if (of.takes)
        backend_copy(backend, all, own, of.count * size, TO_HOST);
    TRY(backend_finish(backend, err));
    for (int64_t k = 0; k < of.owned->count && of.takes; k++)
        memcpy(owned + k * size, all + of.owned->items[k] * size, size);
    move_pieces(gathering, of.starts, (int64_t)size, of.takes, owned, whole);
    for (int64_t k = 0; k < of.owned->count && !of.takes; k++)
        memcpy(all + of.owned->items[k] * size, owned + k * size, size);
    if (!of.takes)
        backend_copy(backend, own, all, of.count * size, TO_BACKEND);
    return STATUS_OK;
}

static void move_or_fail(const Gathering *gathering, Movement of, size_t size, const void *own, const void *whole)
{
    Error err;
    const Status status = move_items(gathering, of, size, (void *)own, (void *)whole, &err);
    if (status != STATUS_OK)
        backend_fail(gathering->backend, status, "%s", err.message);
}

void gathering_take_entries(const Gathering *gathering, const void *own, size_t size, void *whole)
{
    move_or_fail(gathering, (Movement){&gathering->entries, gathering->entry_count, gathering->first_entries, true},
                 size, own, whole);
}

void gathering_take_nodes(const Gathering *gathering, const void *own, size_t size, void *whole)
{
    move_or_fail(gathering, (Movement){&gathering->rows, gathering->row_count, gathering->first_rows, true}, size, own,
                 whole);
}

void gathering_give_nodes(const Gathering *gathering, const void *whole, size_t size, void *own)
{
    move_or_fail(gathering, (Movement){&gathering->rows, gathering->row_count, gathering->first_rows, false}, size, own,
                 whole);
}
