/* What the back ends of all ranks do together, on the host. Without ranks each leaves its values as they are. A failure
 * is recorded in the back end, and one that has failed takes no part. Sums go in the order of the ranks. */
#ifndef SOLVER_RANKS_COLLECTIVES_H
#define SOLVER_RANKS_COLLECTIVES_H

#include "solver/backend.h"

void ranks_reduce(Backend *backend, Reduction reduction, double values[], int64_t count);

static inline double ranks_sum(Backend *backend, double value)
{
    ranks_reduce(backend, REDUCE_SUM, &value, 1);
    return value;
}

static inline double ranks_max(Backend *backend, double value)
{
    ranks_reduce(backend, REDUCE_MAX, &value, 1);
    return value;
}

static inline bool ranks_any(Backend *backend, bool holds)
{
    return ranks_max(backend, holds) > 0;
}

/* Each rank has a count, and gets those of all. */
Status ranks_share_counts(Backend *backend, int32_t count, int32_t counts[], Error *err);

/* Gives all ranks the leader's bytes. */
void ranks_tell(Backend *backend, void *bytes, int64_t size);
/* And the outcome of what the leader has done alone. */
Status ranks_tell_status(Backend *backend, Status status, Error *err);

/* As ranks_trade. */
Status backend_trade(Backend *backend, const Parcel sent[], Pool *pool, Parcel **received, Error *err);
/* The leader gets a parcel from each rank. The others get NULL. */
Status backend_collect(Backend *backend, Parcel own, Pool *pool, Parcel **received, Error *err);
/* Ends an exchange that ranks_send and ranks_receive have begun. */
void backend_wait_for_ranks(Backend *backend);

/* For the rest of the scope the back end's reductions are its own. */
typedef struct {
    Backend *backend;
    Ranks *ranks;
} Solitude;

static inline Solitude solitude_enter(Backend *backend)
{
    const Solitude solitude = {backend, backend->ranks};
    backend->ranks = NULL;
    return solitude;
}

static inline void solitude_leave(const Solitude *solitude)
{
    solitude->backend->ranks = solitude->ranks;
}

#define ALONE(backend) SCOPED(solitude_leave) __attribute__((unused)) const Solitude solitude_ = solitude_enter(backend)

#endif
