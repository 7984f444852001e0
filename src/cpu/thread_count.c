#include "cpu/thread_count.h"

#include "cpu/cgroup.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Both are 0 until they are first needed. Threads that race to find them find the same. */
static atomic_int quota, unchosen_count;

int cpu_quota(void)
{
    if (quota == 0)
        quota = cgroup_cpu_quota("/proc/self/cgroup", "/proc/self/mountinfo");
    return quota;
}

void assume_cpu_quota(int processors)
{
    quota = processors;
}

/* OpenMP doesn't say whether its count was set, but left alone it is the number of processors. */
static int count_if_not_chosen(void)
{
    if (unchosen_count == 0) {
        const char *chosen = getenv("OMP_NUM_THREADS");
        unchosen_count = chosen && *chosen ? -1 : omp_get_num_procs();
    }
    return unchosen_count;
}

int available_threads(void)
{
    int count = omp_in_parallel() ? 1 : omp_get_max_threads();
    return count > 1 && count == count_if_not_chosen() && cpu_quota() < count ? cpu_quota() : count;
}
