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

Record *archive_find(const Archive *archive, const char *name)
{
    FOR_EACH (Record, record, archive->records)
        if (strcmp(record->name, name) == 0)
            return record;
    return NULL;
}

static Status add_record(Archive *archive, const char *name, int64_t size, Error *err)
{
    char *bytes = NULL;
    const char *own_name = pool_copy_text(&archive->pool, name, strlen(name), err);
    ALLOCATE(&archive->pool, bytes, size);
    APPEND(&archive->pool, archive->records, (Record){own_name, bytes, size});
    return own_name ? STATUS_OK : STATUS_MACHINE;
}

void *archive_add(Archive *archive, const char *name, int64_t size)
{
    if (archive->status == STATUS_OK)
        archive->status = add_record(archive, name, size, &archive->failure);
    return archive->status == STATUS_OK ? archive->records.items[archive->records.count - 1].bytes : NULL;
}

void *archive_record(Archive *archive, const char *name, int64_t size)
{
    if (!archive->restores)
        return archive_add(archive, name, size);
    const Record *record = archive_find(archive, name);
    if (archive->status == STATUS_OK && (record ? record->size != size : !archive->is_older))
        archive->status = FAIL(&archive->failure, STATUS_BAD_INPUT, "its record '%s' does not fit the model", name);
    return archive->status == STATUS_OK && record ? record->bytes : NULL;
}

int64_t archive_count(Archive *archive, const char *name, int64_t count, int64_t size)
{
    const Record *record = archive_find(archive, name);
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
