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

const runtime_primitives cuda_runtime = {
    .allocate = allocate,
    .release = release,
    .read_back = cuda_read_back,
    .finish = cuda_finish,
    .signal = cuda_signal,
    .await = cuda_await,
};
