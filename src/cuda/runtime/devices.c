/* Which GPUs there are, and which of them crout can use. Nothing here creates a context. */
#include "base/error.h"
#include "cuda/arch/code.h"
#include "cuda/cuda.h"
#include "cuda/runtime/driver_symbol.h"
#include "cuda/runtime/stream.h"
#include "cuda/runtime/visit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MIN_CAPABILITY = 75 };

typedef enum usability { USABLE, TOO_OLD, NO_KERNELS, PTX_TOO_NEW, PROHIBITED, SILENT } usability;

static const char *const reasons[] = {
    [TOO_OLD] = "crout needs 7.5 or later",
    [NO_KERNELS] = "this build has no kernels that it can load; build with -DCROUT_CUDA_CODE=all",
    [PTX_TOO_NEW] = "the driver is too old to compile this build's PTX for it; update the driver",
    [PROHIBITED] = "its compute mode is set to prohibited",
    [SILENT] = "the driver won't describe it"};

driver_api driver;

static int present_count;
static cudaError_t start_error;
static bool is_forked_child;
static atomic_bool has_looked;
static gpu_card cards[MAX_GPUS];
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
    if (read_card(device, &cards[device]) != cudaSuccess)
        return SILENT;
    if (cards[device].capability < MIN_CAPABILITY)
        return TOO_OLD;
    if (code_for(cards[device].capability).form == NO_CODE)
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
    atomic_store_explicit(&has_looked, true, memory_order_release);
    return present_count > 0;
}

static int driver_version(void)
{
    int version = 0;
    (void)cudaDriverGetVersion(&version);
    return version;
}

static bool is_driver_too_old(void)
{
    return start_error == cudaErrorInsufficientDriver && driver_version() > 0;
}

static void word_old_driver(char *text, size_t size)
{
    (void)snprintf(text, size, "the NVIDIA driver is for CUDA %d, but this build needs %d; update the driver",
                   driver_version() / 1000, CUDART_VERSION / 1000);
}

static void word_unusable(int device, char *text, size_t size)
{
    (void)snprintf(text, size, "GPU %d can't be used: it has compute capability %d.%d, and %s", device,
                   cards[device].capability / 10, cards[device].capability % 10, reasons[usabilities[device]]);
}

static crout_status explain_missing_driver(void)
{
    char sentence[SENTENCE_BYTES];
    static const char cure[] = "start the child anew, as with Python's \"spawn\" method, or use the CPU";
    if (is_forked_child)
        return fail(CROUT_NO_DEVICE, "this process was forked after CUDA had started, so it can't use CUDA; %s", cure);
    if (start_error == cudaErrorInitializationError)
        return fail(CROUT_NO_DEVICE, "the NVIDIA driver won't start; if this process was forked after using CUDA, %s",
                    cure);
    if (driver_version() == 0)
        return fail(CROUT_NO_DEVICE, "no NVIDIA driver was found");
    if (!is_driver_too_old())
        return fail(CROUT_NO_DEVICE, "the NVIDIA driver says: %s", cudaGetErrorString(start_error));
    word_old_driver(sentence, sizeof sentence);
    return fail(CROUT_NO_DEVICE, "%s", sentence);
}

static crout_status explain_unusable(int device)
{
    char sentence[SENTENCE_BYTES];
    word_unusable(device, sentence, sizeof sentence);
    return fail(CROUT_NO_DEVICE, "%s", sentence);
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
    cudaError_t error = describe_target(device, &cards[device], target);
    if (error != cudaErrorNoKernelImageForDevice && error != cudaErrorUnsupportedPtxVersion &&
        error != cudaErrorInvalidDeviceFunction)
        return error == cudaSuccess ? CROUT_OK : cuda_failure(error, "starting the GPU");
    (void)cudaGetLastError();
    /* Whether the driver can compile the PTX shows only now. From here on the card isn't chosen again. */
    usabilities[device] = error == cudaErrorUnsupportedPtxVersion ? PTX_TOO_NEW : NO_KERNELS;
    return explain_unusable(device);
}

const gpu_card *cuda_card(int device)
{
    return &cards[device];
}

bool cuda_has_looked(void)
{
    return atomic_load(&has_looked);
}

const char *cuda_notice(void)
{
    static _Thread_local char notice[SENTENCE_BYTES];
    if (!cuda_has_looked() || is_forked_child)
        return NULL;
    int device = cuda_default_device();
    if (device != CROUT_CPU && code_for(cards[device].capability).form == PTX_CODE)
        (void)snprintf(
            notice, sizeof notice,
            "this build has no machine code for GPU %d (%s), so the driver compiles each kernel at its first "
            "use and keeps it; that can take a minute",
            device, cards[device].name);
    else if (device == CROUT_CPU && present_count > 0)
        word_unusable(0, notice, sizeof notice);
    else if (device == CROUT_CPU && is_driver_too_old())
        word_old_driver(notice, sizeof notice);
    else
        return NULL;
    return notice;
}
