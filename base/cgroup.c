#include "base/cgroup.h"

#include "base/file.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The number at this place in a file of one line. "max", a negative one and a missing one are no limit. */
static double read_limit(const char *folder, const char *name, int place)
{
    Path path;
    char line[128] = "";
    FILE *stream = path_join(folder, name, &path, &(Error){0}) == STATUS_OK ? fopen(path.text, "re") : NULL;
    if (!stream)
        return INFINITY;
    const bool has_line = fgets(line, sizeof line, stream);
    fclose(stream);
    const long long value = has_line ? strtoll(line + (place ? strcspn(line, " ") : 0), NULL, 10) : 0;
    return value > 0 ? (double)value : INFINITY;
}

/* A limit on any ancestor holds too. In a container the mount may start at the group itself, whose own path then
 * leads nowhere. */
static void tighten(const char *mount, const char *group, Allowance *allowance)
{
    Path folder;
    if (path_format(&folder, &(Error){0}, "%s%s/", mount, group) != STATUS_OK)
        return;
    for (char *slash = NULL; (slash = strrchr(folder.text + strlen(mount), '/'));) {
        *slash = '\0';
        const char *at = folder.text;
        const double bytes = fmin(read_limit(at, "memory.max", 0), read_limit(at, "memory.limit_in_bytes", 0));
        const double quota = fmin(read_limit(at, "cpu.max", 0), read_limit(at, "cpu.cfs_quota_us", 0));
        const double period = fmin(read_limit(at, "cpu.max", 1), read_limit(at, "cpu.cfs_period_us", 0));
        allowance->bytes = fmin(allowance->bytes, bytes);
        if (isfinite(period))
            allowance->cores = fmin(allowance->cores, quota / period);
    }
}

/* Each line is "NUMBER:CONTROLLERS:PATH". Version 2 names no controllers; version 1 mounts each list by its name. */
Allowance cgroup_read(const char *membership, const char *mounts)
{
    Allowance allowance = {INFINITY, INFINITY};
    Path line;
    FILE *stream = fopen(membership, "re");
    if (!stream)
        return allowance;
    while (fgets(line.text, sizeof line.text, stream)) {
        char *rest = line.text;
        Path mount;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group && (!*controllers || strstr(controllers, "cpu") || strstr(controllers, "memory")) &&
            path_join(mounts, controllers, &mount, &(Error){0}) == STATUS_OK)
            tighten(mount.text, group, &allowance);
    }
    fclose(stream);
    return allowance;
}

static Allowance own_allowance;

static void read_own(void)
{
    own_allowance = cgroup_read("/proc/self/cgroup", "/sys/fs/cgroup");
}

Allowance cgroup_allowance(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_own);
    return own_allowance;
}
