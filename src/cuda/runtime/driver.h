/* The few calls that go to the driver API, because the runtime's own would create a context or spoil a capture. */
#ifndef CROUT_CUDA_RUNTIME_DRIVER_H
#define CROUT_CUDA_RUNTIME_DRIVER_H

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

typedef struct driver_api {
    CUresult (*get_context)(CUcontext *context);
    CUresult (*set_context)(CUcontext context);
    CUresult (*get_context_id)(CUcontext context, unsigned long long *id);
    CUresult (*get_context_device)(CUdevice *device);
    CUresult (*get_stream_context)(CUstream stream, CUcontext *context);
    CUresult (*get_pointer_attributes)(unsigned count, CUpointer_attribute *names, void **values, CUdeviceptr pointer);
} driver_api;

/* It is filled in once has_driver has returned true. */
extern driver_api driver;

/* Starts the driver, and says whether it has any GPU that this process may call. Sets no sentence. */
bool has_driver(void);

#endif
