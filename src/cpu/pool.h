/* The library's worker threads.
 *
 * OpenMP says how many there may be, but they are not its threads: its parallel regions wait for every member and spin
 * without yielding, which costs milliseconds a call next to the threads of a BLAS, and they don't survive a fork. */
#ifndef CROUT_CPU_POOL_H
#define CROUT_CPU_POOL_H

#include "cpu/thread_count.h"

#include <stdbool.h>
#include <stdint.h>

/* `thread` is below the number of threads asked for, and no two running tasks share it. */
typedef void task_body(const void *data, int64_t task, int thread);

/* Starts the tasks in order, and returns when all are done. The caller works too, and alone if no worker comes.
 * Once the caller's watch has been cancelled, no more tasks start. */
void run_tasks(int threads, int64_t count, task_body *body, const void *data);
/* The same in any order. A task goes to the same thread as last time, whose cache may still hold its data, unless
 * another has finished its own sooner. */
void run_independent_tasks(int threads, int64_t count, task_body *body, const void *data);

/* A worker has this much memory of its own, aligned for any vector. Thread 0 is the caller, which has none. */
enum { WORKER_BYTES = 1 << 20 };
void *worker_memory(void);

/* For a task that needs the outcome of an earlier one. Returns false if the work has been cancelled instead. */
bool wait_until_at_least(_Atomic int64_t *counter, int64_t least);

#endif
