#include "gpu.h"
#include "case.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

static cudaStream_t stream;
static cudaEvent_t started, ended;

void gpu_require(int error, const char *doing)
{
    if (error != cudaSuccess)
        give_up("%s while %s", cudaGetErrorString((cudaError_t)error), doing);
}

bool gpu_present(void)
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

void gpu_describe(void)
{
    struct cudaDeviceProp device;
    int driver = 0;
    gpu_require(cudaGetDeviceProperties(&device, 0), "describing the GPU");
    gpu_require(cudaDriverGetVersion(&driver), "describing the driver");
    printf("# device: %s\n", device.name);
    printf("# driver: for CUDA %d.%d\n", driver / 1000, driver % 1000 / 10);
    printf("# toolkit: CUDA %d.%d\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

void *gpu_stream(void)
{
    if (!stream) {
        gpu_require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
        gpu_require(cudaEventCreate(&started), "making an event");
        gpu_require(cudaEventCreate(&ended), "making an event");
    }
    return stream;
}

void *gpu_allocate(size_t bytes)
{
    void *memory = NULL;
    gpu_require(cudaMalloc(&memory, bytes), "allocating");
    return memory;
}

void gpu_free(void *memory)
{
    gpu_require(cudaFree(memory), "freeing");
}

void gpu_copy(void *to, const void *from, size_t bytes)
{
    gpu_require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu_stream()), "copying");
    gpu_wait();
}

void gpu_wait(void)
{
    gpu_require(cudaStreamSynchronize(gpu_stream()), "waiting for the GPU");
}

void gpu_start_timer(void)
{
    gpu_wait();
    gpu_require(cudaEventRecord(started, stream), "starting the timer");
}

double gpu_milliseconds(void)
{
    float elapsed = 0;
    gpu_require(cudaEventRecord(ended, stream), "stopping the timer");
    gpu_require(cudaEventSynchronize(ended), "running");
    gpu_require(cudaEventElapsedTime(&elapsed, started, ended), "reading the timer");
    return elapsed;
}
