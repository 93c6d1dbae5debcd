#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The time since `*start`, which then moves to now. */
static inline double clock_lap(double *start)
{
    const double before = *start;
    *start = clock_seconds();
    return *start - before;
}

#endif
