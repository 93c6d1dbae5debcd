#include "base/file.h"

#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the cause of a failure as errno does, or 0. */
static int read_piece(int file, char *bytes, int64_t start, int64_t end)
{
    while (start < end) {
        const ssize_t count = pread(file, bytes + start, (size_t)(end - start), start);
        if (count <= 0)
            return count < 0 ? errno : ENODATA;
        start += count;
    }
    return 0;
}

/* Copying a large file from the system's cache takes as long as parsing it, so the threads share that. */
static Status read_open_file(int file, const char *path, Pool *pool, FileContents *contents, Error *err)
{
    enum { PIECE = 16 << 20 };
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return FAIL(err, STATUS_BAD_INPUT, "cannot read %s: not a regular file", path);
    const int64_t size = facts.st_size;
    TRY(memory_require((double)size, path, err));
    ALLOCATE(pool, contents->bytes, size + 1);
    contents->size = (size_t)size;
    int failure = 0;
#pragma omp parallel for num_threads(team_size()) reduction(max : failure) if (size > PIECE)
    for (int64_t start = 0; start < size; start += PIECE) {
        const int cause = read_piece(file, contents->bytes, start, start + PIECE < size ? start + PIECE : size);
        failure = cause ? cause : failure;
    }
    return failure ? FAIL(err, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(failure)) : STATUS_OK;
}

Status file_read(const char *path, Pool *pool, FileContents *contents, Error *err)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must be refused, not waited for */
    if (file < 0)
        return FAIL(err, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    const Status status = read_open_file(file, path, pool, contents, err);
    close(file);
    return status;
}

const char *file_text(const FileContents *contents)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t length = strlen(byte_order_mark);
    return contents->bytes + (strncmp(contents->bytes, byte_order_mark, length) == 0 ? length : 0);
}

bool file_starts_with(const char *path, const char *start)
{
    char bytes[1024];
    const size_t length = strnlen(start, sizeof bytes);
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    const bool same = read_piece(file, bytes, 0, (int64_t)length) == 0 && memcmp(bytes, start, length) == 0;
    close(file);
    return same;
}

static Status write_failure(const char *path, Error *err)
{
    return FAIL(err, STATUS_MACHINE, "cannot write %s: %s", path, strerror(errno));
}

Status file_rename(const char *from, const char *to, Error *err)
{
    return rename(from, to) == 0 ? STATUS_OK : write_failure(to, err);
}

/* Named after the thread, since several processes or sessions may fill the kernel cache at once. */
Status staged_path(const Staging *staging, const char *path, Path *staged, Error *err)
{
    return path_format(staged, err, "%s.%ld" STAGED_SUFFIX, path, staging->thread);
}

Status file_stage(Staging *staging, const char *path, FileFiller fill, const void *context, Error *err)
{
    Path staged;
    struct stat facts;
    const char *copy = pool_copy_text(&staging->pool, path, strlen(path), err);
    if (!copy)
        return STATUS_MACHINE;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return FAIL(err, STATUS_MACHINE, "cannot write %s: a folder has that name", path);
    if (!staging->thread)
        staging->thread = gettid();
    TRY(staged_path(staging, path, &staged, err));
    APPEND(&staging->pool, staging->paths, copy);
    FILE *stream = fopen(staged.text, "wbe");
    if (!stream)
        return write_failure(path, err);
    Status status = fill(stream, context, err);
    if (status == STATUS_OK && (fflush(stream) != 0 || ferror(stream) || fsync(fileno(stream)) != 0))
        status = write_failure(path, err);
    return fclose(stream) == 0 || status != STATUS_OK ? status : write_failure(path, err);
}

Status staging_commit(Staging *staging, Error *err)
{
    for (int64_t k = 0; k < staging->paths.count; k++) {
        Path staged;
        TRY(staged_path(staging, staging->paths.items[k], &staged, err));
        TRY(file_rename(staged.text, staging->paths.items[k], err));
    }
    staging->paths.count = 0;
    return STATUS_OK;
}

void staging_release(Staging *staging)
{
    for (int64_t k = 0; k < staging->paths.count; k++) {
        Path staged;
        if (staged_path(staging, staging->paths.items[k], &staged, &(Error){0}) == STATUS_OK)
            unlink(staged.text);
    }
    pool_release(&staging->pool);
}

Status file_write(const char *path, FileFiller fill, const void *context, Error *err)
{
    SCOPED(staging_release) Staging staging = {0};
    TRY(file_stage(&staging, path, fill, context, err));
    return staging_commit(&staging, err);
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

Status path_format(Path *path, Error *err, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(path->text, sizeof path->text, format, values);
    va_end(values);
    return length < PATH_MAX ? STATUS_OK : FAIL(err, STATUS_BAD_INPUT, "the path %.200s... is too long", path->text);
}

Status path_join(const char *folder, const char *name, Path *path, Error *err)
{
    return path_format(path, err, "%s/%s", folder, name);
}

Status path_beside(const char *file, const char *name, Path *path, Error *err)
{
    const char *slash = strrchr(file, '/');
    const int kept = slash && name[0] != '/' ? (int)(slash - file) + 1 : 0;
    return path_format(path, err, "%.*s%s", kept, file, name);
}
