#include "output/checkpoint.h"

#include "base/hash.h"

#include <string.h>
#include <zlib.h>

enum { FORMAT_VERSION = 1, NAME_BYTES = 56, ALIGNMENT = 8 };

typedef struct {
    char magic[16];
    uint32_t version, record_count;
} FileHeader;

typedef struct {
    char name[NAME_BYTES];
    int64_t size;
} RecordHeader;

static const FileHeader model_header = {"valence restart", FORMAT_VERSION, 0};

static uint64_t digest_nodes(const int32_t *nodes, int64_t count)
{
    uint64_t digest = 0;
    for (int64_t k = 0; k < count; k++)
        digest += hash_mix((uint64_t)nodes[k]);
    return digest;
}

/* What the names in the config have come to mean, in no order of the program's own. */
static uint64_t digest_members(const Model *model)
{
    const Mesh *mesh = &model->mesh;
    uint64_t digest = hash_bytes(0, model->material_of, (uint64_t)mesh->element_count * sizeof *model->material_of);
    for (int32_t n = 0; n < mesh->node_count; n++)
        for (int i = 0; i < 3; i++)
            if (model->dirichlet_of[n][i] != UNCONSTRAINED)
                digest += hash_mix(hash_mix(3 * (uint64_t)n + i) +
                                   (uint64_t)model->dirichlets.items[model->dirichlet_of[n][i]].reaction_set);
    for (int64_t l = 0; l < model->loads.count; l++) {
        const Load *load = &model->loads.items[l];
        digest = hash_mix(digest) + digest_nodes(load->nodes.items, load->nodes.count);
        for (int64_t f = 0; f < load->faces.count; f++) {
            int32_t nodes[MAX_SIDE_NODES];
            const int count = mesh_face_nodes(mesh, load->faces.items[f], nodes);
            digest += digest_nodes(nodes, count);
        }
    }
    return digest;
}

Fingerprint fingerprint_of(const Job *job)
{
    const Mesh *mesh = &job->model.mesh;
    const uint64_t nodes = hash_bytes(0, mesh->coords, (uint64_t)mesh->node_count * sizeof *mesh->coords);
    Fingerprint fingerprint = {
        {"mesh"}, {hash_bytes(nodes, mesh->element_nodes, sizeof(int32_t) * mesh->first_node[mesh->element_count])}};
    for (int k = 0; k < DIGESTED_KEY_COUNT; k++) {
        fingerprint.names[1 + k] = digested_keys[k];
        fingerprint.digests[1 + k] = job->digests[k];
    }
    fingerprint.names[1 + DIGESTED_KEY_COUNT] = "sets";
    fingerprint.digests[1 + DIGESTED_KEY_COUNT] = digest_members(&job->model);
    return fingerprint;
}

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
    for (int k = 0; k < COUNT_OF(fingerprint->names); k++)
        archive_bytes(archive, fingerprint->names[k], &(uint64_t){fingerprint->digests[k]}, sizeof(uint64_t));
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

static Status read_file(const char *path, const Fingerprint *fingerprint, Archive *archive, Error *err)
{
    FileContents file = {0};
    archive->restores = true;
    TRY(file_read(path, &archive->pool, &file, err));
    TRY(list_records(&file, archive, err));
    for (int k = 0; k < COUNT_OF(fingerprint->names); k++) {
        uint64_t digest = 0;
        archive_bytes(archive, fingerprint->names[k], &digest, sizeof digest);
        TRY(archive_status(archive, err));
        if (digest != fingerprint->digests[k])
            return FAIL(err, STATUS_BAD_INPUT, "it is from another model, which differs in its %s",
                        fingerprint->names[k]);
    }
    return STATUS_OK;
}

Status checkpoint_read(const char *path, const Fingerprint *fingerprint, Archive *archive, Error *err)
{
    return error_locate(err, read_file(path, fingerprint, archive, err), "cannot restart from the checkpoint %s", path);
}
