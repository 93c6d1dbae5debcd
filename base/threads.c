#include "base/threads.h"

#include "base/cgroup.h"
#include "base/clock.h"
#include "base/portable.h"

#include <fcntl.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double seconds_between_looks = 0.01;

int threads_by_default(void)
{
    const int most = omp_get_max_threads();
    return getenv("OMP_NUM_THREADS") ? most : (int)fmin(most, fmax(1, round(cgroup_allowance().cores)));
}

void team_adapt(Team *team, int most, TeamLook look)
{
    static const double least_waiting = 0.3; /* threads; one that shares its core waits half the time */
    static const double long_region = 0.05;  /* beside which a time slice does not matter */
    static const double least_patience = 0.05;
    static const double most_patience = 3.2;
    const int size = MAX(1, most - team->missing);
    const double waiting = look.waited / look.seconds;
    if (size > 1 && waiting > least_waiting && look.seconds < long_region * (double)look.regions) {
        const bool was_rash = look.now < team->grown_at + 10 * seconds_between_looks;
        team->patience = fmax(least_patience, was_rash ? fmin(4 * team->patience, most_patience) : team->patience / 2);
        team->missing = most - MAX(1, size - (int)ceil(2 * waiting));
        team->grows_at = look.now + team->patience;
        team->grown_at = 0;
    } else if (team->missing && look.now >= team->grows_at) {
        team->missing = MAX(0, most - 2 * size);
        team->grown_at = look.now;
        team->grows_at = look.now + 3 * seconds_between_looks;
    }
}

/* Since this thread last asked. It is the second number of schedstat, in nanoseconds; 0 where the kernel keeps none. */
static double take_seconds_waited(void)
{
    static _Thread_local long long before;
    char text[96] = "";
    const int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const long long total =
        read(file, text, sizeof text - 1) > 0 ? strtoll(text + strcspn(text, " "), NULL, 10) : before;
    const long long waited = total - before;
    before = total;
    close(file);
    return 1e-9 * (double)waited;
}

int team_size(void)
{
    static _Thread_local Team team;
    static _Thread_local TeamLook last;
    const int most = omp_get_max_threads();
    if (most == 1 || omp_in_parallel())
        return 1;
    if (clock_seconds() >= last.now + seconds_between_looks) {
        double waited = 0;
        /* The first look only takes the time that this thread waited before valence was called. */
#pragma omp parallel num_threads(last.now > 0 ? MAX(1, most - team.missing) : 1) reduction(+ : waited)
        waited += take_seconds_waited();
        const double after = clock_seconds();
        if (most > omp_get_num_procs()) /* the user's own wish */
            team = (Team){0};
        else if (last.now > 0)
            team_adapt(&team, most, (TeamLook){after, after - last.now, waited, last.regions});
        last = (TeamLook){.now = after};
    }
    last.regions++;
    return MAX(1, most - team.missing);
}
