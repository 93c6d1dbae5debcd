#include "base/pool.h"

#include "base/cgroup.h"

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

/* Stands before each array of a pool, so that one can move without a search. */
struct PoolBlock {
    _Alignas(max_align_t) PoolBlock *previous;
    PoolBlock *next;
};

/* Page faults otherwise take most of the time spent in preparing a large mesh. Only a hint. It covers whole pages,
 * since a mapping that is split cannot grow in place. */
static void prefer_huge_pages(char *block, size_t bytes)
{
    if (bytes < (size_t)4 << 20)
        return;
    const size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise(block - before, before + bytes, MADV_HUGEPAGE);
}

void *memory_allocate(int64_t count, size_t size, Error *err)
{
    void *block = count >= 0 ? calloc(count ? (size_t)count : 1, size) : NULL;
    if (!block)
        return out_of_memory(count, size, err);
    prefer_huge_pages(block, (size_t)count * size);
    return block;
}

void *memory_reserve(int64_t count, size_t size)
{
    void *block = reallocarray(NULL, count ? (size_t)count : 1, size);
    if (block)
        prefer_huge_pages(block, (size_t)count * size);
    return block;
}

/* `array` may be NULL, and the new one is then zeroed. */
static void *resize(Pool *pool, void *array, int64_t count, size_t size, Error *err)
{
    size_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return out_of_memory(count, size, err);
    bytes += sizeof(PoolBlock);
    PoolBlock *block = array ? realloc((PoolBlock *)array - 1, bytes) : calloc(bytes, 1);
    if (!block)
        return out_of_memory(count, size, err);
    prefer_huge_pages((char *)block, bytes);
    if (!array)
        block->next = pool->first;
    if (block->previous)
        block->previous->next = block;
    else
        pool->first = block;
    if (block->next)
        block->next->previous = block;
    return block + 1;
}

void *pool_allocate(Pool *pool, int64_t count, size_t size, Error *err)
{
    return resize(pool, NULL, count, size, err);
}

void *pool_grow(Pool *pool, void *block, int64_t *capacity, int64_t needed, size_t size, Error *err)
{
    const int64_t count = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *grown = resize(pool, block, count, size, err);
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
    while (pool->first) {
        PoolBlock *block = pool->first;
        pool->first = block->next;
        free(block);
    }
}

Status memory_require(double bytes, const char *purpose, Error *err)
{
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double allowed = cgroup_allowance().bytes;
    if (bytes <= installed && bytes <= allowed)
        return STATUS_OK;
    if (allowed < installed)
        return FAIL(
            err, STATUS_MACHINE,
            "%s needs about %.3g GiB of memory; the container or job that it runs in (its cgroup) allows %.3g GiB",
            purpose, bytes / GIB, allowed / GIB);
    return FAIL(err, STATUS_MACHINE, "%s needs about %.3g GiB of memory; this machine has %.3g GiB", purpose,
                bytes / GIB, installed / GIB);
}
