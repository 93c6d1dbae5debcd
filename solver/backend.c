#include "solver/backend.h"

#include "solver/ranks/collectives.h"

#include <stdarg.h>
#include <stdio.h>

void backend_fail(Backend *backend, Status status, const char *format, ...)
{
    if (backend->status != STATUS_OK)
        return;
    backend->status = status;
    va_list values;
    va_start(values, format);
    vsnprintf(backend->failure.message, sizeof backend->failure.message, format, values);
    va_end(values);
}

Status backend_finish(Backend *backend, Error *err)
{
    if (backend->status == STATUS_OK)
        backend->operations->wait(backend);
    if (backend->status != STATUS_OK)
        *err = backend->failure;
    return backend->status;
}

void backend_copy(Backend *backend, void *to, const void *from, size_t bytes, Direction direction)
{
    if (backend->status == STATUS_OK && bytes)
        backend->operations->copy(backend, to, from, bytes, direction);
}

void backend_clear(Backend *backend, void *memory, size_t bytes)
{
    if (backend->status == STATUS_OK && bytes)
        backend->operations->clear(backend, memory, bytes);
}

double backend_run(Backend *backend, Kernel kernel, int64_t count, const void *arguments)
{
    if (backend->status != STATUS_OK)
        return NAN;
#define REDUCTION_ROW(name, Arguments, reduction) [KERNEL_##name] = {true, reduction},
    static const struct {
        bool reduces;
        Reduction reduction;
    } rows[KERNEL_COUNT] = {EACH_REDUCTION(REDUCTION_ROW)};
    double value = count ? backend->operations->run(backend, kernel, count, arguments) : 0;
    if (backend->ranks && rows[kernel].reduces)
        ranks_reduce(backend, rows[kernel].reduction, &value, 1);
    return value;
}

/* Ranks combine their values on the host. */
void backend_run_into(Backend *backend, Kernel kernel, int64_t count, const void *arguments, double *value)
{
    if (backend->status == STATUS_OK && backend->operations->run_into && count && !backend->ranks) {
        backend->operations->run_into(backend, kernel, count, arguments, value);
        return;
    }
    const double found = backend_run(backend, kernel, count, arguments);
    backend_copy(backend, value, &found, sizeof found, TO_BACKEND);
}

void backend_close(Backend **backend)
{
    if (*backend)
        (*backend)->operations->close(*backend);
    *backend = NULL;
}

void product_release(Product **product)
{
    if (*product)
        (*product)->release(*product);
    *product = NULL;
}
