/* What the files of the CUDA back end share. The queue's device is current whenever a slot is called. */
#ifndef CROUT_CUDA_RUNTIME_STREAM_H
#define CROUT_CUDA_RUNTIME_STREAM_H

#include "backend/backend.h"
#include "cuda/arch/target.h"

extern const backend cuda_backend;

/* The queue's current stream, and what the device offers under the queue's settings. */
const launch_target *cuda_target(queue *q);

/* Fails the queue with a sentence that ends in "while <doing>", unless `error` is success. Returns queue_ok. */
bool cuda_check(queue *q, cudaError_t error, const char *doing);
/* The same status and sentence, without a queue. */
crout_status cuda_failure(cudaError_t error, const char *doing);

/* The data sheet of a usable GPU. */
const gpu_card *cuda_card(int device);
/* Describes the current device, which is `device`. One whose kernels don't load is unusable from then on. */
crout_status cuda_probe(int device, launch_target *target);

#endif
