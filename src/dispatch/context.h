/* A context's insides: its settings, and a queue for each device that it has used. */
#ifndef CROUT_DISPATCH_CONTEXT_H
#define CROUT_DISPATCH_CONTEXT_H

#include "backend/transfer.h"
#include "cuda/cuda.h"

/* The default of CROUT_SETTING_CHECK. */
enum { CHECK_HOST_DATA = -1 };

struct crout_context {
    int device;
    int check;
    settings settings;
    size_t gpu_memory;
    crout_allocator allocator; /* all zeros if there is none */
    void *newest_stream;       /* the last that crout_set_stream was given */
    progress listener;
    unsigned long long calls;
    crout_statistics statistics;
    unsigned methods; /* of the last operation */
    queue cpu;
    cuda_handle gpus[MAX_GPUS];
    int gpu_end;         /* the handles from here on have had neither a call nor a stream of their own */
    void *shared_stream; /* the last default stream that was set, which those handles will get */
    /* For tests: a CPU queue and its transfers, to which a context on the CPU stages its work as if to a GPU. */
    queue *stand_in;
    const transfer_primitives *stand_in_transfers;
};

/* The handle for a GPU that crout can use. */
cuda_handle *context_gpu(crout_context *context, int device);

/* Readies the queue of a device for one call. Unless this fails, context_leave must follow, which
 * releases the call's scratch memory and returns the queue's status. */
crout_status context_enter(crout_context *context, int device, queue **q);
crout_status context_leave(queue *q);

#endif
