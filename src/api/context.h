/* Contexts, and the queues that they keep. */
#ifndef CROUT_API_CONTEXT_H
#define CROUT_API_CONTEXT_H

#include "backend/transfer.h"
#include "cuda/cuda.h"

enum { CHECK_HOST_DATA = -1 };

struct crout_context {
    int device;
    int check;
    settings settings;
    size_t gpu_memory;
    void *newest_stream; /* the last that crout_set_stream was given */
    progress listener;
    unsigned long long calls;
    crout_statistics statistics;
    queue cpu;
    cuda_handle gpus[MAX_GPUS];
    int gpu_end;         /* the handles from here on have had neither a call nor a stream of their own */
    void *shared_stream; /* the last default stream that was set, which those handles will get */
    /* For tests: a CPU queue and its link, to which a context on the CPU stages its work as if to a GPU. */
    queue *stand_in;
    const transfer_primitives *stand_in_transfers;
};

/* The context itself or, for NULL, this thread's. Returns NULL, with the sentence set, if there's no memory for it. */
crout_context *context_or_default(crout_context *context);

/* The handle for a GPU that is there. */
cuda_handle *context_gpu(crout_context *context, int device);

/* CROUT_OK if `device` is CROUT_CPU or a GPU that is there. */
crout_status require_device(int device);

/* Readies the queue of a device that is there for one call. Unless this fails, context_leave must follow, which
 * releases the call's scratch memory and returns the queue's status. */
crout_status context_enter(crout_context *context, int device, queue **q);
crout_status context_leave(queue *q);

/* The status for a key from base/verdict.h, with the sentence set. */
crout_status explain_verdict(unsigned long long key, const char *matrix, bool in_batch);

/* Who listens to long work. The callback is NULL if nobody does. */
progress context_progress(crout_context *context);

/* For tests: see settings.shrunk_block. 0 goes back to normal. */
void context_shrink_blocks(crout_context *context, int64_t block);

#endif
