/* What a run calls its files. */
#ifndef OUTPUT_NAMES_H
#define OUTPUT_NAMES_H

#define SUMMARY_FILE "summary.json"
#define REPORT_FILE "report.html"
#define SERIES_FILE "history.csv"
#define RESULT_FILE "result.vtu"
#define COLLECTION_FILE "result.pvd"
#define CHECKPOINT_FILE "checkpoint.bin"
#define OLD_CHECKPOINT_FILE CHECKPOINT_FILE ".old"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    char text[32];
} FrameName;

static inline FrameName frame_name(int64_t number)
{
    FrameName name;
    snprintf(name.text, sizeof name.text, "frame_%04lld.vtu", (long long)number);
    return name;
}

/* The final state of a load step that another follows. They count from 1. */
static inline FrameName load_step_file_name(int64_t number)
{
    FrameName name;
    snprintf(name.text, sizeof name.text, "step_%lld.vtu", (long long)number);
    return name;
}

#endif
