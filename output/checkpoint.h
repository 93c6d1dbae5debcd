/* Checkpoint files. docs/runs.md gives their formats, all of which every later release must go on reading. */
#ifndef OUTPUT_CHECKPOINT_H
#define OUTPUT_CHECKPOINT_H

#include "output/fingerprint.h"
#include "solver/discrete/problem.h"

/* By its first bytes. */
bool file_is_checkpoint(const char *path);

Status checkpoint_write(const char *path, const Fingerprint *fingerprint, Archive *archive, Error *err);

/* Refuses a file that is damaged, from a later release or from another model. One of an older format is migrated. */
Status checkpoint_read(const char *path, const Job *job, const Fingerprint *fingerprint, const Problem *problem,
                       Archive *archive, Error *err);

#endif
