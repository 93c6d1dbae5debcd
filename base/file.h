#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/pool.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    char *bytes; /* [size + 1], ends in a zero byte */
    size_t size;
} FileContents;

Status file_read(const char *path, Pool *pool, FileContents *contents, Error *err);
/* Past the mark that Notepad puts at the start. */
const char *file_text(const FileContents *contents);
/* False too where it is no plain file. At most 1 kB is compared. */
bool file_starts_with(const char *path, const char *start);

/* Files that are written under temporary names and then renamed together, so that each appears whole or not at all,
 * and a failure leaves all their predecessors. */
typedef struct {
    Pool pool;
    LIST(const char *) paths;
    long thread; /* the first that staged a file; any may go on after it */
} Staging;

#define STAGED_SUFFIX ".valence-part"

/* `fill` need not check its writes: the stream's error flag is checked afterwards. */
typedef Status (*FileFiller)(FILE *stream, const void *context, Error *err);
Status file_stage(Staging *staging, const char *path, FileFiller fill, const void *context, Error *err);
Status staging_commit(Staging *staging, Error *err);
/* Removes what has not been committed. */
void staging_release(Staging *staging);

/* All that for one file. */
Status file_write(const char *path, FileFiller fill, const void *context, Error *err);
Status file_rename(const char *from, const char *to, Error *err);

/* Creates the folder and its parents, and checks that it can be written to. */
Status folder_create(const char *path, Error *err);

typedef struct {
    char text[PATH_MAX];
} Path;

Status path_format(Path *path, Error *err, const char *format, ...) PRINTF_LIKE(3);
Status path_join(const char *folder, const char *name, Path *path, Error *err);

/* Where that file is staged. */
Status staged_path(const Staging *staging, const char *path, Path *staged, Error *err);

/* Resolves `name` relative to the folder that holds `file`. */
Status path_beside(const char *file, const char *name, Path *path, Error *err);

#endif
