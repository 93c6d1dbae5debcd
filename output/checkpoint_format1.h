/* Checkpoints of format 1, which release 0.1 wrote. */
#ifndef OUTPUT_CHECKPOINT_FORMAT1_H
#define OUTPUT_CHECKPOINT_FORMAT1_H

#include "output/fingerprint.h"
#include "solver/discrete/problem.h"

/* It is of the config's keys. */
Fingerprint format1_fingerprint(const Job *job);

/* Adds the records of format 2 that follow from its own. The others start afresh. */
Status format1_migrate(const Problem *problem, Archive *archive, Error *err);

#endif
