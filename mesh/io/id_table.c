#include "mesh/io/id_table.h"

#include "base/grouping.h"

#include <stdlib.h>

void id_table_release(IdTable *table)
{
    pool_release(&table->pool);
    *table = (IdTable){0};
}

static int compare_entries(const void *a, const void *b)
{
    const IdEntry *left = a;
    const IdEntry *right = b;
    return left->id == right->id ? left->index - right->index : left->id < right->id ? -1 : 1;
}

static uint64_t bucket_of(const IdTable *table, int64_t id)
{
    return ((uint64_t)id - (uint64_t)table->lowest) >> table->shift;
}

Status id_table_build(IdTable *table, const void *records, size_t stride, int32_t count, Error *err)
{
    id_table_release(table);
    if (!count)
        return STATUS_OK;
    ALLOCATE(&table->pool, table->entries, count);
    IdEntry *entries = table->entries;
    bool rising = true;
    for (int32_t k = 0; k < count; k++) {
        entries[k] = (IdEntry){*(const int64_t *)((const char *)records + k * stride), k};
        rising = rising && (k == 0 || entries[k - 1].id < entries[k].id);
    }
    if (!rising)
        qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    table->lowest = entries[0].id;
    const bool counts_up = rising && bucket_of(table, entries[count - 1].id) == (uint64_t)count - 1;
    while (bucket_of(table, entries[count - 1].id) > (uint64_t)count)
        table->shift++;
    table->bucket_count = (int32_t)bucket_of(table, entries[count - 1].id) + 1;
    ALLOCATE(&table->pool, table->bucket_start, table->bucket_count + 1);
    for (int32_t k = 0; k < count; k++)
        table->bucket_start[bucket_of(table, entries[k].id)]++;
    starts_from_lengths(table->bucket_start, table->bucket_count);
    table->count = count;
    table->counts_up = counts_up;
    return STATUS_OK;
}

int32_t id_table_rank(const IdTable *table, int64_t id)
{
    if (id <= table->lowest)
        return 0;
    const uint64_t bucket = bucket_of(table, id);
    if (bucket >= (uint64_t)table->bucket_count)
        return table->count;
    int32_t low = table->bucket_start[bucket];
    for (int32_t high = table->bucket_start[bucket + 1]; low < high;) {
        const int32_t middle = low + (high - low) / 2;
        if (table->entries[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
