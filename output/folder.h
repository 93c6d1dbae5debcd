/* The output folder, held by one run at a time. */
#ifndef OUTPUT_FOLDER_H
#define OUTPUT_FOLDER_H

#include "base/file.h"

typedef struct {
    const char *path; /* borrowed; NULL unless the folder is held */
    int lock;
} Folder;

/* Creates and locks it, checks that it takes writes and has so many bytes free, and clears what a killed run left. */
Status folder_open(const char *path, double bytes, Folder *folder, Error *err);
void folder_close(Folder *folder);

/* Removes the files whose names `is_stale` accepts. */
void folder_sweep(const char *path, bool (*is_stale)(const char *name, const void *context), const void *context);

#endif
