/* Reports are Jansson objects. Its builders pass a NULL on, so one check at the end covers a whole report. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "base/file.h"

#include <jansson.h>

/* JSON has no infinity or NaN; those become null. */
json_t *report_number(double value);
json_t *report_numbers(const double values[], int count);

/* These take over `addition`, and on failure leave NULL in place of the report. */
void report_merge(json_t **report, json_t *addition);
void report_set(json_t **report, const char *name, json_t *addition);

void report_append(json_t **list, json_t *addition);

Status report_stage(const json_t *report, const char *path, Staging *staging, Error *err);

#endif
