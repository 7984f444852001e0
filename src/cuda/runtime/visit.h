/* Making a GPU current for a while, and leaving the thread's CUDA state as it was. */
#ifndef CROUT_CUDA_RUNTIME_VISIT_H
#define CROUT_CUDA_RUNTIME_VISIT_H

#include "cuda/runtime/context_id.h"
#include "cuda/runtime/driver.h"

typedef struct visit {
    CUcontext callers_context; /* NULL if the thread had none */
    bool restores_context;
    enum cudaStreamCaptureMode callers_capture_mode;
    uint64_t outer_context_id; /* visits may nest */
} visit;

/* The device of the thread's current context, or 0 if it has none. */
int current_device(void);

/* Unless this fails, end_visit must follow. */
cudaError_t visit_device(int device, visit *v);
void end_visit(visit *v);

#endif
