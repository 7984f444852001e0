/* The CPU quota of Linux's control groups, by which containers are limited. */
#ifndef CROUT_CPU_CGROUP_H
#define CROUT_CPU_CGROUP_H

/* The tightest quota of a process's group and those above it, in version 1 or 2, as processors rounded up. It is
 * INT_MAX if there is none, or none can be read. The files have the forms of /proc/self/cgroup and mountinfo. */
int cgroup_cpu_quota(const char *groups_file, const char *mounts_file);

#endif
