/* Which GPUs there are, and which of them crout can use. Only describing a GPU creates a context on it. */
#include "base/error.h"
#include "cuda/batched/launchers.h"
#include "cuda/cuda.h"
#include "cuda/runtime/compiled.h"
#include "cuda/runtime/driver_symbol.h"
#include "cuda/runtime/stream.h"
#include "cuda/runtime/visit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MIN_CAPABILITY = 75 };

typedef enum usability { USABLE, TOO_OLD, NO_KERNELS, PROHIBITED } usability;

static const char *const reasons[] = {
    [TOO_OLD] = "crout needs 7.5 or later",
    [NO_KERNELS] = "this build has no kernels that it can load; build with -DCROUT_CUDA_CODE=all, or update the driver",
    [PROHIBITED] = "its compute mode is set to prohibited"};

driver_api driver;

static int present_count;
static cudaError_t start_error;
static bool is_forked_child;
static int capabilities[MAX_GPUS];
static _Atomic usability usabilities[MAX_GPUS];

static bool load(void *function_pointer, const char *name)
{
    void *symbol = driver_symbol(name);
    memcpy(function_pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool load_driver(void)
{
    return load(&driver.get_context, "cuCtxGetCurrent") && load(&driver.set_context, "cuCtxSetCurrent") &&
           load(&driver.get_context_id, "cuCtxGetId") && load(&driver.get_context_device, "cuCtxGetDevice") &&
           load(&driver.get_stream_context, "cuStreamGetCtx") &&
           load(&driver.get_pointer_attributes, "cuPointerGetAttributes");
}

static int attribute_of(int device, enum cudaDeviceAttr attribute)
{
    int value = 0;
    (void)cudaDeviceGetAttribute(&value, attribute, device);
    return value;
}

static usability examine(int device)
{
    capabilities[device] = 10 * attribute_of(device, cudaDevAttrComputeCapabilityMajor) +
                           attribute_of(device, cudaDevAttrComputeCapabilityMinor);
    if (capabilities[device] < MIN_CAPABILITY)
        return TOO_OLD;
    if (capabilities[device] < min_compiled_capability())
        return NO_KERNELS;
    return attribute_of(device, cudaDevAttrComputeMode) == cudaComputeModeProhibited ? PROHIBITED : USABLE;
}

/* A child inherits the driver's handles, but not the threads and mappings behind them. */
static void forget_gpus_in_child(void)
{
    is_forked_child = true;
    present_count = 0;
}

static void start_driver(void)
{
    int count = 0;
    start_error = cudaGetDeviceCount(&count);
    if (start_error == cudaSuccess && !load_driver())
        start_error = cudaErrorInsufficientDriver;
    if (start_error != cudaSuccess)
        return;
    present_count = (int)smaller(count, MAX_GPUS);
    for (int device = 0; device < present_count; device++)
        usabilities[device] = examine(device);
    (void)pthread_atfork(NULL, NULL, forget_gpus_in_child);
}

bool has_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, start_driver);
    return present_count > 0;
}

static crout_status explain_missing_driver(void)
{
    static const char cure[] = "start the child anew, as with Python's \"spawn\" method, or use the CPU";
    if (is_forked_child)
        return fail(CROUT_NO_DEVICE, "this process was forked after CUDA had started, so it can't use CUDA; %s", cure);
    int driver_version = 0, runtime_version = 0;
    (void)cudaDriverGetVersion(&driver_version);
    (void)cudaRuntimeGetVersion(&runtime_version);
    if (start_error == cudaErrorInitializationError)
        return fail(CROUT_NO_DEVICE, "the NVIDIA driver won't start; if this process was forked after using CUDA, %s",
                    cure);
    if (driver_version == 0)
        return fail(CROUT_NO_DEVICE, "no NVIDIA driver was found");
    if (start_error == cudaErrorInsufficientDriver)
        return fail(CROUT_NO_DEVICE, "the NVIDIA driver is for CUDA %d, but this build needs %d; update the driver",
                    driver_version / 1000, runtime_version / 1000);
    return fail(CROUT_NO_DEVICE, "the NVIDIA driver says: %s", cudaGetErrorString(start_error));
}

static crout_status explain_unusable(int device)
{
    return fail(CROUT_NO_DEVICE, "GPU %d can't be used: it has compute capability %d.%d, and %s", device,
                capabilities[device] / 10, capabilities[device] % 10, reasons[usabilities[device]]);
}

static int usable_count(void)
{
    int count = present_count;
    while (count > 0 && usabilities[count - 1] != USABLE)
        count--;
    return count;
}

int cuda_device_count(void)
{
    if (!has_driver())
        (void)explain_missing_driver();
    else if (usable_count() == 0)
        (void)explain_unusable(0);
    return usable_count();
}

crout_status cuda_require_device(int device)
{
    if (has_driver() && device < present_count)
        return usabilities[device] == USABLE ? CROUT_OK : explain_unusable(device);
    if (cuda_device_count() == 0)
        return fail(CROUT_NO_DEVICE, "there is no GPU %d: %s", device, crout_last_error());
    return fail(CROUT_NO_DEVICE, "there is no GPU %d: the numbers go from 0 to %d", device, usable_count() - 1);
}

int cuda_default_device(void)
{
    int current = has_driver() ? current_device() : 0;
    if (current < present_count && usabilities[current] == USABLE)
        return current;
    for (int device = 0; device < present_count; device++)
        if (usabilities[device] == USABLE)
            return device;
    return CROUT_CPU;
}

crout_status cuda_failure(cudaError_t error, const char *doing)
{
    (void)cudaGetLastError();
    if (error == cudaErrorStreamCaptureInvalidated)
        return fail(CROUT_DEVICE_FAILED,
                    "an earlier error has invalidated the stream's capture; end it and start anew");
    return fail(error == cudaErrorMemoryAllocation ? CROUT_NO_MEMORY : CROUT_DEVICE_FAILED,
                "CUDA failed with \"%s\" while %s", cudaGetErrorString(error), doing);
}

crout_status cuda_probe(int device, launch_target *target)
{
    cudaError_t error = describe_target(device, target);
    if (error != cudaErrorNoKernelImageForDevice && error != cudaErrorUnsupportedPtxVersion &&
        error != cudaErrorInvalidDeviceFunction)
        return error == cudaSuccess ? CROUT_OK : cuda_failure(error, "starting the GPU");
    (void)cudaGetLastError();
    /* Whether the driver can load a newer card's code shows only now. From here on the card isn't chosen again. */
    usabilities[device] = NO_KERNELS;
    return explain_unusable(device);
}

crout_status cuda_describe(int device, crout_device_info *info)
{
    struct cudaDeviceProp properties;
    launch_target target = {0};
    visit v;
    cudaError_t error = cudaGetDeviceProperties(&properties, device);
    if (error != cudaSuccess || (error = visit_device(device, &v)) != cudaSuccess)
        return cuda_failure(error, "starting the GPU");
    crout_status status = cuda_probe(device, &target);
    end_visit(&v);
    if (status != CROUT_OK)
        return status;
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->memory_bytes = (int64_t)properties.totalGlobalMem;
    info->capability_major = properties.major;
    info->capability_minor = properties.minor;
    info->processors = target.multiprocessors;
    info->tuned = has_tuned_kernels(&target);
    return CROUT_OK;
}

int cuda_max_fused_order(int type)
{
    return largest_small_size(type);
}
