/* Named arrays of bytes. One function can both save a state to an archive and restore it, by exchanging each part.
 * The first failure is kept, and from then on nothing is exchanged. */
#ifndef BASE_ARCHIVE_H
#define BASE_ARCHIVE_H

#include "base/pool.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    void *bytes;
    int64_t size;
} Record;

typedef struct {
    Pool pool;
    bool restores;
    LIST(Record) records;
    Status status;
    Error failure;
} Archive;

void archive_release(Archive *archive);
Status archive_status(const Archive *archive, Error *err);

/* The bytes of a record: a new one to fill when saving, and otherwise the one to read, which must have this size.
 * NULL after a failure. The name is borrowed. */
void *archive_record(Archive *archive, const char *name, int64_t size);

/* Whether it is being restored, and is from a release that did not yet save this record. */
bool archive_lacks(const Archive *archive, const char *name);

/* When restoring, how many items of `size` a record holds; when saving, `count`. */
int64_t archive_count(Archive *archive, const char *name, int64_t count, int64_t size);

void archive_bytes(Archive *archive, const char *name, void *bytes, int64_t size);

/* Every number is stored as a double, whatever its type in the program. */
double archive_number(Archive *archive, const char *name, double value);
#define EXCHANGE(archive, name, variable) \
    ((variable) = (__typeof__(variable))archive_number(archive, name, (double)(variable)))
/* The same for a number that older checkpoints lack. It then keeps its value. */
#define EXCHANGE_IF_SAVED(archive, name, variable) \
    (archive_lacks(archive, name) ? (variable) : EXCHANGE(archive, name, variable))

/* Exchanges a LIST of plain numbers, or of structures that hold nothing but doubles. Returns on failure. */
#define EXCHANGE_LIST(archive, name, pool, list)                                                 \
    do {                                                                                         \
        (list).count = archive_count(archive, name, (list).count, sizeof *(list).items);         \
        RESERVE(pool, (list).items, (list).capacity, (list).count);                              \
        archive_bytes(archive, name, (list).items, (list).count *(int64_t)sizeof *(list).items); \
    } while (0)

#endif
