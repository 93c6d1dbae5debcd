#include "output/folder.h"

#include "output/adoption.h"
#include "output/checkpoint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static void remove_half_written(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (fnmatch("*" STAGED_SUFFIX, entry->d_name, 0) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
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
    TRY(path_join(path, SUMMARY_FILE, &name, err));
    TRY(file_stage(&trial, name.text, fill_trial, NULL, err));
    if (statvfs(path, &disk) == 0 && disk.f_blocks && (double)disk.f_bfree * (double)disk.f_frsize < bytes)
        return FAIL(err, STATUS_MACHINE,
                    "the disk of %s has no space for the results: %.3g MB are free, and they need over %.3g", path,
                    (double)disk.f_bfree * (double)disk.f_frsize / 1e6, bytes / 1e6);
    return STATUS_OK;
}

/* The system drops the lock however the process ends. A file system that has no locks is used without. */
Status folder_open(const char *path, const char *input, double bytes, Folder *folder, Error *err)
{
    Path name;
    TRY(folder_create(path, err));
    TRY(path_join(path, ".valence-lock", &name, err));
    const bool was_used = access(name.text, F_OK) == 0;
    *folder = (Folder){.input = input, .turn = PTHREAD_MUTEX_INITIALIZER};
    folder->lock = open(name.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return FAIL(err, STATUS_MACHINE, "cannot write in the folder %s: %s", path, strerror(errno));
    folder->path = path;
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(err, STATUS_MACHINE,
                    "the output folder %s is in use by another run; wait for that, or choose another folder", path);
    remove_half_written(path);
    TRY(check_room(path, bytes, err));
    TRY(ledger_open(path, &folder->ledger, err));
    return folder->ledger.exists ? STATUS_OK : ledger_adopt(&folder->ledger, was_used, err);
}

void folder_close(Folder *folder)
{
    if (folder->path)
        close(folder->lock);
    ledger_release(&folder->ledger);
    folder->path = NULL;
}

static bool is_same_file(const char *path, const char *input_path)
{
    struct stat own;
    struct stat input;
    return lstat(path, &own) == 0 && stat(input_path, &input) == 0 && own.st_ino == input.st_ino &&
           own.st_dev == input.st_dev;
}

static bool is_input(const Folder *folder, const char *path)
{
    for (int64_t k = 0; k < folder->more_input_count; k++)
        if (is_same_file(path, folder->more_inputs[k].text))
            return true;
    return is_same_file(path, folder->input);
}

/* Users move checkpoints between folders, so those are known by their content. */
Status folder_claim(Folder *folder, const char *name, Error *err)
{
    Path path;
    struct stat facts;
    TRY(path_join(folder->path, name, &path, err));
    if (lstat(path.text, &facts) != 0)
        return STATUS_OK;
    if (S_ISDIR(facts.st_mode))
        return FAIL(err, STATUS_MACHINE, "cannot write %s: a folder has that name", path.text);
    if (is_input(folder, path.text))
        return FAIL(err, STATUS_BAD_INPUT,
                    "the run would overwrite its own mesh, %s; move that, or choose another output folder", path.text);
    const bool is_checkpoint = strcmp(name, CHECKPOINT_FILE) == 0 || strcmp(name, OLD_CHECKPOINT_FILE) == 0;
    if (is_checkpoint ? file_is_checkpoint(path.text) : ledger_owns(&folder->ledger, name))
        return STATUS_OK;
    return FAIL(err, STATUS_BAD_INPUT,
                "the run would overwrite %s, which valence did not write or which has been changed since; move it, or "
                "choose another output folder",
                path.text);
}

static void remove_if_own(const Folder *folder, const char *name)
{
    Path path;
    if (ledger_owns(&folder->ledger, name) && path_join(folder->path, name, &path, &(Error){0}) == STATUS_OK &&
        !is_input(folder, path.text))
        unlink(path.text);
}

static Status commit(Folder *folder, Staging *staging, bool takes_over, Error *err)
{
    static const char *const results[] = {SUMMARY_FILE, REPORT_FILE, COLLECTION_FILE, SERIES_FILE, RESULT_FILE};
    FOR_EACH (const char *const, path, staging->paths) {
        Path staged;
        const char *name = strrchr(*path, '/') + 1;
        TRY(folder_claim(folder, name, err));
        TRY(staged_path(staging, *path, &staged, err));
        TRY(ledger_add(&folder->ledger, name, staged.text, err));
    }
    if (takes_over && staging->paths.count && !folder->is_taken_over) {
        for (int k = 0; k < COUNT_OF(results); k++)
            remove_if_own(folder, results[k]);
        folder->is_taken_over = true;
    }
    return staging_commit(staging, err);
}

static Status commit_in_turn(Folder *folder, Staging *staging, bool takes_over, Error *err)
{
    pthread_mutex_lock(&folder->turn);
    const Status status = commit(folder, staging, takes_over, err);
    pthread_mutex_unlock(&folder->turn);
    return status;
}

Status folder_commit(Folder *folder, Staging *staging, Error *err)
{
    return commit_in_turn(folder, staging, false, err);
}

Status folder_commit_progress(Folder *folder, Staging *staging, Error *err)
{
    return commit_in_turn(folder, staging, true, err);
}

Status folder_sweep(Folder *folder, bool (*is_stale)(const char *name, const void *context), const void *context,
                    Error *err)
{
    const Ledger *ledger = &folder->ledger;
    FOR_EACH (const int32_t, latest, ledger->latest)
        if (is_stale(ledger->entries.items[*latest].name, context))
            remove_if_own(folder, ledger->entries.items[*latest].name);
    return ledger_tidy(ledger, err);
}
