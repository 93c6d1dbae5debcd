#include "solver/ranks/collectives.h"

static bool takes_part(const Backend *backend)
{
    return backend->ranks && backend->status == STATUS_OK;
}

static Status reduce(Ranks *ranks, Reduction reduction, double values[], int64_t count, Error *err)
{
    SCRATCH(scratch);
    double *all = NULL;
    ALLOCATE(&scratch, all, count * ranks->of.count);
    TRY(ranks_gather_to_all(ranks, values, count * (int64_t)sizeof *values, all, err));
    for (int64_t k = 0; k < count; k++) {
        values[k] = all[k];
        for (int64_t r = 1; r < ranks->of.count && !isnan(values[k]); r++)
            values[k] = reduce_pair(reduction, values[k], all[r * count + k]);
    }
    return STATUS_OK;
}

void ranks_reduce(Backend *backend, Reduction reduction, double values[], int64_t count)
{
    if (takes_part(backend) && count)
        backend->status = reduce(backend->ranks, reduction, values, count, &backend->failure);
    for (int64_t k = 0; k < count && backend->ranks && backend->status != STATUS_OK; k++)
        values[k] = NAN;
}

Status ranks_share_counts(Backend *backend, int32_t count, int32_t counts[], Error *err)
{
    if (takes_part(backend))
        backend->status = ranks_gather_to_all(backend->ranks, &count, sizeof count, counts, &backend->failure);
    return backend_finish(backend, err);
}

void ranks_tell(Backend *backend, void *bytes, int64_t size)
{
    if (takes_part(backend))
        backend->status = ranks_broadcast(backend->ranks, bytes, size, &backend->failure);
}

Status ranks_tell_status(Backend *backend, Status status, Error *err)
{
    ranks_tell(backend, &status, sizeof status);
    if (status != STATUS_OK)
        ranks_tell(backend, err, sizeof *err);
    return backend->ranks && backend->status != STATUS_OK ? backend_finish(backend, err) : status;
}

Status backend_trade(Backend *backend, const Parcel sent[], Pool *pool, Parcel **received, Error *err)
{
    TRY(backend_finish(backend, err));
    const Status status = ranks_trade(backend->ranks, sent, pool, received, err);
    if (status != STATUS_OK)
        backend_fail(backend, status, "%s", err->message);
    return status;
}

Status backend_collect(Backend *backend, Parcel own, Pool *pool, Parcel **received, Error *err)
{
    Parcel *sent = NULL;
    ALLOCATE(pool, sent, backend->ranks->of.count);
    sent[0] = own;
    TRY(backend_trade(backend, sent, pool, received, err));
    *received = ranks_leads(backend->ranks) ? *received : NULL;
    return STATUS_OK;
}

void backend_wait_for_ranks(Backend *backend)
{
    Error err;
    const Status status = ranks_wait(backend->ranks, &err);
    if (status != STATUS_OK)
        backend_fail(backend, status, "%s", err.message);
}
