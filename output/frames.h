/* The VTU files of a run, and the lists of them. Frames are numbered on through the load steps, and the last of each
 * step is its final state. */
#ifndef OUTPUT_FRAMES_H
#define OUTPUT_FRAMES_H

#include "base/archive.h"
#include "input/config/job.h"
#include "output/folder.h"

typedef struct {
    double number, time; /* NaN for modes, which have none */
} Frame;

typedef struct {
    Pool pool;
    const OutputSettings *output;
    Folder *folder;
    LIST(Frame) saved;
} Frames;

FrameName frames_file(const OutputSettings *output, int64_t number);

/* Refuses a run whose frames, result or history would take the place of a file that must be kept. */
Status frames_claim_files(const Model *model, const OutputSettings *output, Folder *folder, Error *err);

/* The .pvd file. The result is listed unless its time is NaN. */
Status frames_stage_collection(const Frames *frames, double result_time, Staging *staging, Error *err);

/* A frame that has gone since, or that another run has replaced, is not restored. */
Status frames_exchange(Frames *frames, Archive *archive, const Log *log, Error *err);

/* Those of an earlier run that this one has not replaced. */
Status frames_remove_stale_files(const Frames *frames, bool has_history, Error *err);

#endif
