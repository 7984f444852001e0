/* How many threads the library may use. */
#ifndef CROUT_CPU_THREAD_COUNT_H
#define CROUT_CPU_THREAD_COUNT_H

/* OpenMP's count for the calling thread, which is 1 inside a parallel region. Unless the user has chosen that count,
 * it is held to the CPU quota. */
int available_threads(void);

/* The processors' worth of time that this process may use, rounded up, or INT_MAX. It is read once. */
int cpu_quota(void);

/* For tests: from now on the quota is `processors`. */
void assume_cpu_quota(int processors);

#endif
