#include "cuda/runtime/visit.h"

static _Thread_local uint64_t visited_context_id;

uint64_t current_context_id(void)
{
    return visited_context_id;
}

static int device_of_current_context(CUcontext *context)
{
    int device = 0;
    if (driver.get_context(context) == CUDA_SUCCESS && *context)
        (void)cudaGetDevice(&device);
    return device;
}

int current_device(void)
{
    CUcontext context = NULL;
    return device_of_current_context(&context);
}

/* cudaSetDevice would create a context on the caller's device, where there may be none. */
static void restore_context(const visit *v)
{
    if (v->restores_context)
        (void)driver.set_context(v->callers_context);
}

cudaError_t visit_device(int device, visit *v)
{
    *v = (visit){.callers_capture_mode = cudaStreamCaptureModeRelaxed, .outer_context_id = visited_context_id};
    v->restores_context = device_of_current_context(&v->callers_context) != device;

    /* After cudaDeviceReset a context is still current, but has no id until the runtime has made it anew. */
    unsigned long long id = 0;
    if (v->restores_context || !v->callers_context || driver.get_context_id(NULL, &id) != CUDA_SUCCESS) {
        cudaError_t error = cudaSetDevice(device);
        if (error == cudaSuccess && driver.get_context_id(NULL, &id) != CUDA_SUCCESS) {
            /* Freeing NULL makes any runtime create its context. */
            error = cudaFree(NULL);
            if (error == cudaSuccess && driver.get_context_id(NULL, &id) != CUDA_SUCCESS)
                error = cudaErrorInitializationError;
        }
        if (error != cudaSuccess) {
            restore_context(v);
            return error;
        }
    }
    visited_context_id = id + 1;
    /* Allocating and freeing are safe beside a capture, this thread's or another's, but CUDA has to be told so. */
    (void)cudaThreadExchangeStreamCaptureMode(&v->callers_capture_mode);
    return cudaSuccess;
}

void end_visit(visit *v)
{
    (void)cudaThreadExchangeStreamCaptureMode(&v->callers_capture_mode);
    visited_context_id = v->outer_context_id;
    restore_context(v);
}
