/* A model solved on test_backend. */
#ifndef TESTS_SUPPORT_RUNS_H
#define TESTS_SUPPORT_RUNS_H

#include "solver/results/results.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

typedef struct {
    Status status;
    Fixture fixture;
    Solution solution;
    Results results;
} Run;

void start_run(Run *run, const char *config, const char *const overrides[]);
void run_release(Run *run);

#define RUN_MODEL(name, config, ...)    \
    SCOPED(run_release) Run name = {0}; \
    start_run(&(name), config, WORDS(__VA_ARGS__))

void expect_failure(const char *config, const char *const overrides[], Status status, const char *cause);
void expect_valid(const char *config, const char *const overrides[]);

#endif
