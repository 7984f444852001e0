/* Choosing the number of threads for one case. */
#ifndef CROUT_TESTS_CPU_USE_THREADS_H
#define CROUT_TESTS_CPU_USE_THREADS_H

#include "cpu/thread_count.h"
#include "support/case.h"

#include <limits.h>
#include <omp.h>

enum { MANY_THREADS = 7 };

static inline void restore_threads(void *before)
{
    omp_set_num_threads(((int *)before)[0]);
    assume_cpu_quota(((int *)before)[1]);
}

/* The quota is lifted too, since it would hold if `count` happened to be the number of processors. */
static inline void use_threads(int count)
{
    int *before = case_memory(2 * sizeof *before);
    before[0] = omp_get_max_threads();
    before[1] = cpu_quota();
    at_case_end(restore_threads, before);
    omp_set_num_threads(count);
    assume_cpu_quota(INT_MAX);
}

#endif
