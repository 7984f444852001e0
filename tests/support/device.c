#include "support/device.h"
#include "support/case.h"
#include "support/runner.h"

#include <cuda_runtime_api.h>

enum { POOL_BYTES = 256 << 20, POOL_ALIGNMENT = 256 };

static char *pool;
static size_t pool_used;

static void must_succeed(cudaError_t error)
{
    if (error != cudaSuccess)
        abandon_case(cudaGetErrorString(error));
}

static void free_on_gpu(void *memory)
{
    must_succeed(cudaFree(memory));
}

static void return_to_pool(void *memory)
{
    pool_used = (size_t)((char *)memory - pool);
}

void *gpu_case_memory(size_t bytes)
{
    void *memory = NULL;
    /* A pool saves time, but would hide the ends of an operand from a sanitizer. */
    if (suite.size != CLASS_DEFAULT || bytes > POOL_BYTES - pool_used) {
        must_succeed(cudaMalloc(&memory, bytes ? bytes : 1));
        at_case_end(free_on_gpu, memory);
        return memory;
    }
    if (!pool) {
        must_succeed(cudaMalloc(&memory, POOL_BYTES));
        pool = memory;
    }
    memory = pool + pool_used;
    pool_used += (size_t)round_up((int64_t)bytes, POOL_ALIGNMENT);
    at_case_end(return_to_pool, memory);
    return memory;
}

void gpu_write(void *to, const void *from, size_t bytes)
{
    must_succeed(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice));
    must_succeed(cudaStreamSynchronize(NULL));
}

void gpu_read(void *to, const void *from, size_t bytes)
{
    must_succeed(cudaDeviceSynchronize());
    must_succeed(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
}

static void unpin(void *memory)
{
    (void)cudaHostUnregister(memory);
}

void gpu_pin_for_case(void *memory, size_t bytes)
{
    if (cudaHostRegister(memory, bytes, cudaHostRegisterDefault) != cudaSuccess)
        abandon_case("host memory could not be pinned");
    at_case_end(unpin, memory);
}

bool gpu_is_alive(void)
{
    return cudaDeviceSynchronize() == cudaSuccess;
}
