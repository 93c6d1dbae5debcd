/* Back-end memory. As with a Pool, every array belongs to one Arena and is freed with it.
 * A failure gives NULL and is recorded in the back end. */
#ifndef SOLVER_ARENA_H
#define SOLVER_ARENA_H

#include "base/pool.h"
#include "solver/settings.h"

typedef struct Backend Backend;

typedef struct {
    Backend *backend;
    Pool pool;
    LIST(void *) blocks;
    int64_t bytes;
} Arena;

#define ARENA(name, owner) SCOPED(arena_release) Arena name = {.backend = (owner)}

void arena_release(Arena *arena);

/* Zeroed memory. */
void *arena_allocate(Arena *arena, int64_t count, size_t size);
void *arena_upload(Arena *arena, const void *values, int64_t count, size_t size);

/* Like an upload, but a back end on the host borrows the array, which must outlive its use. */
const void *arena_share(Arena *arena, const void *values, int64_t count, size_t size);

#define NEW_ARRAY(arena, array, count) ((array) = arena_allocate(arena, count, sizeof *(array)))
#define UPLOAD(arena, values, count) arena_upload(arena, values, count, sizeof *(values))
#define SHARE(arena, values, count) arena_share(arena, values, count, sizeof *(values))

static inline size_t precision_size(Precision precision)
{
    return precision == PRECISION_SINGLE ? sizeof(float) : sizeof(double);
}

/* Between doubles on the host and the working precision in the back end. */
void upload_reals(Backend *backend, Precision precision, void *to, const double *from, int64_t count);
void download_reals(Backend *backend, Precision precision, double *to, const void *from, int64_t count);
void *arena_upload_reals(Arena *arena, Precision precision, const double *values, int64_t count);

#endif
