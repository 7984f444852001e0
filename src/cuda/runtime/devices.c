/* Which GPUs there are, and memory that outlives a call. */
#include "base/error.h"
#include "base/memory.h"
#include "cuda/cuda.h"
#include "cuda/runtime/stream.h"

#include <pthread.h>
#include <stdio.h>

static int device_count;
static cudaError_t count_error;

static void count_devices(void)
{
    count_error = cudaGetDeviceCount(&device_count);
    device_count = count_error == cudaSuccess ? (int)smaller(device_count, MAX_GPUS) : 0;
}

int cuda_device_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, count_devices);
    if (device_count > 0)
        return device_count;

    int driver = 0, runtime = 0;
    (void)cudaDriverGetVersion(&driver);
    (void)cudaRuntimeGetVersion(&runtime);
    if (driver == 0)
        (void)fail(CROUT_NO_DEVICE, "no NVIDIA driver was found");
    else if (count_error == cudaErrorInsufficientDriver)
        (void)fail(CROUT_NO_DEVICE, "the NVIDIA driver is for CUDA %d, but this build needs %d; update the driver",
                   driver / 1000, runtime / 1000);
    else
        (void)fail(CROUT_NO_DEVICE, "the NVIDIA driver says: %s", cudaGetErrorString(count_error));
    return 0;
}

crout_status cuda_failure(cudaError_t error, const char *doing)
{
    (void)cudaGetLastError();
    crout_status status = CROUT_DEVICE_FAILED;
    if (error == cudaErrorMemoryAllocation)
        status = CROUT_NO_MEMORY;
    else if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion)
        status = CROUT_NO_DEVICE;
    return fail(status, "CUDA failed with \"%s\" while %s%s", cudaGetErrorString(error), doing,
                status == CROUT_NO_DEVICE ? "; crout needs compute capability 7.5 and a driver as new as its toolkit"
                                          : "");
}

cudaError_t visit_device(int device, visit *v)
{
    /* Allocating is safe beside a capture, this thread's or another's, but CUDA has to be told so. */
    *v = (visit){device, device, cudaStreamCaptureModeRelaxed};
    (void)cudaThreadExchangeStreamCaptureMode(&v->capture_mode);
    cudaError_t error = cudaGetDevice(&v->came_from);
    return error != cudaSuccess || v->came_from == device ? error : cudaSetDevice(device);
}

void end_visit(visit *v)
{
    if (v->came_from != v->device)
        (void)cudaSetDevice(v->came_from);
    (void)cudaThreadExchangeStreamCaptureMode(&v->capture_mode);
}

crout_status cuda_describe(int device, crout_device_info *info)
{
    struct cudaDeviceProp properties;
    launch_target target = {0};
    visit v;
    cudaError_t error = visit_device(device, &v);
    if (error == cudaSuccess)
        error = cudaGetDeviceProperties(&properties, device);
    if (error == cudaSuccess)
        error = describe_target(device, &target);
    end_visit(&v);
    if (error != cudaSuccess)
        return cuda_failure(error, "starting the GPU");
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->memory_bytes = (int64_t)properties.totalGlobalMem;
    info->capability_major = properties.major;
    info->capability_minor = properties.minor;
    info->processors = target.multiprocessors;
    info->tuned = has_tuned_kernels(&target);
    return CROUT_OK;
}

crout_status cuda_allocate(int device, size_t bytes, void **memory)
{
    visit v;
    cudaError_t error = visit_device(device, &v);
    if (error == cudaSuccess)
        error = allocation_allowed() ? cudaMalloc(memory, bytes ? bytes : 1) : cudaErrorMemoryAllocation;
    end_visit(&v);
    if (error == cudaSuccess)
        return CROUT_OK;
    *memory = NULL;
    crout_status status = cuda_failure(error, "allocating");
    return status == CROUT_NO_MEMORY ? fail(status, "not enough memory on GPU %d for %zu bytes", device, bytes)
                                     : status;
}

void cuda_free(int device, void *memory)
{
    visit v;
    if (visit_device(device, &v) == cudaSuccess)
        (void)cudaFree(memory);
    end_visit(&v);
}

static struct cudaPointerAttributes attributes_of(const void *pointer)
{
    struct cudaPointerAttributes attributes;
    if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
        (void)cudaGetLastError();
        attributes.type = cudaMemoryTypeUnregistered;
    }
    return attributes;
}

int cuda_device_holding(const void *pointer)
{
    struct cudaPointerAttributes attributes = attributes_of(pointer);
    return attributes.type == cudaMemoryTypeDevice ? attributes.device : CROUT_CPU;
}

bool cuda_is_pinned(const void *pointer)
{
    return attributes_of(pointer).type == cudaMemoryTypeHost;
}

bool cuda_can_reach(int device, const void *pointer)
{
    struct cudaPointerAttributes attributes = attributes_of(pointer);
    return attributes.type == cudaMemoryTypeDevice ? attributes.device == device
                                                   : attributes.type != cudaMemoryTypeUnregistered;
}
