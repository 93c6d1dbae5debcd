/* Checkpoint files. docs/runs.md gives their format, which every later release must go on reading. */
#ifndef OUTPUT_CHECKPOINT_H
#define OUTPUT_CHECKPOINT_H

#include "base/archive.h"
#include "input/config/job.h"

/* A digest for each part of a model, so that a refusal can name the one that differs. */
typedef struct {
    const char *names[DIGESTED_KEY_COUNT + 2];
    uint64_t digests[DIGESTED_KEY_COUNT + 2];
} Fingerprint;

Fingerprint fingerprint_of(const Job *job);

/* By its first bytes. */
bool file_is_checkpoint(const char *path);

Status checkpoint_write(const char *path, const Fingerprint *fingerprint, Archive *archive, Error *err);

/* Refuses a file that is damaged, from a later release or from another model. */
Status checkpoint_read(const char *path, const Fingerprint *fingerprint, Archive *archive, Error *err);

#endif
