#include "base/archive.h"

#include <string.h>

void archive_release(Archive *archive)
{
    pool_release(&archive->pool);
    *archive = (Archive){0};
}

Status archive_status(const Archive *archive, Error *err)
{
    return archive->status == STATUS_OK ? STATUS_OK : FAIL(err, archive->status, "%s", archive->failure.message);
}

static const Record *find_record(const Archive *archive, const char *name)
{
    for (int64_t r = 0; r < archive->records.count; r++)
        if (strcmp(archive->records.items[r].name, name) == 0)
            return &archive->records.items[r];
    return NULL;
}

bool archive_lacks(const Archive *archive, const char *name)
{
    return archive->restores && !find_record(archive, name);
}

static Status add_record(Archive *archive, const char *name, int64_t size, Error *err)
{
    char *bytes = NULL;
    ALLOCATE(&archive->pool, bytes, size);
    APPEND(&archive->pool, archive->records, (Record){name, bytes, size});
    return STATUS_OK;
}

void *archive_record(Archive *archive, const char *name, int64_t size)
{
    if (archive->status == STATUS_OK && !archive->restores)
        archive->status = add_record(archive, name, size, &archive->failure);
    const Record *record = find_record(archive, name);
    if (archive->status == STATUS_OK && (!record || record->size != size))
        archive->status = FAIL(&archive->failure, STATUS_BAD_INPUT, "its record '%s' does not fit the model", name);
    return archive->status == STATUS_OK ? record->bytes : NULL;
}

int64_t archive_count(Archive *archive, const char *name, int64_t count, int64_t size)
{
    const Record *record = find_record(archive, name);
    return !archive->restores ? count : record ? record->size / size : 0;
}

void archive_bytes(Archive *archive, const char *name, void *bytes, int64_t size)
{
    void *record = archive_record(archive, name, size);
    if (record && size)
        memcpy(archive->restores ? bytes : record, archive->restores ? record : bytes, (size_t)size);
}

double archive_number(Archive *archive, const char *name, double value)
{
    archive_bytes(archive, name, &value, sizeof value);
    return value;
}
