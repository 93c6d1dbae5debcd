/* From the ids of a file, which may be sparse, huge or unsorted, to indices. */
#ifndef MESH_IO_ID_TABLE_H
#define MESH_IO_ID_TABLE_H

#include "base/pool.h"

#include <stdbool.h>

typedef struct {
    int64_t id;
    int32_t index;
} IdEntry;

typedef struct {
    Pool pool;
    int32_t count;
    IdEntry *entries; /* by id, and then by index */
    int64_t lowest;
    bool counts_up; /* each id is the lowest plus its index, as in most files */
    int shift;      /* ids that agree but for this many low bits share a bucket */
    int32_t bucket_count, *bucket_start;
} IdTable;

/* The ids are the first members of `count` records of `stride` bytes. Replaces what the table held. */
Status id_table_build(IdTable *table, const void *records, size_t stride, int32_t count, Error *err);
void id_table_release(IdTable *table);

/* The place in `entries` of the first id that is at least this one; `count` if there is none. */
int32_t id_table_rank(const IdTable *table, int64_t id);

/* The first index with this id, or -1. */
static inline int32_t id_table_find(const IdTable *table, int64_t id)
{
    const uint64_t offset = (uint64_t)id - (uint64_t)table->lowest;
    if (table->counts_up)
        return offset < (uint64_t)table->count ? (int32_t)offset : -1;
    const int32_t rank = id_table_rank(table, id);
    return rank < table->count && table->entries[rank].id == id ? table->entries[rank].index : -1;
}

#endif
