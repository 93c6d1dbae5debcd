#include "output/checkpoint.h"

#include "output/checkpoint_format1.h"

#include <string.h>
#include <zlib.h>

enum { FORMAT_VERSION = 2, NAME_BYTES = 56, ALIGNMENT = 8 };

typedef struct {
    char magic[16];
    uint32_t version, record_count;
} FileHeader;

typedef struct {
    char name[NAME_BYTES];
    int64_t size;
} RecordHeader;

static const FileHeader model_header = {"valence restart", FORMAT_VERSION, 0};

bool file_is_checkpoint(const char *path)
{
    return file_starts_with(path, model_header.magic);
}

static void put(FILE *stream, const void *bytes, size_t size, uLong *checksum)
{
    *checksum = crc32_z(*checksum, bytes, size);
    fwrite(bytes, 1, size, stream);
}

static Status fill_file(FILE *stream, const void *context, Error *err)
{
    static const char padding[ALIGNMENT] = {0};
    const Archive *archive = context;
    FileHeader header = model_header;
    uLong checksum = 0;
    (void)err;
    header.record_count = (uint32_t)archive->records.count;
    put(stream, &header, sizeof header, &checksum);
    for (int64_t r = 0; r < archive->records.count; r++) {
        const Record *record = &archive->records.items[r];
        RecordHeader own = {.size = record->size};
        snprintf(own.name, sizeof own.name, "%s", record->name);
        put(stream, &own, sizeof own, &checksum);
        put(stream, record->bytes, (size_t)record->size, &checksum);
        put(stream, padding, (size_t)(-record->size & (ALIGNMENT - 1)), &checksum);
    }
    fwrite(&(uint32_t){(uint32_t)checksum}, sizeof(uint32_t), 1, stream);
    return STATUS_OK;
}

Status checkpoint_write(const char *path, const Fingerprint *fingerprint, Archive *archive, Error *err)
{
    for (int k = 0; k < fingerprint->count; k++)
        archive_bytes(archive, fingerprint->parts[k].name, &(uint64_t){fingerprint->parts[k].digest}, sizeof(uint64_t));
    TRY(archive_status(archive, err));
    return file_write(path, fill_file, archive, err);
}

static Status list_records(const FileContents *file, Archive *archive, Error *err)
{
    const FileHeader *header = (const FileHeader *)file->bytes;
    const int64_t end = (int64_t)file->size - (int64_t)sizeof(uint32_t);
    uint32_t checksum = 0;
    if (end < (int64_t)sizeof *header || memcmp(header->magic, model_header.magic, sizeof header->magic) != 0)
        return FAIL(err, STATUS_BAD_INPUT, "it is damaged, or is not a checkpoint of valence");
    memcpy(&checksum, file->bytes + end, sizeof checksum);
    if (checksum != crc32_z(0, (const Bytef *)file->bytes, (size_t)end))
        return FAIL(err, STATUS_BAD_INPUT, "it is damaged or truncated: its checksum does not match");
    if (header->version > FORMAT_VERSION)
        return FAIL(err, STATUS_BAD_INPUT, "it has format version %u, and this valence reads up to %d", header->version,
                    FORMAT_VERSION);
    archive->is_older = header->version < FORMAT_VERSION;
    int64_t at = sizeof *header;
    for (uint32_t r = 0; r < header->record_count; r++) {
        const RecordHeader *own = (const RecordHeader *)(file->bytes + at);
        at += sizeof *own;
        if (at > end || own->size < 0 || own->size > end - at || own->name[NAME_BYTES - 1])
            return FAIL(err, STATUS_BAD_INPUT, "it is damaged: record %u does not fit in it", r);
        APPEND(&archive->pool, archive->records, (Record){own->name, file->bytes + at, own->size});
        at += DIVIDE_UP(own->size, ALIGNMENT) * ALIGNMENT;
    }
    return STATUS_OK;
}

static Status require_same_model(const Archive *archive, const Fingerprint *fingerprint, Error *err)
{
    for (int k = 0; k < fingerprint->count; k++) {
        const Record *record = archive_find(archive, fingerprint->parts[k].name);
        if (!record || record->size != sizeof(uint64_t) ||
            memcmp(record->bytes, &fingerprint->parts[k].digest, sizeof(uint64_t)) != 0)
            return FAIL(err, STATUS_BAD_INPUT, "it is from another model, which differs in its %s",
                        fingerprint->parts[k].name);
    }
    return STATUS_OK;
}

Status checkpoint_read(const char *path, const Job *job, const Fingerprint *fingerprint, const Problem *problem,
                       Archive *archive, Error *err)
{
    FileContents file = {0};
    archive->restores = true;
    TRY(file_read(path, &archive->pool, &file, err));
    TRY(list_records(&file, archive, err));
    if (!archive->is_older)
        return require_same_model(archive, fingerprint, err);
    const Fingerprint former = format1_fingerprint(job);
    TRY(require_same_model(archive, &former, err));
    return format1_migrate(problem, archive, err);
}
