/* What the files of the CUDA back end share. The queue's device is current whenever a slot is called. */
#ifndef CROUT_CUDA_STREAM_H
#define CROUT_CUDA_STREAM_H

#include "backend.h"
#include "cuda/kernels/target.h"

/* The current lane's stream, and what the device offers under the queue's settings. */
const launch_target *cuda_target(queue *q);

/* Fails the queue with a sentence that ends in "while <doing>", unless `error` is success. Returns queue_ok. */
bool cuda_check(queue *q, cudaError_t error, const char *doing);

#endif
