/* The command line. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include "base/pool.h"

#include <stdbool.h>

typedef enum { COMMAND_RUN, COMMAND_COMPARE, COMMAND_VALIDATE, COMMAND_CHECK, COMMAND_INFO, COMMAND_COUNT } Command;
typedef enum { BACKEND_AUTO, BACKEND_CPU, BACKEND_GPU, BACKEND_COUNT } BackendChoice;
typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV } Format;

enum { NOT_CHOSEN = -1 };

/* The texts are borrowed from argv. */
typedef struct {
    Pool pool;
    bool help, version, quiet;
    Command command;
    const char *path;
    BackendChoice backend;
    int strategy, precision; /* or NOT_CHOSEN */
    int threads;             /* 0 for OpenMP's default */
    const char *output;
    LIST(const char *) overrides;
    Format format;
} Options;

extern const char usage_text[];

Status options_parse(int argc, char **argv, Options *options, Error *err);
void options_release(Options *options);

#endif
