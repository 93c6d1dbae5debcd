/* METIS reseeds and draws on the process's rand(). It also sets handlers for SIGTERM and SIGABRT, and puts the old ones
 * back without their flags. A program that valence is a guest in must find all of them as it left them. */
#ifndef MESH_PARTITION_METIS_GUARD_H
#define MESH_PARTITION_METIS_GUARD_H

#include "base/pool.h"

#include <signal.h>

typedef struct {
    struct sigaction terminate, abort;
    sigset_t mask;
    char *random_state;
} HostState;

/* No other thread may enter until the state is restored. */
HostState metis_enter(void);
void metis_leave(const HostState *host);

/* For the rest of the scope. */
#define USING_METIS SCOPED(metis_leave) __attribute__((unused)) const HostState host_ = metis_enter()

#endif
