/* The estimate by which CROUT_AUTO chooses between the CPU and a GPU. */
#ifndef CROUT_DISPATCH_COST_MODEL_H
#define CROUT_DISPATCH_COST_MODEL_H

#include "dispatch/job.h"

/* The kinds of work that have been timed. An operation takes the one that it resembles, or builds on it. */
cost_function cost_like_product, cost_like_substitution, cost_like_unchecked_factoring, cost_like_factoring,
    cost_like_inverse, cost_like_modular_factoring;

/* The speeds of the CPU's arithmetic, with the threads and the vectors that it has. */
device_speeds cpu_speeds(void);
/* The speed of copies between pageable host memory and this GPU. */
double staged_bytes_per_second(const device_speeds *gpu);

/* How much sooner a running GPU would finish a job on host data, copies counted, with at most `limit` bytes of its
 * memory. A limit of 0 is none. The result is 0 or less where the CPU is as fast. */
double seconds_saved_on_gpu(const job *j, bool checked, const device_speeds *gpu, size_t limit);

/* The thread's default GPU if that would finish the job first, its start-up counted, or else CROUT_CPU. */
int fastest_device(const crout_context *context, const job *j);

#endif
