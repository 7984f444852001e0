/* The GPU's primitives for memory and ordering. */
#include "cuda/primitives.h"
#include "base/memory.h"
#include "cuda/cuda.h"
#include "cuda/runtime/stream.h"

static void *allocate(queue *q, size_t bytes)
{
    void *memory = NULL;
    cudaError_t error = allocation_allowed() ? cudaMalloc(&memory, bytes) : cudaErrorMemoryAllocation;
    if (error == cudaErrorMemoryAllocation)
        (void)cudaGetLastError();
    else
        cuda_check(q, error, "allocating");
    return error == cudaSuccess ? memory : NULL;
}

static void release(queue *q, void *memory)
{
    cuda_check(q, cudaFree(memory), "freeing memory");
}

static void read_back(queue *q, void *to, const void *from, size_t bytes)
{
    cuda_transfer(q, to, from, bytes);
    cuda_finish(q);
}

const runtime_primitives cuda_runtime = {
    .allocate = allocate,
    .release = release,
    .read_back = read_back,
    .finish = cuda_finish,
    .signal = cuda_signal,
    .await = cuda_await,
};
