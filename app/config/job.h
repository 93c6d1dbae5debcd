/* From a config file to a checked model and the settings to solve it with. */
#ifndef APP_CONFIG_JOB_H
#define APP_CONFIG_JOB_H

#include "base/file.h"
#include "solver/model/model.h"
#include "solver/settings.h"

typedef struct {
    bool fields;
    Path directory; /* already resolved against the config file's folder */
} OutputSettings;

typedef struct {
    Model model;
    Settings settings;
    OutputSettings output;
} Job;

typedef struct {
    const char *path;
    const char *const *overrides; /* [override_count], the PATH=VALUE words of --set, applied in order */
    int override_count;
} JobSource;

/* Messages begin with "FILE:LINE: " or "--set WORD: ". A failure leaves the job zeroed. */
Status job_load(const JobSource *source, const Log *log, Job *job, Error *err);

/* Accepts a half-built or zeroed job. */
void job_release(Job *job);

#endif
