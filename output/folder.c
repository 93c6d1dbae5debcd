#include "output/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

void folder_sweep(const char *path, bool (*is_stale)(const char *name, const void *context), const void *context)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (is_stale(entry->d_name, context))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

static bool is_half_written(const char *name, const void *context)
{
    (void)context;
    return fnmatch("*" STAGED_SUFFIX, name, 0) == 0;
}

static Status fill_trial(FILE *stream, const void *context, Error *err)
{
    (void)context;
    (void)err;
    fputc('\n', stream);
    return STATUS_OK;
}

static Status check_room(const char *path, double bytes, Error *err)
{
    SCOPED(staging_release) Staging trial = {0};
    Path name;
    struct statvfs disk;
    TRY(path_join(path, "summary.json", &name, err));
    TRY(file_stage(&trial, name.text, fill_trial, NULL, err));
    if (statvfs(path, &disk) == 0 && disk.f_blocks && (double)disk.f_bfree * (double)disk.f_frsize < bytes)
        return FAIL(err, STATUS_MACHINE,
                    "the disk of %s has no space for the results: %.3g MB are free, and they need over %.3g", path,
                    (double)disk.f_bfree * (double)disk.f_frsize / 1e6, bytes / 1e6);
    return STATUS_OK;
}

/* The system drops the lock however the process ends. A file system that has no locks is used without. */
Status folder_open(const char *path, double bytes, Folder *folder, Error *err)
{
    Path name;
    TRY(folder_create(path, err));
    TRY(path_join(path, ".valence-lock", &name, err));
    folder->lock = open(name.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return FAIL(err, STATUS_MACHINE, "cannot write in the folder %s: %s", path, strerror(errno));
    folder->path = path;
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(err, STATUS_MACHINE,
                    "the output folder %s is in use by another run; wait for that, or choose another folder", path);
    folder_sweep(path, is_half_written, NULL);
    return check_room(path, bytes, err);
}

void folder_close(Folder *folder)
{
    if (folder->path)
        close(folder->lock);
    folder->path = NULL;
}
