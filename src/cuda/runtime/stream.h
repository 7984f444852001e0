/* What the files of the CUDA back end share. The queue's device is current whenever a slot is called. */
#ifndef CROUT_CUDA_RUNTIME_STREAM_H
#define CROUT_CUDA_RUNTIME_STREAM_H

#include "backend/backend.h"
#include "backend/transfer.h"
#include "cuda/arch/target.h"

extern const backend cuda_backend;

/* The current stream's stream, and what the device offers under the queue's settings. */
const launch_target *cuda_target(queue *q);

/* Fails the queue with a sentence that ends in "while <doing>", unless `error` is success. Returns queue_ok. */
bool cuda_check(queue *q, cudaError_t error, const char *doing);
/* The same status and sentence, without a queue. */
crout_status cuda_failure(cudaError_t error, const char *doing);

void cuda_finish(queue *q);
void cuda_signal(queue *q, int event);
void cuda_await(queue *q, int event);

/* What cuda_link has made so far. The main stream's stream is not among them. */
typedef struct link_resources {
    cudaStream_t streams[ROUTE_COUNT];
    cudaEvent_t events[LINK_EVENTS];
    scratch_slot pinned[PINNED_BUFFERS];
} link_resources;

link_resources *cuda_link_of(queue *q);
void cuda_close_link(queue *q);
bool cuda_is_pinned(const void *pointer);

/* Makes a device current until end_visit, which must follow even on an error. */
typedef struct visit {
    int device, came_from;
    enum cudaStreamCaptureMode capture_mode;
} visit;

cudaError_t visit_device(int device, visit *v);
void end_visit(visit *v);

#endif
