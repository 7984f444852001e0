/* For a job that has to run on the CPU, because its kept factors are in host memory. */
#ifndef CROUT_API_HOST_COPIES_H
#define CROUT_API_HOST_COPIES_H

#include "api/job.h"

/* Runs the job as run_job does, but on host copies of the operands that are on a GPU. */
crout_status run_on_host_copies(crout_context *context, job *j);

#endif
