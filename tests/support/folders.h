/* Runs that write to a folder within the scratch folder. */
#ifndef TESTS_SUPPORT_FOLDERS_H
#define TESTS_SUPPORT_FOLDERS_H

#include "tests/support/support.h"

#include <valence.h>

/* One of tests/checkpoints. */
const char *config_of(const char *name);
const char *within(const char *folder, const char *name);

/* Restarts, and stops at the given report of progress; a negative one never comes. */
valence_status run_until(const char *config, const char *backend, const char *folder, const char *const changes[],
                         int report);
#define RUN_WHOLE(config, folder, ...) OK((Status)run_until(config, test_backend->name, folder, WORDS(__VA_ARGS__), -1))

json_t *summary_in(const char *folder);
double result_in(const char *folder, const char *path);

/* 0 where there is no such file. */
ino_t identity_of(const char *path);

#endif
