#include "base/grouping.h"

#include "base/hash.h"
#include "base/threads.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FEWEST_ITEMS_FOR_THREADS = 1 << 15, LONGEST_INSERTION_SORT = 96 };

int64_t starts_from_lengths(int32_t *values, int32_t count)
{
    int64_t total = 0;
    for (int32_t i = 0; i < count; i++) {
        const int32_t length = values[i];
        values[i] = (int32_t)total;
        total += length;
    }
    values[count] = (int32_t)total;
    return total;
}

/* Each thread reads all keys and handles one range of them: stable, and without atomics. */
static void visit_keys(const int32_t *keys, int32_t item_count, int32_t key_count, int32_t *cursor, int32_t *items)
{
#pragma omp parallel num_threads(team_size()) if (item_count > FEWEST_ITEMS_FOR_THREADS)
    {
        /* Ranges are whole cache lines of the cursors. */
        const uint32_t width = (uint32_t)DIVIDE_UP(key_count, 16 * omp_get_num_threads()) * 16;
        const uint32_t first = width * (uint32_t)omp_get_thread_num();
        for (int32_t i = 0; i < item_count && first < (uint32_t)key_count; i++) {
            if ((uint32_t)keys[i] - first >= width)
                continue;
            const int32_t position = cursor[keys[i]]++;
            if (items)
                items[position] = i;
        }
    }
}

Status group_by_key(const int32_t *keys, int32_t item_count, int32_t key_count, Pool *pool, Lists *lists, Error *err)
{
    lists->count = key_count;
    ALLOCATE(pool, lists->start, key_count + 2);
    /* Filling moves each cursor from its list's start to its end, which is the next list's start. */
    int32_t *cursor = lists->start + 1;
    visit_keys(keys, item_count, key_count, cursor, NULL);
    const int64_t total = starts_from_lengths(cursor, key_count);
    ALLOCATE(pool, lists->items, total);
    visit_keys(keys, item_count, key_count, cursor, lists->items);
    return STATUS_OK;
}

/* Returns the table entry of keys[i], having lowered it to i + 1. Zero marks a free entry. */
static uint32_t claim_entry(_Atomic int32_t *table, uint32_t mask, const WideKey *keys, int32_t i)
{
    const WideKey key = keys[i];
    for (uint32_t entry = (uint32_t)hash_mix(hash_mix(key.high) ^ key.low) & mask;; entry = (entry + 1) & mask) {
        int32_t held = atomic_load(&table[entry]);
        while (!held || (keys[held - 1].high == key.high && keys[held - 1].low == key.low))
            if ((held && held <= i) || atomic_compare_exchange_weak(&table[entry], &held, i + 1))
                return entry;
    }
}

Status find_first_equal(const WideKey *keys, int32_t count, int32_t *first, Error *err)
{
    SCRATCH(scratch);
    int64_t size = 16;
    while (size < (int64_t)count * 3 / 2)
        size *= 2;
    _Atomic int32_t *table = NULL;
    ALLOCATE(&scratch, table, size);
#pragma omp parallel num_threads(team_size()) if (count > FEWEST_ITEMS_FOR_THREADS)
    {
#pragma omp for
        for (int32_t i = 0; i < count; i++)
            first[i] = (int32_t)claim_entry(table, (uint32_t)(size - 1), keys, i);
#pragma omp for
        for (int32_t i = 0; i < count; i++)
            first[i] = atomic_load(&table[(uint32_t)first[i]]) - 1;
    }
    return STATUS_OK;
}

static int compare_integers(const void *a, const void *b)
{
    const int32_t left = *(const int32_t *)a;
    const int32_t right = *(const int32_t *)b;
    return (left > right) - (left < right);
}

void sort_integers(int32_t *values, int32_t count)
{
    if (count > LONGEST_INSERTION_SORT) {
        qsort(values, (size_t)count, sizeof *values, compare_integers);
        return;
    }
    for (int32_t i = 1; i < count; i++) {
        const int32_t value = values[i];
        int32_t j = i;
        for (; j > 0 && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
}

int32_t sort_unique(int32_t *values, int32_t count)
{
    sort_integers(values, count);
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++)
        if (!kept || values[i] != values[kept - 1])
            values[kept++] = values[i];
    return kept;
}

/* A parent is always a lower member of the same set, so one that is out of date still leads to the root. */
static int32_t parent_of(const int32_t *parent, int32_t member)
{
    return __atomic_load_n(&parent[member], __ATOMIC_RELAXED);
}

int32_t union_find_root(int32_t *parent, int32_t member)
{
    for (;;) {
        const int32_t above = parent_of(parent, member);
        const int32_t further = parent_of(parent, above);
        if (above == further)
            return above;
        __atomic_store_n(&parent[member], further, __ATOMIC_RELAXED);
        member = further;
    }
}

void union_find_join(int32_t *parent, int32_t a, int32_t b)
{
    for (;;) {
        a = union_find_root(parent, a);
        b = union_find_root(parent, b);
        if (a == b || __sync_bool_compare_and_swap(&parent[MAX(a, b)], MAX(a, b), MIN(a, b)))
            return;
    }
}
