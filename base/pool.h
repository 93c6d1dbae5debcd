/* Checked allocation. Every array belongs to one Pool and is freed with it. Not for use inside threads. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct PoolBlock PoolBlock;
typedef struct {
    PoolBlock *first;
} Pool;

/* Zeroed memory, or NULL with the cause in `err`. The first is for free(), the second belongs to the pool. */
void *memory_allocate(int64_t count, size_t size, Error *err);
void *pool_allocate(Pool *pool, int64_t count, size_t size, Error *err);

/* For free() too, but not zeroed, and for any thread. */
void *memory_reserve(int64_t count, size_t size);

/* Makes room for `needed` entries, doubling `capacity` as required. New entries are not zeroed. */
void *pool_grow(Pool *pool, void *block, int64_t *capacity, int64_t needed, size_t size, Error *err);

char *pool_copy_text(Pool *pool, const char *text, size_t length, Error *err);
void pool_release(Pool *pool);

/* Refuses work that cannot fit before it starts, since Linux kills a process rather than fail malloc. */
Status memory_require(double bytes, const char *purpose, Error *err);

/* Calls `release` on a local variable when it goes out of scope, on every path. */
#define SCOPED(release) __attribute__((cleanup(release)))
#define SCRATCH(name) SCOPED(pool_release) Pool name = {0}

/* These three return from the calling function on failure, and need an `err` in scope. */
#define ALLOCATE(pool, array, count)                                           \
    do {                                                                       \
        (array) = pool_allocate(pool, (int64_t)(count), sizeof *(array), err); \
        if (!(array))                                                          \
            return STATUS_MACHINE;                                             \
    } while (0)

/* An object that outlives its maker, from the fields given. Its release function calls free(). */
#define CREATE(object, ...)                                   \
    do {                                                      \
        (object) = memory_allocate(1, sizeof *(object), err); \
        if (!(object))                                        \
            return STATUS_MACHINE;                            \
        *(object) = (__typeof__(*(object))){__VA_ARGS__};     \
    } while (0)

#define RESERVE(pool, array, capacity, needed)                                                \
    do {                                                                                      \
        if (!(array) || (needed) > (capacity)) {                                              \
            void *grown_ = pool_grow(pool, array, &(capacity), needed, sizeof *(array), err); \
            if (!grown_)                                                                      \
                return STATUS_MACHINE;                                                        \
            (array) = grown_;                                                                 \
        }                                                                                     \
    } while (0)

/* A growing array, and appending to it. */
#define LIST(Type)                                                    \
    struct {                                                          \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        int64_t count, capacity;                                      \
    }

#define APPEND(pool, list, ...)                                         \
    do {                                                                \
        RESERVE(pool, (list).items, (list).capacity, (list).count + 1); \
        (list).items[(list).count++] = (__VA_ARGS__);                   \
    } while (0)

/* An empty list may have no array, and C17 allows no arithmetic on NULL. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define FOR_EACH(Type, item, list) for (Type *item = (list).items; item && item < (list).items + (list).count; item++)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))

#endif
