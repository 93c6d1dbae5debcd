#include "base/file.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Status read_stream(FILE *stream, const char *path, Pool *pool, FileContents *contents, Error *err)
{
    struct stat facts;
    if (fstat(fileno(stream), &facts) != 0 || !S_ISREG(facts.st_mode))
        return FAIL(err, STATUS_BAD_INPUT, "cannot read %s: not a regular file", path);
    TRY(memory_require((double)facts.st_size, path, err));
    ALLOCATE(pool, contents->bytes, facts.st_size + 1);
    contents->size = fread(contents->bytes, 1, (size_t)facts.st_size, stream);
    if (ferror(stream))
        return FAIL(err, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    return STATUS_OK;
}

Status file_read(const char *path, Pool *pool, FileContents *contents, Error *err)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return FAIL(err, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    const Status status = read_stream(stream, path, pool, contents, err);
    fclose(stream);
    return status;
}

static Status write_failure(const char *path, Error *err)
{
    return FAIL(err, STATUS_MACHINE, "cannot write %s: %s", path, strerror(errno));
}

Status file_write(const char *path, FileFiller fill, const void *context, Error *err)
{
    char temporary[PATH_MAX + 32];
    snprintf(temporary, sizeof temporary, "%s.%ld.part", path, (long)getpid());
    FILE *stream = fopen(temporary, "wb");
    if (!stream)
        return write_failure(path, err);

    Status status = fill(stream, context, err);
    if (status == STATUS_OK && (fflush(stream) != 0 || ferror(stream) || fsync(fileno(stream)) != 0))
        status = write_failure(path, err);
    const bool closed = fclose(stream) == 0;
    if (status == STATUS_OK && (!closed || rename(temporary, path) != 0))
        status = write_failure(path, err);
    if (status != STATUS_OK)
        unlink(temporary);
    return status;
}

Status folder_create(const char *path, Error *err)
{
    /* With "/." at the end, a plain file of that name fails too. */
    Path partial;
    TRY(path_join(path, ".", &partial, err));
    for (char *slash = strchr(partial.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial.text, 0777) != 0 && errno != EEXIST)
            return FAIL(err, STATUS_MACHINE, "cannot create the folder %s: %s", path, strerror(errno));
        *slash = '/';
    }
    if (access(partial.text, W_OK | X_OK) != 0)
        return FAIL(err, STATUS_MACHINE, "cannot write in the folder %s: %s", path, strerror(errno));
    return STATUS_OK;
}

static Status check_length(int length, const char *name, Error *err)
{
    return length < PATH_MAX ? STATUS_OK : FAIL(err, STATUS_BAD_INPUT, "the path to %.200s is too long", name);
}

Status path_join(const char *folder, const char *name, Path *path, Error *err)
{
    return check_length(snprintf(path->text, sizeof path->text, "%s/%s", folder, name), name, err);
}

Status path_beside(const char *file, const char *name, Path *path, Error *err)
{
    const char *slash = strrchr(file, '/');
    const int kept = slash && name[0] != '/' ? (int)(slash - file) + 1 : 0;
    return check_length(snprintf(path->text, sizeof path->text, "%.*s%s", kept, file, name), name, err);
}
