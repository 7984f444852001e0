/* The GPU's primitives for memory and ordering. */
#include "cuda/primitives.h"
#include "cuda/runtime/queue.h"

/* Returns whether there was anything to free. */
static bool trim_capturer(queue *q)
{
    if (!q->capturing)
        return false;
    queue *capturer = &own(q)->capturer->base;
    size_t held_before = capturer->scratch.held;
    scratch_trim(capturer);
    return capturer->scratch.held < held_before;
}

static void *allocate(queue *q, size_t bytes)
{
    void *memory = NULL;
    cudaError_t error = allocate_on_current_device(&memory, bytes);
    /* The call that warmed up for a capture has left the context as much scratch memory as the graph needs. */
    if (error == cudaErrorMemoryAllocation && trim_capturer(q))
        error = allocate_on_current_device(&memory, bytes);
    if (error != cudaErrorMemoryAllocation)
        cuda_check(q, error, "allocating");
    return memory;
}

static void release(queue *q, void *memory)
{
    if (!own(q)->is_orphaned)
        cuda_check(q, cudaFree(memory), "freeing memory");
}

/* This also runs once the queue has failed. */
static void order_streams(queue *q, stream_role first, stream_role then)
{
    cuda_queue *c = own(q);
    if (first == then)
        return;
    cuda_check(q, cudaEventRecord(c->lending, c->streams[first]), "ordering streams");
    cuda_check(q, cudaStreamWaitEvent(c->streams[then], c->lending, 0), "ordering streams");
}

static void give_back(queue *q, void *memory, size_t bytes, stream_role user)
{
    const crout_allocator *lender = q->scratch.lender;
    order_streams(q, user, STREAM_MAIN);
    /* A call that is cut short may not have joined its side streams, which use the main one's memory too. */
    for (int role = STREAM_SOON; role < STREAM_COUNT && !queue_ok(q); role++)
        order_streams(q, role, STREAM_MAIN);
    lender->release(memory, bytes, q->device, own(q)->streams[STREAM_MAIN], lender->user_data);
}

/* The lender knows only the caller's stream, in which earlier work may still be using the memory. */
static void *borrow(queue *q, size_t bytes)
{
    const crout_allocator *lender = q->scratch.lender;
    void *memory = lender->allocate(bytes, q->device, own(q)->streams[STREAM_MAIN], lender->user_data);
    if ((uintptr_t)memory % SLOT_STEP != 0) {
        give_back(q, memory, bytes, STREAM_MAIN);
        queue_fail(q, CROUT_BAD_ARGUMENT, "the allocator gave memory that isn't aligned to %d bytes", SLOT_STEP);
        return NULL;
    }
    if (memory)
        order_streams(q, STREAM_MAIN, q->stream);
    return memory;
}

const runtime_primitives cuda_runtime = {
    .allocate = allocate,
    .release = release,
    .borrow = borrow,
    .give_back = give_back,
    .read_back = cuda_read_back,
    .finish = cuda_finish,
    .signal = cuda_signal,
    .await = cuda_await,
};
