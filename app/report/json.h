/* Reports are Jansson objects. Its builders pass a NULL on, so one check at the end covers a whole report. */
#ifndef APP_REPORT_JSON_H
#define APP_REPORT_JSON_H

#include "base/error.h"

#include <jansson.h>

/* The left column of a summary on the terminal. */
#define LABEL "%-18s "

/* JSON has no infinity or NaN; those become null. */
json_t *report_number(double value);
json_t *report_numbers(const double values[], int count);

/* These take over `addition`, and on failure leave NULL in place of the report. */
void report_merge(json_t **report, json_t *addition);
void report_set(json_t **report, const char *name, json_t *addition);

void report_append(json_t **list, json_t *addition);

Status report_print(const json_t *report, Error *err);
Status report_save(const json_t *report, const char *path, Error *err);

#endif
