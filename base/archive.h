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
    bool is_older; /* than some of the records, which then keep the values that they have */
    LIST(Record) records;
    Status status;
    Error failure;
} Archive;

void archive_release(Archive *archive);
Status archive_status(const Archive *archive, Error *err);

/* The bytes of a record: a new one to fill when saving, and otherwise the one to read, which must have this size.
 * NULL after a failure. Also NULL for one that an older archive lacks. */
void *archive_record(Archive *archive, const char *name, int64_t size);

/* NULL where there is none. */
Record *archive_find(const Archive *archive, const char *name);
/* Adds a record to one that is being restored, as a migration does. Returns its bytes. */
void *archive_add(Archive *archive, const char *name, int64_t size);

/* When restoring, how many items of `size` a record holds; when saving, `count`. */
int64_t archive_count(Archive *archive, const char *name, int64_t count, int64_t size);

void archive_bytes(Archive *archive, const char *name, void *bytes, int64_t size);

/* Every number is stored as a double, whatever its type in the program. */
double archive_number(Archive *archive, const char *name, double value);
#define EXCHANGE(archive, name, variable) \
    ((variable) = (__typeof__(variable))archive_number(archive, name, (double)(variable)))

/* Exchanges a LIST of plain numbers, or of structures that hold nothing but doubles. Returns on failure. */
#define EXCHANGE_LIST(archive, name, pool, list)                                                 \
    do {                                                                                         \
        (list).count = archive_count(archive, name, (list).count, sizeof *(list).items);         \
        RESERVE(pool, (list).items, (list).capacity, (list).count);                              \
        archive_bytes(archive, name, (list).items, (list).count *(int64_t)sizeof *(list).items); \
    } while (0)

#endif
