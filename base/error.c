#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(Error *err, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
}

void error_append(Error *err, const char *format, ...)
{
    const size_t used = strlen(err->message);
    va_list values;
    va_start(values, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, values);
    va_end(values);
}

Status error_locate(Error *err, Status status, const char *format, ...)
{
    if (status == STATUS_OK)
        return status;
    const Error cause = *err;
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    error_append(err, ": %s", cause.message);
    return status;
}

void log_warning(const Log *log, const char *format, ...)
{
    Error text;
    va_list values;
    va_start(values, format);
    vsnprintf(text.message, sizeof text.message, format, values);
    va_end(values);
    if (log->warn)
        log->warn(log->context, text.message);
}

Status log_progress(const Log *log, Progress progress, Error *err, const char *format, ...)
{
    char detail[128];
    va_list values;
    va_start(values, format);
    vsnprintf(detail, sizeof detail, format, values);
    va_end(values);
    if (log->progress && log->progress(log->context, progress, detail))
        return FAIL(err, STATUS_STOPPED, "stopped after %s %lld", progress.noun, (long long)progress.done);
    return STATUS_OK;
}

void log_residual(const Log *log, double residual)
{
    if (log->residual)
        log->residual(log->context, residual);
}
