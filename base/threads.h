/* How many threads to use. OpenMP's threads spin at a barrier, so one that has lost its core to another program holds
 * up all the rest for a time slice. A team therefore shrinks while its threads wait for cores, and tries now and then
 * to grow again. No result depends on its size. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <stdint.h>

/* OpenMP's default, within the cgroup's quota unless OMP_NUM_THREADS is set. */
int threads_by_default(void);

/* For the num_threads clause of every parallel region. It is at most omp_get_max_threads(). */
int team_size(void);

typedef struct {
    int missing;     /* the threads that it goes without */
    double patience; /* the seconds that it waited before it last grew */
    double grows_at, grown_at;
} Team;

/* What happened since the last look. */
typedef struct {
    double now, seconds;
    double waited; /* for a core, by all its threads together */
    int64_t regions;
} TeamLook;

void team_adapt(Team *team, int most, TeamLook look);

#endif
