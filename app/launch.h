/* What the commands that solve have in common: the job, a back end, and the problem laid out for it. */
#ifndef APP_LAUNCH_H
#define APP_LAUNCH_H

#include "app/config/job.h"
#include "app/options.h"
#include "app/report/json.h"
#include "solver/analysis/problem.h"

typedef struct {
    Job job;
    Backend *backend;
    Problem problem;
    json_t *report; /* starts with the back end, the precision and the mesh */
    double read_seconds;
} Launch;

/* Loads the config, with the command line's choices over it. */
Status launch_load_job(const Options *options, const Log *log, Job *job, Error *err);

Status launch_open(const Options *options, const Log *log, Launch *launch, Error *err);
void launch_release(Launch *launch);

/* The first lines of a summary on the terminal. */
void launch_print(const Launch *launch);

#endif
