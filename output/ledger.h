/* The record of which files in an output folder are valence's own: .valence-files, with a line "DIGEST NAME" for each.
 * A line is added before its file takes that name, so a killed run leaves no file unrecorded. */
#ifndef OUTPUT_LEDGER_H
#define OUTPUT_LEDGER_H

#include "base/file.h"
#include "base/names.h"

typedef struct {
    const char *name;
    uint64_t digest;
    int32_t earlier; /* the entry of this name before it, or -1 */
} LedgerEntry;

typedef struct {
    Pool pool;
    const char *folder; /* borrowed */
    Path path;
    bool exists;
    Names names;          /* into `latest` */
    LIST(int32_t) latest; /* the last entry of each name */
    LIST(LedgerEntry) entries;
} Ledger;

Status ledger_open(const char *folder, Ledger *ledger, Error *err);
void ledger_release(Ledger *ledger);

/* Of the size and both ends of a file, so that a copy has the same; 0 unless it is a plain file. */
uint64_t file_digest(const char *path);

/* Whether the file of this name is as it was recorded. */
bool ledger_owns(const Ledger *ledger, const char *name);
/* The digest last recorded for it, or 0. */
uint64_t ledger_latest(const Ledger *ledger, const char *name);

/* Records the file at `path`, which has that name or is about to. */
Status ledger_add(Ledger *ledger, const char *name, const char *path, Error *err);
/* Drops the lines of files that have been replaced or removed. */
Status ledger_tidy(const Ledger *ledger, Error *err);

#endif
