/* The limits that a container or a batch system puts on this process, by cgroups of either version. */
#ifndef BASE_CGROUP_H
#define BASE_CGROUP_H

/* Infinite where there is none. */
typedef struct {
    double bytes, cores;
} Allowance;

/* Read once. */
Allowance cgroup_allowance(void);

/* From a file like /proc/self/cgroup, and the folder that the controllers are mounted in. */
Allowance cgroup_read(const char *membership, const char *mounts);

#endif
