#include "output/json.h"

#include <math.h>

json_t *report_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *report_numbers(const double values[], int count)
{
    json_t *array = json_array();
    for (int k = 0; k < count; k++)
        if (json_array_append_new(array, report_number(values[k])) != 0) {
            json_decref(array);
            return NULL;
        }
    return array;
}

void report_merge(json_t **report, json_t *addition)
{
    if (json_object_update_new(*report, addition) != 0) {
        json_decref(*report);
        *report = NULL;
    }
}

void report_set(json_t **report, const char *name, json_t *addition)
{
    report_merge(report, json_pack("{so}", name, addition));
}

static Status write_report(FILE *stream, const void *report, Error *err)
{
    if (json_dumpf(report, stream, JSON_INDENT(2)) != 0 && !ferror(stream))
        return FAIL(err, STATUS_MACHINE, "out of memory for the report");
    fputc('\n', stream);
    return STATUS_OK;
}

void report_append(json_t **list, json_t *addition)
{
    if (json_array_append_new(*list, addition) == 0)
        return;
    json_decref(*list);
    *list = NULL;
}

Status report_stage(const json_t *report, const char *path, Staging *staging, Error *err)
{
    return file_stage(staging, path, write_report, report, err);
}
