#include "output/ledger.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINE "%016" PRIx64 " %s\n"

uint64_t file_digest(const char *path)
{
    enum { END_BYTES = 32 << 10 };
    struct stat facts;
    char bytes[END_BYTES];
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0)
        return 0;
    uint64_t digest = fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) ? hash_mix((uint64_t)facts.st_size) | 1 : 0;
    for (int end = 0; end < 2 && digest; end++) {
        const ssize_t count = pread(file, bytes, END_BYTES, end ? MAX(0, facts.st_size - END_BYTES) : 0);
        digest = count < 0 ? 0 : hash_bytes(digest, bytes, (uint64_t)count) | 1;
    }
    close(file);
    return digest;
}

static Status remember(Ledger *ledger, const char *name, uint64_t digest, Error *err)
{
    LedgerEntry entry = {pool_copy_text(&ledger->pool, name, strlen(name), err), digest, -1};
    if (!entry.name)
        return STATUS_MACHINE;
    int32_t index = names_find(&ledger->names, name);
    if (index == NO_NAME) {
        index = (int32_t)ledger->latest.count;
        APPEND(&ledger->pool, ledger->latest, -1);
        TRY(names_add(&ledger->names, name, index, err));
    }
    entry.earlier = ledger->latest.items[index];
    ledger->latest.items[index] = (int32_t)ledger->entries.count;
    APPEND(&ledger->pool, ledger->entries, entry);
    return STATUS_OK;
}

Status ledger_open(const char *folder, Ledger *ledger, Error *err)
{
    SCRATCH(scratch);
    FileContents text = {0};
    ledger->folder = folder;
    TRY(path_join(folder, ".valence-files", &ledger->path, err));
    ledger->exists = access(ledger->path.text, F_OK) == 0;
    if (!ledger->exists)
        return STATUS_OK;
    TRY(file_read(ledger->path.text, &scratch, &text, err));
    char *rest = NULL;
    for (char *line = strtok_r(text.bytes, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        char *name = NULL;
        const uint64_t digest = strtoull(line, &name, 16);
        if (*name == ' ' && !strchr(name, '/'))
            TRY(remember(ledger, name + 1, digest, err));
    }
    return STATUS_OK;
}

void ledger_release(Ledger *ledger)
{
    names_release(&ledger->names);
    pool_release(&ledger->pool);
}

static uint64_t present_digest(const Ledger *ledger, const char *name)
{
    Path path;
    return path_join(ledger->folder, name, &path, &(Error){0}) == STATUS_OK ? file_digest(path.text) : 0;
}

static int32_t latest_entry(const Ledger *ledger, const char *name)
{
    const int32_t index = names_find(&ledger->names, name);
    return index == NO_NAME ? -1 : ledger->latest.items[index];
}

bool ledger_owns(const Ledger *ledger, const char *name)
{
    int32_t k = latest_entry(ledger, name);
    const uint64_t digest = k < 0 ? 0 : present_digest(ledger, name);
    while (k >= 0 && ledger->entries.items[k].digest != digest)
        k = ledger->entries.items[k].earlier;
    return digest && k >= 0;
}

uint64_t ledger_latest(const Ledger *ledger, const char *name)
{
    const int32_t k = latest_entry(ledger, name);
    return k < 0 ? 0 : ledger->entries.items[k].digest;
}

Status ledger_add(Ledger *ledger, const char *name, const char *path, Error *err)
{
    const uint64_t digest = file_digest(path);
    const int file = open(ledger->path.text, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    const bool written = file >= 0 && dprintf(file, LINE, digest, name) > 0 && fdatasync(file) == 0;
    const int cause = errno;
    if (file >= 0)
        close(file);
    return written ? remember(ledger, name, digest, err)
                   : FAIL(err, STATUS_MACHINE, "cannot write %s: %s", ledger->path.text, strerror(cause));
}

static Status fill_ledger(FILE *stream, const void *context, Error *err)
{
    const Ledger *ledger = context;
    (void)err;
    FOR_EACH (const int32_t, latest, ledger->latest) {
        const char *name = ledger->entries.items[*latest].name;
        if (ledger_owns(ledger, name))
            fprintf(stream, LINE, present_digest(ledger, name), name);
    }
    return STATUS_OK;
}

Status ledger_tidy(const Ledger *ledger, Error *err)
{
    return file_write(ledger->path.text, fill_ledger, ledger, err);
}
