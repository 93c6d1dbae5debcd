#include "solver/ranks/halo.h"

#include <string.h>

static int64_t total_of(const Lists *lists)
{
    return lists->start[lists->count];
}

Status halo_open(Arena *arena, Lists sent, Lists received, Halo **halo, Error *err)
{
    ALLOCATE(&arena->pool, *halo, 1);
    **halo = (Halo){arena->backend, sent, received, SHARE(arena, sent.items, total_of(&sent)),
                    SHARE(arena, received.items, total_of(&received))};
    return backend_finish(arena->backend, err);
}

static Status ask_owners(Backend *backend, const Lists *wanted, Pool *pool, Lists *asked, Error *err)
{
    SCRATCH(scratch);
    Parcel *sent = NULL;
    Parcel *received = NULL;
    ALLOCATE(&scratch, sent, wanted->count);
    for (int32_t r = 0; r < wanted->count; r++)
        sent[r] = (Parcel){wanted->items + wanted->start[r], lists_length(wanted, r) * (int64_t)sizeof(int32_t)};
    TRY(backend_trade(backend, sent, &scratch, &received, err));
    asked->count = wanted->count;
    ALLOCATE(pool, asked->start, asked->count + 1);
    for (int32_t r = 0; r < asked->count; r++)
        asked->start[r + 1] = asked->start[r] + (int32_t)(received[r].size / (int64_t)sizeof(int32_t));
    ALLOCATE(pool, asked->items, total_of(asked));
    for (int32_t r = 0; r < asked->count; r++)
        memcpy(asked->items + asked->start[r], received[r].bytes, (size_t)received[r].size);
    return STATUS_OK;
}

static Status map_items(const int32_t map[], Pool *pool, Lists *lists, Error *err)
{
    const int32_t *items = lists->items;
    ALLOCATE(pool, lists->items, total_of(lists));
    for (int64_t k = 0; k < total_of(lists); k++)
        lists->items[k] = map[items[k]];
    return STATUS_OK;
}

Status halo_find_lists(Backend *backend, Ownership of, Pool *pool, Lists *sent, Lists *received, Error *err)
{
    SCRATCH(scratch);
    TRY(group_by_key(of.owners, of.count, backend->ranks->of.count, pool, received, err));
    Lists wanted = *received;
    TRY(map_items(of.keys, &scratch, &wanted, err));
    return ask_owners(backend, &wanted, pool, sent, err);
}

Status halo_open_mapped(Arena *arena, const Halo *base, const int32_t map[], Halo **halo, Error *err)
{
    Lists sent = base->sent;
    Lists received = base->received;
    TRY(map_items(map, &arena->pool, &sent, err));
    TRY(map_items(map, &arena->pool, &received, err));
    return halo_open(arena, sent, received, halo, err);
}

/* `buffer` has what is sent, and then what is received. */
static void post_messages(const Halo *halo, char *buffer, int64_t size)
{
    Ranks *ranks = halo->backend->ranks;
    ranks->halos++;
    for (int32_t r = 0; r < halo->sent.count; r++) {
        ranks_receive(ranks, r, buffer + (total_of(&halo->sent) + halo->received.start[r]) * size,
                      lists_length(&halo->received, r) * size);
        ranks_send(ranks, r, buffer + halo->sent.start[r] * size, lists_length(&halo->sent, r) * size);
    }
}

void halo_start(const Halo *halo, const void *from, size_t item_size)
{
    if (!halo || halo->backend->status != STATUS_OK)
        return;
    Backend *backend = halo->backend;
    const int32_t words = (int32_t)(item_size / sizeof(uint32_t));
    const size_t bytes = (size_t)(total_of(&halo->sent) + total_of(&halo->received)) * item_size;
    if (bytes > UINT32_MAX)
        backend_fail(backend, STATUS_MACHINE, "a halo would have %.3g GB; the limit is 4", (double)bytes / 1e9);
    else if (bytes > backend->mailbox_size)
        backend->operations->resize_mailbox(backend, backend->mailbox_size = 2 * bytes);
    RUN(backend, pack_halo, total_of(&halo->sent) * words, halo->sent_items, words, from, backend->mailbox);
    if (!backend->on_host)
        backend->operations->mark(backend);
    else if (backend->status == STATUS_OK)
        post_messages(halo, backend->mailbox, (int64_t)item_size);
}

/* Once a device has passed the mark, it has also unpacked the messages before these. */
void halo_finish(const Halo *halo, void *to, size_t item_size)
{
    if (!halo)
        return;
    Backend *backend = halo->backend;
    const int32_t words = (int32_t)(item_size / sizeof(uint32_t));
    if (!backend->on_host && backend->status == STATUS_OK)
        backend->operations->wait_for_mark(backend);
    if (backend->status != STATUS_OK)
        return;
    if (!backend->on_host)
        post_messages(halo, backend->mailbox, (int64_t)item_size);
    backend_wait_for_ranks(backend);
    if (total_of(&halo->received))
        RUN(backend, unpack_halo, total_of(&halo->received) * words, halo->received_items, words,
            (const uint32_t *)backend->mailbox + total_of(&halo->sent) * words, to);
}

void halo_clear_ghosts(const Halo *halo, void *array, size_t item_size)
{
    const int32_t words = (int32_t)(item_size / sizeof(uint32_t));
    if (halo)
        RUN(halo->backend, unpack_halo, total_of(&halo->received) * words, halo->received_items, words, .to = array);
}

Status halo_exchange_on_host(const Halo *halo, int64_t values[], Error *err)
{
    SCRATCH(scratch);
    const int64_t sent = total_of(&halo->sent);
    int64_t *buffer = NULL;
    ALLOCATE(&scratch, buffer, sent + total_of(&halo->received));
    TRY(backend_finish(halo->backend, err));
    for (int64_t k = 0; k < sent; k++)
        buffer[k] = values[halo->sent.items[k]];
    post_messages(halo, (char *)buffer, sizeof *buffer);
    backend_wait_for_ranks(halo->backend);
    for (int64_t k = 0; k < total_of(&halo->received); k++)
        values[halo->received.items[k]] = buffer[sent + k];
    return backend_finish(halo->backend, err);
}

Status halo_mark_ghosts(const Halo *halo, int32_t count, Pool *pool, bool **is_ghost, Error *err)
{
    ALLOCATE(pool, *is_ghost, count);
    for (int32_t k = 0; k < halo_ghost_count(halo); k++)
        (*is_ghost)[halo->received.items[k]] = true;
    return STATUS_OK;
}
