#include "base/pool.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GIB 1073741824.0

static void *out_of_memory(int64_t count, size_t size, Error *err)
{
    error_format(err, "out of memory: cannot allocate %.3g GiB", (double)count * (double)size / GIB);
    return NULL;
}

static bool reserve_entry(Pool *pool)
{
    if (pool->count < pool->capacity)
        return true;
    const size_t capacity = pool->capacity ? 2 * pool->capacity : 16;
    void **blocks = realloc(pool->blocks, capacity * sizeof *blocks);
    if (!blocks)
        return false;
    pool->blocks = blocks;
    pool->capacity = capacity;
    return true;
}

/* Page faults otherwise take most of the time spent in preparing a large mesh. Only a hint. */
static void prefer_huge_pages(char *block, size_t bytes)
{
    const size_t huge_page = (size_t)2 << 20;
    if (bytes < 2 * huge_page)
        return;
    const size_t skipped = huge_page - (uintptr_t)block % huge_page;
    (void)madvise(block + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

void *memory_allocate(int64_t count, size_t size, Error *err)
{
    void *block = count >= 0 ? calloc(count ? (size_t)count : 1, size) : NULL;
    if (!block)
        return out_of_memory(count, size, err);
    prefer_huge_pages(block, (size_t)count * size);
    return block;
}

void *pool_allocate(Pool *pool, int64_t count, size_t size, Error *err)
{
    void *block = reserve_entry(pool) ? memory_allocate(count, size, err) : out_of_memory(count, size, err);
    if (block)
        pool->blocks[pool->count++] = block;
    return block;
}

void *pool_grow(Pool *pool, void *block, int64_t *capacity, int64_t needed, size_t size, Error *err)
{
    const int64_t count = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *grown = NULL;
    if (block) {
        size_t entry = pool->count - 1;
        while (pool->blocks[entry] != block)
            entry--;
        grown = reallocarray(block, (size_t)count, size);
        if (!grown)
            return out_of_memory(count, size, err);
        pool->blocks[entry] = grown;
    } else {
        grown = pool_allocate(pool, count, size, err);
    }
    if (grown)
        *capacity = count;
    return grown;
}

char *pool_copy_text(Pool *pool, const char *text, size_t length, Error *err)
{
    char *copy = pool_allocate(pool, (int64_t)length + 1, 1, err);
    return copy ? memcpy(copy, text, length) : NULL;
}

void pool_release(Pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(pool->blocks[i]);
    free(pool->blocks);
    *pool = (Pool){0};
}

Status memory_require(double bytes, const char *purpose, Error *err)
{
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes <= installed)
        return STATUS_OK;
    return FAIL(err, STATUS_MACHINE, "%s needs about %.3g GiB of memory; this machine has %.3g GiB", purpose,
                bytes / GIB, installed / GIB);
}
