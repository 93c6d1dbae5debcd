/* Going back to the last accepted state after a step has failed, to try one of half the length. Explicit and implicit
 * procedures share it. */
#ifndef SOLVER_PROCEDURES_CUTBACK_H
#define SOLVER_PROCEDURES_CUTBACK_H

#include "solver/discrete/state.h"

typedef struct {
    Snapshot accepted;
    int halvings, most_halvings; /* the procedure lowers the first as it recovers */
} Cutback;

static inline void cutback_accept(Cutback *cutback, const State *state)
{
    snapshot_take(&cutback->accepted, state);
}

/* Restores the state. Returns whether the step may be halved once more, and then counts that. */
static inline bool cutback_retry(Cutback *cutback, State *state)
{
    snapshot_restore(&cutback->accepted, state);
    if (cutback->halvings == cutback->most_halvings)
        return false;
    cutback->halvings++;
    return true;
}

#endif
