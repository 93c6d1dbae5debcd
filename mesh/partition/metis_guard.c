#include "mesh/partition/metis_guard.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* glibc's rand() is random(), whose state can be exchanged. This one is of the default size. */
static int32_t own_random_state[32];

HostState metis_enter(void)
{
    HostState host = {0};
    sigset_t terminate;
    pthread_mutex_lock(&turn);
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &terminate, &host.mask); /* one that comes meanwhile waits for the host's handler */
    sigaction(SIGTERM, NULL, &host.terminate);
    sigaction(SIGABRT, NULL, &host.abort);
    host.random_state = initstate(1, (char *)own_random_state, sizeof own_random_state);
    return host;
}

void metis_leave(const HostState *host)
{
    setstate(host->random_state);
    sigaction(SIGTERM, &host->terminate, NULL);
    sigaction(SIGABRT, &host->abort, NULL);
    pthread_sigmask(SIG_SETMASK, &host->mask, NULL);
    pthread_mutex_unlock(&turn);
}
