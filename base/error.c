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

static void send_message(void (*receive)(void *, const char *), void *context, const char *format, va_list values)
{
    if (!receive)
        return;
    Error text;
    vsnprintf(text.message, sizeof text.message, format, values);
    receive(context, text.message);
}

void log_warning(const Log *log, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    send_message(log->warn, log->context, format, values);
    va_end(values);
}

void log_progress(const Log *log, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    send_message(log->progress, log->context, format, values);
    va_end(values);
}
